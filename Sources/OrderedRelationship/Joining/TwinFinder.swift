import SwiftData

/// Finds the stored models that a save would update in place of inserting some new ones.
struct TwinFinder {
    /// SQLite limits how many values a statement can have.
    static var batchSize: Int { 500 }

    let session: ListSession

    /// The twins of some models of one type, by the new models' identities.
    func twins(of models: [any PersistentModel]) -> [ObjectIdentifier: any PersistentModel] {
        guard let first = models.first else { return [:] }
        return twins(of: models, like: first)
    }

    private func twins<Model: PersistentModel>(of models: [any PersistentModel], like: Model)
        -> [ObjectIdentifier: any PersistentModel]
    {
        var twins: [ObjectIdentifier: any PersistentModel] = [:]
        for keyPaths in session.graph.traits(of: Model.self).uniqueKeys {
            let new: [Model] = models.compactMap { $0 as? Model }.filter { !$0.persistentModelID.wasSaved }
            var stored: [[AnyHashable]: Model] = [:]
            for model in candidates(for: new, by: keyPaths)
            where model.persistentModelID.wasSaved && !model.isDeleted {
                if let values = Self.values(of: model, at: keyPaths) { stored[values] = model }
            }
            for model in stored.isEmpty ? [] : new {
                if let twin = Self.values(of: model, at: keyPaths).flatMap({ stored[$0] }) {
                    twins[ObjectIdentifier(model)] = twin
                }
            }
        }
        return twins
    }

    /// The stored models that share one attribute of a constraint with a new one, or all if it has only relationships.
    private func candidates<Model: PersistentModel>(for new: [Model], by keyPaths: [AnyKeyPath]) -> [Model] {
        func conditions<Value: Hashable & Codable & Sendable>(_ keyPath: AnyKeyPath, _ type: Value.Type)
            -> [Condition<Model>?]
        {
            guard let typed = keyPath as? KeyPath<Model, Value> else { return [nil] }
            return stride(from: 0, to: new.count, by: Self.batchSize).map { start in
                .isAmong(new[start...].prefix(Self.batchSize).map { $0[keyPath: typed] }, by: typed)
            }
        }
        guard !new.isEmpty else { return [] }
        var batches: [Condition<Model>?] = [nil]
        for keyPath in keyPaths where !session.graph.traits(of: Model.self).relationships.contains(keyPath) {
            guard let type = type(of: keyPath).valueType as? any (Hashable & Codable & Sendable).Type else {
                continue
            }
            batches = conditions(keyPath, type)
            break
        }
        return batches.flatMap { condition in
            var descriptor = FetchDescriptor(predicate: condition?.predicate)
            descriptor.includePendingChanges = false
            return session.fetch(descriptor) ?? []
        }
    }

    /// `nil` if one is missing, since a missing value clashes with none.
    private static func values(of model: Any, at keyPaths: [AnyKeyPath]) -> [AnyHashable]? {
        let values: [AnyHashable] = keyPaths.compactMap { keyPath in
            guard let value = model[keyPath: keyPath] else { return nil }
            let mirror = Mirror(reflecting: value)
            return mirror.displayStyle == .optional && mirror.children.isEmpty ? nil : value as? AnyHashable
        }
        return values.count == keyPaths.count ? values : nil
    }
}
