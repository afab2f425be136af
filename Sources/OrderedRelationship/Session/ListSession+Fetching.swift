import SwiftData

// Fetches for calls that cannot throw.
extension ListSession {
    func fetch<Model: PersistentModel>(_ descriptor: FetchDescriptor<Model>) -> [Model]? {
        read { try context.fetch(descriptor) }
    }

    func count<Model: PersistentModel>(_ descriptor: FetchDescriptor<Model>) -> Int? {
        read { try context.fetchCount(descriptor) }
    }

    /// A deleted owner's list keeps its rows until the save, so that they can still be moved out.
    private func read<Result>(_ body: () throws -> Result) -> Result? {
        attempt { try services?.fetchingCascadedModels(body) ?? body() }
    }

    /// The model of a type that has an identifier. Unlike `model(for:)`, it says so when there is none.
    func model<Model: PersistentModel>(
        for identifier: PersistentIdentifier, by keyPath: KeyPath<Model, PersistentIdentifier>
    ) -> Model? {
        guard graph.isEntity(identifier.entityName, kindOf: Model.self) else { return nil }
        if let known: Model = context.registeredModel(for: identifier) { return known }
        guard identifier.wasSaved else { return nil }
        return fetch(FetchDescriptor(predicate: Condition.has(identifier, by: keyPath).predicate))?.first
    }

    /// Reads a saved model's row again.
    func refresh<Model: PersistentModel>(_ model: Model, by keyPath: KeyPath<Model, PersistentIdentifier>)
        -> Bool
    {
        let condition: Condition<Model> = .has(model.persistentModelID, by: keyPath)
        return fetch(FetchDescriptor(predicate: condition.predicate))?.isEmpty == false
    }

    /// A fetch may throw an error that something else left for the user. That is handed back, and it is tried again.
    private func attempt<Value>(_ body: () throws -> Value) -> Value? {
        do {
            return try body()
        } catch {
            defer { services?.deferError(error) }
            return try? body()
        }
    }
}
