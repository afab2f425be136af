import RowStore

/// One save. It changes no model until the transaction has committed.
///
/// From an edit to another context's seeing it:
///
/// 1. `song.title = "B"` tells the song's observers, and notes the property in the ``ChangeTracker``.
/// 2. `save()` posts `willSave`. From here to step 5, ``Callbacks`` holds back observers and the release of models.
/// 3. Under the store's write lock, this refreshes stale models, follows the delete rules and writes the changed columns. If
///    anything throws, the transaction is rolled back and the edits stay unsaved.
/// 4. The changes go into the history, SQLite commits, and the `Commit` goes into every other context's inbox.
/// 5. The lock is released, the models become clean, observers run, and `didSave` is posted.
/// 6. When another context next reads a model, it empties its inbox and marks those rows as stale. A stale model reads its
///    row again, and keeps its own unsaved edits.
final class SaveOperation {
    private let workspace: Workspace
    private var deletions = Deletions()
    private var inserted: [Node] = []
    private let undo: UndoCapture?

    private var changes: ChangeTracker { workspace.changes }

    init(_ workspace: Workspace) {
        self.workspace = workspace
        undo = UndoCapture(workspace)
    }

    func run(author: String?) throws -> Commit {
        assert(Callbacks.areDeferred)
        var written: SaveTransaction?
        defer { Callbacks.release(all: deletions.nodes) }
        let commit: Commit = try workspace.database.write(
            to: try stores(), author: workspace.observerRegistry, historyAuthor: author
        ) {
            written = try write(in: $0)
        }
        finish(written, commit)
        undo?.finish()
        assert(changes.deleted.isEmpty, "A deletion outlasted its save.")
        return commit
    }

    private func stores() throws -> [Store] {
        var classes: [_ModelClass] = changes.insertedClasses
        for nodes in [changes.updated, changes.deleted] {
            for node in nodes where !classes.contains(where: { $0 === node.record.modelClass }) {
                classes.append(node.record.modelClass)
            }
        }
        let used: [Store] = try classes.map(workspace.database.store)
        try workspace.database.checkAllowsSave(used)
        return workspace.database.stores.filter { store in used.contains { $0 === store } }
    }

    private func write(in transactions: [Transaction]) throws -> SaveTransaction {
        for node in changes.updated { try node.freshen() }
        var roots: [Node] = changes.deleted
        if workspace.imitation.contains(.vanishingRestoredModels) {
            roots += changes.inserted.filter(\.record.isRestored)
        }
        try findDeletions(from: roots, in: transactions)
        if !workspace.imitation.contains(.ignoredDenyRules) { try deletions.checkDenyRules() }
        if workspace.journal != nil {
            workspace.imitation.checkSnapshots(of: deletions.nodes, at: "A save with an undo manager")
        }
        undo?.willDelete(deletions.nodes, from: roots)
        inserted =
            deletions.nodes.isEmpty ? changes.inserted : changes.inserted.filter { !deletions.contains($0) }
        let updated: [Node] = changes.updated.filter { !deletions.contains($0) && !$0.record.life.isGone }
        let deleted: [(modelClass: _ModelClass, rows: [Int64])] = deletions.savedRows.groups
        let classes: [_ModelClass] = changes.insertedClasses

        let save = SaveTransaction(workspace.database, transactions)
        let writer = RowWriter(save, deletions)
        let references = ReferenceWriter(save)
        if undo != nil { try save.keepUnnamedParts(of: deletions.nodes) }
        try writer.insert(inserted, of: classes)
        try save.restoreUnnamedParts(of: inserted)
        // Updates come before deletions, so that the edit log can tell a link that was cleared from one whose target went.
        for node in updated { try writer.update(node) }
        for (modelClass, rows) in deleted { try save.of(modelClass).delete(rows, from: modelClass.table) }
        for node in updated { try references.settleOneToOnes(of: node) }
        let hasPairs: Bool = classes.contains { $0.relationships.contains { $0.edges.storage == .pairs } }
        for nodes in [hasPairs ? inserted : [], updated] {
            for node in nodes { try writer.writePairs(of: node) }
        }
        for (modelClass, rows) in deleted { try references.removeReferences(to: rows, of: modelClass) }
        try UnwrittenEdits(save, deletions).note(
            inserted: undo == nil ? [] : inserted, updated: changes.updated)
        try UniqueConstraints(save, undo).enforce(
            inserted: classes.allSatisfy(\.uniques.isEmpty) ? [] : inserted, updated: updated)
        for transaction in transactions { try CountLimits.check(save, transaction, inserted: inserted) }
        return save
    }

    private func findDeletions(from deleted: [Node], in transactions: [Transaction]) throws {
        guard !deleted.isEmpty else { return }
        workspace.catchUp()
        let keepsCauses: Bool = try transactions.contains { try $0.logsEdits }
        // Causes, undo and the imitations all need a model for each row.
        let needsModels: Bool = keepsCauses || workspace.journal != nil || !workspace.imitation.isEmpty
        if !needsModels, deletions.nodes.isEmpty, let walk = changes.cascade?.unchangedWalk(in: workspace) {
            deletions = walk
        }
        try workspace.loadingUnreadableRows {
            try deletions.add(
                deleted, notingCauses: keepsCauses, loadingRows: needsModels,
                following: changes.cascade?.seenLinks())
        }
    }

    /// Makes the models agree with what was committed.
    private func finish(_ save: SaveTransaction?, _ commit: Commit) {
        // After a merge, a contested link, or an edit of a row that is gone, any loaded relationship may be wrong.
        let isUncertain: Bool =
            save?.hasMerged == true || changes.isContested
            || changes.updated.contains(where: \.record.life.isGone)
        for node in deletions.nodes { remove(node) }
        if !deletions.unloaded.isEmpty { settleUnloadedDeletions(commit) }
        if let merged = save?.mergedModels, !merged.isEmpty { prepareOriginals(of: merged) }
        registerInserted()
        for node in changes.updated { settleLinks(of: node) }
        changes.reset()
        for (property, rows) in save?.sideEffects ?? [] {
            for row in rows { markStale(property.owner, row, property.mask) }
        }
        if isUncertain && (save?.hasMerged == true || !workspace.imitation.contains(.refreshOnlyByFetch)) {
            workspace.markAllStale()
        }
    }

    /// Sees to it that the model of a row is registered before those that were merged into the row.
    private func prepareOriginals(of merged: Set<Node>) {
        let owners: [Node] = inserted.filter { !merged.contains($0) }
        inserted = owners + inserted.filter(merged.contains)
        guard undo != nil else { return }
        // An undo separates the two again, so an older row needs a model of its own.
        let newRows: [Int: [Node]] = Dictionary(grouping: owners, by: \.record.modelClass.ordinal)
        for (ordinal, nodes) in Dictionary(grouping: merged, by: \.record.modelClass.ordinal) {
            let rows = Set(nodes.map(\.record.reservedRow)).subtracting(
                newRows[ordinal, default: []].map(\.record.reservedRow))
            _ = try? RowLoader(workspace).load(nodes[0].record.modelClass, rowIDs: Array(rows))
        }
    }

    /// Does for the rows that were deleted without models what ``remove(_:)`` does for a model.
    private func settleUnloadedDeletions(_ commit: Commit) {
        // The save itself may have loaded some since.
        for (modelClass, rows) in deletions.unloaded.groups {
            for row in rows {
                guard let node = workspace.identityMap.node(modelClass, row) else { continue }
                remove(node)
                Callbacks.release(node.model)
            }
        }
        // No loaded to-many can hold such a row, but one that is not loaded can be observed.
        workspace.database.forEachFarEnd(in: commit) { relationship, row in
            guard relationship.isToMany else { return }
            workspace.identityMap.node(relationship.owner, row)?.record.announce(relationship.mask)
        }
    }

    private func markStale(_ modelClass: _ModelClass, _ row: Int64, _ mask: PropertyMask) {
        guard let record = workspace.identityMap.node(modelClass, row)?.record else { return }
        record.stale.formUnion(mask)
        record.announce(mask)
    }

    /// Models of one class mostly come in a run, which shares its look-ups.
    private func registerInserted() {
        var rest: ArraySlice<Node> = inserted[...]
        while let modelClass = rest.first?.record.modelClass {
            let end: Int = rest.indices.first { rest[$0].record.modelClass !== modelClass } ?? rest.endIndex
            let origin: StoreIdentity? = try? workspace.database.store(of: modelClass).identity
            let table: RowTable = workspace.identityMap.table(of: modelClass)
            let hasUniques: Bool = !modelClass.uniques.isEmpty
            for node in rest[..<end] {
                let record: _ModelRecord = node.record
                let wasRestored: Bool = record.key == record.reservedRow
                record.key = record.reservedRow
                record.unnamedParts = nil
                record.origin = origin
                record.become(.saved)
                if hasUniques || wasRestored, let original = table[record.key] {
                    node.becomeAlias(of: modelClass.node(original))
                    markStale(modelClass, record.key, .all)
                } else {
                    if record.observers != nil { workspace.observerRegistry.add(record) }
                    table.set(node.model, at: record.key)
                }
                if modelClass.hasToManys { settleLinks(of: node) }
            }
            rest = rest[end...]
        }
    }

    private func settleLinks(of node: Node) {
        for relationship in node.record.modelClass.relationships where relationship.isToMany {
            guard let link = node.record.existingToMany(relationship) else { continue }
            link.forgetPairChanges()
            if !link.isLoaded {
                node.record.setLink(Link(), at: relationship.linkIndex)
            } else if let shuffler = workspace.database.shuffler {
                link.shuffle(with: shuffler)
            }
        }
    }

    /// Takes a deleted model out of the context, and out of the relationships of those that remain.
    private func remove(_ node: Node) {
        let record: _ModelRecord = node.record
        for relationship in record.modelClass.relationships {
            if let inverse = relationship.inverse {
                for target in loadedTargets(of: record, relationship) where !deletions.contains(target) {
                    remove(node, from: target.record, inverse)
                }
            }
            // A required to-one must still read as something.
            if relationship.isToMany || relationship.isOptional {
                record.setLink(Link(), at: relationship.linkIndex)
            }
        }
        if record.life.isSaved && record.mergedInto == nil { workspace.identityMap.unregister(record) }
        if let observers = record.observers {
            workspace.observerRegistry.remove(observers, of: record.modelClass, row: record.key)
        }
        record.announce(.deletion)
        record.become(.removed, in: nil)
        if !changes.listeners.isEmpty { changes.listeners.tell { $0.didRemove(node) } }
        if workspace.imitation.contains(.trappingFaults) { record.fault = .detached }
    }

    private func loadedTargets(of record: _ModelRecord, _ relationship: RelationshipProperty) -> [Node] {
        if relationship.isToMany {
            guard let link = record.existingToMany(relationship) else { return [] }
            // A pair that was removed is out of the far end already.
            return link.heldModels.filter { link.pairChanges[ObjectIdentifier($0)]?.isAdded != false }
                .map(relationship.destination.node)
        }
        let target: Node? =
            record.cachedTarget(relationship)
            ?? workspace.identityMap.node(
                relationship.destination, record.link(at: relationship.linkIndex).rowID)
        return target.map { [$0] } ?? []
    }

    private func remove(_ node: Node, from record: _ModelRecord, _ relationship: RelationshipProperty) {
        if relationship.isToMany {
            record.existingToMany(relationship)?.remove(node.model)
        } else if record.points(to: node, by: relationship) {
            let dangles: Bool = relationship.isOneToOne && workspace.imitation.contains(.danglingOneToOnes)
            record.setLink(Link(object: dangles ? node.model : nil), at: relationship.linkIndex)
        }
        record.announce(relationship.mask)
    }
}
