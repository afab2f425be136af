import StoreContract

extension ModelContext {
    /// How many times a property or `isDeleted` has been read, since Observation first tracked one of the context's models.
    @_spi(Benchmarks) public var observedReadCount: Int { workspace.observedReadCount }
}

// Under an imitation these do no more than Apple's API could, but for the tidying that has no effect on data.
extension ModelContext: ContextServices {
    package var traits: StoreTraits {
        let imitation: Imitation = workspace.imitation
        var traits = StoreTraits()
        traits.postsSaveNotifications = !imitation.contains(.noSaveNotifications)
        traits.keepsModelsCurrent = imitation.isDisjoint(with: [.refreshOnlyByFetch, .rollbackKeepsEdits])
        traits.cascadesAtSave = !imitation.contains(.cascadeAtDelete)
        traits.announcesEveryChange = imitation.isEmpty
        return traits
    }

    package static func wasRemoved(_ model: AnyObject) -> Bool? {
        guard Imitation.ofEnvironment.isEmpty, let model = model as? any PersistentModel else { return nil }
        return model._$record.life.isGone
    }

    package var hasDeletions: Bool { !workspace.changes.deleted.isEmpty }

    package var unsavedChanges: (any UnsavedChanges)? { workspace.imitation.isEmpty ? workspace : nil }

    package func isStored(_ keyPath: AnyKeyPath, in type: Any.Type) -> Bool {
        workspace.imitation.isEmpty && workspace.modelClass(of: type)?.property(at: keyPath)?.isStored == true
    }

    package func noteDrawnValues(at keyPath: AnyKeyPath, in type: Any.Type) {
        guard workspace.database.stores.contains(where: \.isMigrating) else { return }
        (workspace.modelClass(of: type)?.property(at: keyPath) as? AttributeProperty)?.isDrawn.store(
            true, ordering: .relaxed)
    }

    package func deferError(_ error: any Error) {
        workspace.deferError(error)
    }

    package func whenReleased(_ body: @escaping () -> Void) {
        releaseHandlers.append(body)
    }

    package func afterEachFailedSave(_ body: @escaping () -> Void) {
        if workspace.imitation.isEmpty { failureHandlers.append(body) }
    }

    package func beforeEachDeletion(_ body: @escaping (AnyObject) -> Void) -> Bool {
        if workspace.imitation.isEmpty { deletionHandlers.append(body) }
        return workspace.imitation.isEmpty
    }

    package func noteComingDeletion(of model: AnyObject) {
        guard let node = workspace.modelClass(of: type(of: model))?.node(model), node.record.life == .saved,
            !node.record.modelClass.cascades.isEmpty
        else { return }
        workspace.changes.prepareCascade(from: node)
        node.attempt { try workspace.changes.cascade?.foresee($0, in: workspace) }
    }

    package func fetchingCascadedModels<Result>(_ body: () throws -> Result) rethrows -> Result {
        try Callbacks.deferring {
            let earlier: Bool = exchange(&workspace.fetchesCascadedModels, with: true)
            defer { workspace.fetchesCascadedModels = earlier }
            return try body()
        }
    }

    package func withDeferredCallbacks(_ body: () -> Void) {
        if workspace.imitation.isEmpty { Callbacks.deferring(body) } else { body() }
    }

    package func asOneEdit(_ body: () -> Void) {
        withDeferredCallbacks {
            if let journal = workspace.journal { journal.asOneEdit(body) } else { body() }
        }
    }

    package func atOneMoment(inStoreOf model: AnyObject, _ body: () -> Void) {
        guard workspace.imitation.isEmpty, let modelClass = workspace.modelClass(of: type(of: model)) else {
            return body()
        }
        do {
            try workspace.atOneMoment(modelClass, body)
        } catch {
            // It can fail only before `body` has run.
            workspace.deferError(error)
            body()
        }
    }

    package func makeWatch(on keyPaths: [AnyKeyPath], of type: Any.Type) -> (any ModelWatch)? {
        watchable(keyPaths, of: type).flatMap { workspace.watches.make(on: $1, of: $0, in: workspace) }
    }

    package func makeChangeLog(on keyPaths: [AnyKeyPath], of type: Any.Type) -> (any ChangeLog)? {
        watchable(keyPaths, of: type).map { ClassChangeLog(on: $1, of: type, $0, in: workspace) }
    }

    private func watchable(_ keyPaths: [AnyKeyPath], of type: Any.Type) -> (_ModelClass, PropertyMask)? {
        guard workspace.imitation.isEmpty, let modelClass = workspace.modelClass(of: type) else { return nil }
        let properties: [ModelProperty] = keyPaths.compactMap(modelClass.property).filter(\.isStored)
        guard properties.count == keyPaths.count else { return nil }
        return (modelClass, properties.reduce([]) { $0.union($1.mask) })
    }
}
