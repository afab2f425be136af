import RowStore

/// Keeps what a save is about to destroy, if an undo step may need it.
struct UndoCapture {
    private let journal: Journal
    private let workspace: Workspace
    private var deletions: Deletions = Deletions()
    private var removal: Removal?
    private var hasFailed: Bool = false

    init?(_ workspace: Workspace) {
        guard let journal = workspace.journal else { return nil }
        self.journal = journal
        self.workspace = workspace
    }

    /// Reads the external data and the links of the models to be deleted. If it cannot, they are still deleted.
    mutating func read(_ deletions: Deletions) {
        guard deletions.nodes.contains(where: { journal.models[$0] != nil }) else { return }
        self.deletions = deletions
        let removal: Removal = Removal(deletions.nodes, journal)
        do {
            for node in deletions.nodes { try read(node, into: removal) }
            for relationship in workspace.database.classes.flatMap(\.relationships)
            where relationship.inverse == nil {
                try readLinks(by: relationship, into: removal)
            }
            self.removal = removal
        } catch {
            hasFailed = true
        }
    }

    /// Hands it to the journal, once the save has committed.
    func finish(_ save: SaveTransaction?) {
        journal.forgetRestoredModels()
        guard !hasFailed else { return Callbacks.whenFree(journal.removeAllSteps) }
        for node in save?.yielded ?? [] { journal.didYield(node) }
        for upsert in save?.upserts ?? [] { upsert.finish(in: workspace, journal) }
        guard let removal else { return }
        for node in deletions.nodes { journal.models[node]?.removals.append(removal) }
    }

    private func read(_ node: Node, into removal: Removal) throws {
        try node.freshen()
        for attribute in node.record.modelClass.attributes {
            // What did not decode is still stale, and its slot has only the default.
            if node.record.life.isSaved && node.record.mergedInto == nil
                && node.record.stale.contains(attribute.mask)
            {
                throw SwiftDataError.storeFailure
            }
            try node.loadIfExternal(attribute)
        }
        for relationship in node.record.modelClass.relationships {
            for target in try _LinkEnd(node, relationship).loadTargets() {
                if relationship.isToMany, let inverse = relationship.decidingInverse {
                    // A member that is deleted too gives the same link, by its to-one.
                    guard !deletions.contains(target) else { continue }
                    removal.add(Removal.Tie(owner: target, relationship: inverse, target: node))
                } else {
                    removal.add(Removal.Tie(owner: node, relationship: relationship, target: target))
                }
            }
        }
    }

    /// With no inverse, a deleted model does not know what points at it.
    private func readLinks(by relationship: RelationshipProperty, into removal: Removal) throws {
        let targets: [Node] = deletions.nodes.filter { $0.record.modelClass === relationship.destination }
        guard !targets.isEmpty else { return }
        let rows: [Int64] = try workspace.read(relationship.owner) {
            try $0.owners(of: targets.map(\.record.rowID), through: [relationship.edges])
        }
        let pending: PendingModels = workspace.changes.pending(of: relationship.owner)
        let owners: [Node] =
            try RowLoader(workspace).load(relationship.owner, rowIDs: rows) + pending.inserted
            + pending.edited[relationship.index]
        var seen: Set<ObjectIdentifier> = []
        for owner in owners where !deletions.contains(owner) && seen.insert(owner.identity).inserted {
            for target in try _LinkEnd(owner, relationship).loadTargets() where deletions.contains(target) {
                removal.add(Removal.Tie(owner: owner, relationship: relationship, target: target))
            }
        }
    }
}
