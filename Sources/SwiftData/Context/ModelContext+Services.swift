import StoreContract

// Under an imitation these do no more than Apple's API could, but for the tidying that has no effect on data.
extension ModelContext: ContextServices {
    package var traits: StoreTraits {
        let imitation: Imitation = workspace.imitation
        var traits: StoreTraits = StoreTraits()
        traits.postsSaveNotifications = !imitation.contains(.noSaveNotifications)
        traits.loadsRelationshipsInBatches = !imitation.contains(.singleFaults)
        traits.keepsModelsCurrent = imitation.isDisjoint(with: [.refreshOnlyByFetch, .rollbackKeepsEdits])
        traits.cascadesAtSave = !imitation.contains(.cascadeAtDelete)
        return traits
    }

    package var hasDeletions: Bool { !workspace.changes.deleted.isEmpty }

    package func isStored(_ keyPath: AnyKeyPath, in type: Any.Type) -> Bool {
        workspace.imitation.isEmpty && modelClass(of: type)?.property(at: keyPath)?.isStored == true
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

    package func withDeferredCallbacks(_ body: () -> Void) {
        if workspace.imitation.isEmpty { Callbacks.deferring(body) } else { body() }
    }

    package func asOneEdit(_ body: () -> Void) {
        withDeferredCallbacks {
            if let journal = workspace.journal { journal.asOneEdit(body) } else { body() }
        }
    }

    package func observeUndo() {
        guard workspace.imitation.isEmpty, workspace.journal != nil else { return }
        if workspace.undoObservers == nil { workspace.undoObservers = ModelObservers() }
        workspace.undoObservers?.access(PropertyMask.deletionIndex)
    }

    package func atOneMoment(inStoreOf model: AnyObject, _ body: () -> Void) {
        guard workspace.imitation.isEmpty, let modelClass = modelClass(of: type(of: model)) else {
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
        guard workspace.imitation.isEmpty, let modelClass = modelClass(of: type) else { return nil }
        let properties: [ModelProperty] = keyPaths.compactMap(modelClass.property).filter(\.isStored)
        guard properties.count == keyPaths.count else { return nil }
        return workspace.watches.make(
            on: properties.reduce([]) { $0.union($1.mask) }, of: modelClass, in: workspace)
    }

    private func modelClass(of type: Any.Type) -> _ModelClass? {
        workspace.database.classes.first { $0.type == type }
    }
}
