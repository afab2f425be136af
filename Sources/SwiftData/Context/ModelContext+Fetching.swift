import Foundation

extension ModelContext {
    /// Returns the models that match.
    ///
    /// - Complexity: One statement, plus work in proportion to the unsaved changes that bear on it.
    public func fetch<T: PersistentModel>(_ descriptor: FetchDescriptor<T>) throws -> [T] {
        try Query.run(descriptor, in: workspace) { try $0.models() }
    }

    /// Returns how many models match, without loading them.
    public func fetchCount<T: PersistentModel>(_ descriptor: FetchDescriptor<T>) throws -> Int {
        try Query.run(descriptor, in: workspace) { try $0.count() }
    }

    /// Returns the identifiers of the models that match, without loading them.
    public func fetchIdentifiers<T: PersistentModel>(_ descriptor: FetchDescriptor<T>) throws
        -> [PersistentIdentifier]
    {
        let snapshot: ResultSnapshot<T> = try Query.run(descriptor, in: workspace, ResultSnapshot.init)
        return try snapshot.identifiers(0..<snapshot.count)
    }

    /// Returns the models that match as a collection that holds one batch of them at a time.
    public func fetch<T: PersistentModel>(_ descriptor: FetchDescriptor<T>, batchSize: Int) throws
        -> FetchResultsCollection<T>
    {
        let snapshot: ResultSnapshot<T> = try Query.run(descriptor, in: workspace, ResultSnapshot.init)
        let modelClass: _ModelClass = workspace.database.modelClass(for: T.self)
        let gone: () -> T = { [imitation = workspace.imitation] in
            unsafeDowncast(imitation.makePlaceholder(T.self, of: modelClass).model, to: T.self)
        }
        return try snapshot.collection(batchSize: batchSize, fallback: gone) {
            try snapshot.models($0).map { $0 ?? gone() }
        }
    }

    /// Returns the identifiers of the models that match as a collection that holds one batch at a time.
    public func fetchIdentifiers<T: PersistentModel>(_ descriptor: FetchDescriptor<T>, batchSize: Int) throws
        -> FetchResultsCollection<PersistentIdentifier>
    {
        let snapshot: ResultSnapshot<T> = try Query.run(descriptor, in: workspace, ResultSnapshot.init)
        return try snapshot.collection(
            batchSize: batchSize, fallback: { T._$class.makePlaceholder(T.self).identifier },
            load: snapshot.identifiers)
    }

    /// Calls a block with each model that matches, in memory that does not grow with their number.
    ///
    /// - Parameters:
    ///   - fetch: Which models, and in what order.
    ///   - batchSize: How many to load at a time.
    ///   - allowEscapingMutations: Whether the block may leave unsaved changes between batches, which keep
    ///     their models in memory. If not, doing so throws, and the changes stay unsaved.
    ///   - block: The work. It can save.
    public func enumerate<T: PersistentModel>(
        _ fetch: FetchDescriptor<T>, batchSize: Int = 5000, allowEscapingMutations: Bool = false,
        block: (_ model: T) throws -> Void
    ) throws {
        let snapshot: ResultSnapshot<T> = try Query.run(fetch, in: workspace, ResultSnapshot.init)
        let mayBeDirty: Bool = allowEscapingMutations || hasChanges
        var start: Int = 0
        while start < snapshot.count {
            guard mayBeDirty || !hasChanges else {
                throw SwiftDataError.modelValidationFailure.because(
                    "enumerate's block left unsaved changes, which keep their models in memory. "
                        + "Save in the block, or pass allowEscapingMutations: true.")
            }
            try workspace.beginOperation()
            let end: Int = start + min(max(1, batchSize), snapshot.count - start)
            for case let model? in try snapshot.models(start..<end) { try block(model) }
            start = end
        }
    }

    /// Returns the model that has an identifier, loading it if need be.
    ///
    /// If there is none, the result is a stand-in whose `isDeleted` is true. A model that has a value which no
    /// longer decodes is returned too, so that you can set that attribute, or delete the model, before you read it.
    ///
    /// - Precondition: The identifier's entity is in the container's schema.
    public func model(for persistentModelID: PersistentIdentifier) -> any PersistentModel {
        guard let (modelClass, concrete) = classes(of: persistentModelID) else {
            preconditionFailure("\(persistentModelID.entityName) is not in the container's schema.")
        }
        let node: Node? = workspace.loadingUnreadableRows { existingNode(for: persistentModelID) }
        return (node ?? workspace.imitation.makePlaceholder(concrete.type, of: modelClass)).persistentModel
    }

    /// Returns the model that has an identifier, if the context already holds it.
    public func registeredModel<T: PersistentModel>(for persistentModelID: PersistentIdentifier) -> T? {
        node(for: persistentModelID, loading: workspace.identityMap.node)?.model as? T
    }

    func existingNode(for identifier: PersistentIdentifier) -> Node? {
        node(for: identifier) { modelClass, row in
            do {
                // Reading the store first shows what other processes have changed.
                return try workspace.read(modelClass, isFetch: true) { _ in
                    try RowLoader(workspace).node(modelClass, row)
                }
            } catch {
                workspace.deferError(error)
                return nil
            }
        }
    }

    private func node(for identifier: PersistentIdentifier, loading load: (_ModelClass, Int64) -> Node?)
        -> Node?
    {
        guard let store = identifier.storeIdentifier else {
            return workspace.changes.insertedNode(for: identifier)
        }
        guard let (modelClass, concrete) = classes(of: identifier),
            (try? workspace.database.store(of: modelClass))?.identity.text == store
        else { return nil }
        // A model that an undo has restored has its identifier before it has its row again.
        let node: Node? =
            load(modelClass, identifier.id.key) ?? workspace.changes.insertedNode(for: identifier)
        return node.flatMap { concrete.includes(type(of: $0.model)) ? $0 : nil }
    }

    private func classes(of identifier: PersistentIdentifier) -> (_ModelClass, ConcreteClass)? {
        for modelClass in workspace.database.classes {
            if let concrete = modelClass.concreteClass(storedAs: identifier.entityName) {
                return (modelClass, concrete)
            }
        }
        return nil
    }
}
