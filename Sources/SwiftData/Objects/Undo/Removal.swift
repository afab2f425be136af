/// The models that one save deleted, and the links that it cut for them.
///
/// A save is no undo step. When a step needs one of these models, the save is taken back for it and for the deleted
/// models that it was linked to: they are inserted again, with their links, and those that had been passed to
/// `delete` await deletion again. The step then finds what it would have found before the save. Whatever is still
/// deleted afterwards goes at the next save, without ever having had a row.
final class Removal {
    /// A to-one and its target, or one pair.
    struct Tie {
        let owner: Node
        let relationship: RelationshipProperty
        let target: Node
    }

    private struct Removed {
        let node: Node
        /// False if only a cascade reached it.
        let wasDeleted: Bool
        /// False if it has never been in the store.
        let hadRow: Bool
        var ties: [Tie] = []
    }

    /// When the save was, on the journal's clock. Only earlier steps take it back.
    let time: Int
    private var removed: [ObjectIdentifier: Removed] = [:]

    init(_ nodes: [Node], _ journal: Journal) {
        time = journal.tick()
        for node in nodes {
            removed[node.identity] = Removed(
                node: node, wasDeleted: node.record.life.awaitsDeletion,
                hadRow: node.record.life.isSaved || journal.editsSinceRestoring(node) != nil)
        }
    }

    func add(_ tie: Tie) {
        removed[tie.owner.identity]?.ties.append(tie)
        removed[tie.target.identity]?.ties.append(tie)
    }

    func restore(around start: Node, in workspace: Workspace) throws {
        var found: [Removed] = removed.removeValue(forKey: start.identity).map { [$0] } ?? []
        var next: Int = 0
        while next < found.count {
            for tie in found[next].ties {
                for end in [tie.owner, tie.target] {
                    if let other = removed.removeValue(forKey: end.identity) { found.append(other) }
                    // A survivor must learn that its link was cut while the far end is still gone.
                    try? end.freshen()
                }
            }
            next += 1
        }
        defer { Callbacks.release(all: found) }
        for model in found { try restore(model, in: workspace) }
        for tie in found.lazy.flatMap(\.ties)
        where tie.owner.isLive(in: workspace) && tie.target.isLive(in: workspace) {
            try restore(tie)
        }
    }

    /// One that was inserted again by hand, and still is, stays as it is but for its links.
    private func restore(_ model: Removed, in workspace: Workspace) throws {
        let (record, journaled): (_ModelRecord, JournaledModel?) = (
            model.node.record, workspace.journal?.models[model.node]
        )
        if record.mergedInto != nil, let journaled, let upsert = journaled.upsert, upsert.time > time {
            // Its return updated another row, and the instance has stood for that one since.
            (journaled.upsert, journaled.original, record.mergedInto) = (nil, nil, nil)
            if record.life != .removed { record.become(.removed, in: nil) }
            for (attribute, value) in upsert.values.values {
                try attribute.load(value, into: model.node.model)
            }
        }
        if record.life == .removed {
            record.removeLinks()
            workspace.insert(model.node)
            workspace.changes.setDeleted(model.node, model.wasDeleted)
            if model.hadRow { workspace.journal?.didRestore(model.node) }
        } else if record.life.awaitsDeletion, let journaled, journaled.hasReturned,
            !journaled.isDeletedUnrecorded
        {
            workspace.changes.setDeleted(model.node, model.wasDeleted)
        }
    }

    /// A to-one that has been given another target since keeps that.
    private func restore(_ tie: Tie) throws {
        let end: _LinkEnd = _LinkEnd(tie.owner, tie.relationship)
        guard !tie.relationship.isToMany else { return try end.restoreMember(tie.target, isMember: true) }
        guard try end.loadTarget() == nil else { return }
        if let inverse = tie.relationship.decidingInverse,
            try _LinkEnd(tie.target, inverse).loadTarget() != nil
        {
            return
        }
        try end.restoreTarget(tie.target)
    }
}
