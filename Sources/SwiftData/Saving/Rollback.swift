/// Undoes a context's unsaved changes.
enum Rollback {
    static func run(in workspace: Workspace) {
        let changes: ChangeTracker = workspace.changes
        let keepsEdits: Bool = workspace.imitation.contains(.rollbackKeepsEdits)
        workspace.imitation.checkSnapshots(of: changes.deleted, at: "rollback()")
        Callbacks.deferring {
            for node in changes.deleted { node.record.announce(.deletion) }
            for node in changes.inserted {
                if node.record.watchBits != 0 { workspace.watches.noteChange(of: node.record, .deletion) }
                node.record.become(.new, in: nil)
                workspace.identityMap.noteRollback(of: node)
                if !keepsEdits { cutLinksToSavedModels(of: node) }
            }
            for node in changes.updated {
                if keepsEdits { forgetPairChanges(of: node.record) } else { restore(node.record) }
            }
            if keepsEdits {
                workspace.missedChanges += 1
            } else if changes.isContested {
                // An unsaved link may have kept a model out of the to-many that another context put it in.
                workspace.markAllStale()
            }
            changes.reset()
        }
        workspace.releaseUnusedModels()
    }

    /// The saved values come back from the store, at the next read.
    private static func restore(_ record: _ModelRecord) {
        for relationship in record.modelClass.relationships where record.changed.contains(relationship.index)
        {
            record.setLink(Link(), at: relationship.linkIndex)
        }
        record.stale.formUnion(record.changed.mask)
        record.announce(record.changed.mask)
    }

    private static func forgetPairChanges(of record: _ModelRecord) {
        for relationship in record.modelClass.relationships where relationship.isToMany {
            record.existingToMany(relationship)?.forgetPairChanges()
        }
    }

    /// New models stay related to each other, so that they can be inserted again.
    private static func cutLinksToSavedModels(of node: Node) {
        node.record.forEachCachedTarget { model, relationship in
            let target: Node = relationship.destination.node(model)
            if target.record.life.isSaved { _LinkEnd(node, relationship).detach(target) }
        }
    }
}
