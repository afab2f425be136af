import SwiftData

/// Finds the stored models that a save would update in place of inserting some new ones.
struct TwinFinder {
    /// SQLite limits how many values a statement can have.
    static var batchSize: Int { 500 }

    let session: ListSession

    /// The twins of some models, by the new models' identities. A twin is of the same class.
    func twins(of models: [any PersistentModel]) -> [ObjectIdentifier: any PersistentModel] {
        let new: [any PersistentModel] = models.filter { !$0.persistentModelID.wasSaved }
        var twins: [ObjectIdentifier: any PersistentModel] = [:]
        for alike in Dictionary(grouping: new, by: { ObjectIdentifier(type(of: $0)) }).values {
            for keyPaths in session.graph.traits(of: alike[0]).uniqueKeys {
                var stored: [[AnyHashable]: any PersistentModel] = [:]
                for model in candidates(for: alike, by: keyPaths)
                where type(of: model) == type(of: alike[0]) && model.persistentModelID.wasSaved
                    && !model.isDeleted
                {
                    if let values = Self.values(of: model, at: keyPaths) { stored[values] = model }
                }
                for model in stored.isEmpty ? [] : alike {
                    if let twin = Self.values(of: model, at: keyPaths).flatMap({ stored[$0] }) {
                        twins[ObjectIdentifier(model)] = twin
                    }
                }
            }
        }
        return twins
    }

    /// For each of some new models of one class that a save would merge into an earlier one: the first of those.
    func earlierTwins(among models: [any PersistentModel]) -> [ObjectIdentifier: any PersistentModel] {
        guard models.count > 1 else { return [:] }
        var twins: [ObjectIdentifier: any PersistentModel] = [:]
        for keyPaths in session.graph.traits(of: models[0]).uniqueKeys {
            var firsts: [[AnyHashable]: any PersistentModel] = [:]
            for model in models {
                guard let values = Self.values(of: model, at: keyPaths) else { continue }
                if let first = firsts[values] {
                    twins[ObjectIdentifier(model)] = first
                } else {
                    firsts[values] = model
                }
            }
        }
        return twins
    }

    /// The stored models that share one attribute of a constraint with a new one, or all if it has only relationships.
    private func candidates(for new: [any PersistentModel], by keyPaths: [AnyKeyPath])
        -> [any PersistentModel]
    {
        let relationships: [AnyKeyPath] = session.graph.traits(of: new[0]).relationships
        let attribute: AnyKeyPath? = keyPaths.first {
            !relationships.contains($0) && type(of: $0).valueType is any (Hashable & Codable & Sendable).Type
        }
        // An inherited attribute's key path starts at the class that declares it.
        let declaring: Any.Type = attribute.map { type(of: $0).rootType } ?? type(of: new[0])
        guard let fetched = declaring as? any PersistentModel.Type else { return [] }
        return candidates(of: fetched, sharing: attribute, with: new)
    }

    private func candidates<Model: PersistentModel>(
        of _: Model.Type, sharing attribute: AnyKeyPath?, with models: [any PersistentModel]
    ) -> [any PersistentModel] {
        func conditions<Value: Hashable & Codable & Sendable>(_: Value.Type) -> [Condition<Model>?] {
            guard let typed = attribute as? KeyPath<Model, Value> else { return [nil] }
            let values: [Value] = models.compactMap { ($0 as? Model).map { $0[keyPath: typed] } }
            return stride(from: 0, to: values.count, by: Self.batchSize).map { start in
                .isAmong(Array(values[start...].prefix(Self.batchSize)), by: typed)
            }
        }
        let valueType = attribute.flatMap {
            type(of: $0).valueType as? any (Hashable & Codable & Sendable).Type
        }
        let batches: [Condition<Model>?] = valueType.map { conditions($0) } ?? [nil]
        return batches.flatMap { condition -> [Model] in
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
