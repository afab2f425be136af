/// The models that the reversal of an edit leaves as they are, because of what others have done since.
///
/// A model is kept whole. A drag writes a row's position and its owner, so if another device has since changed
/// either, putting back only the other would give the row a place that nobody chose.
struct KeptModels {
    /// A to-one that the edit set, or a pair that it added or removed.
    private struct ChangedLink: Hashable {
        let owner: ObjectIdentifier
        let property: Int
        var member: ObjectIdentifier? = nil
    }

    private var kept: Set<ObjectIdentifier> = []
    private var inserted: Set<ObjectIdentifier> = []
    private var changedLinks: Set<ChangedLink> = []
    /// The rows into which a save had folded models that the edit inserted.
    private let upserted: Set<ObjectIdentifier>

    init(in edit: JournaledEdit, beside upserted: Set<ObjectIdentifier>, _ workspace: Workspace) throws {
        self.upserted = upserted
        for entry in edit.entries {
            let identity: ObjectIdentifier = entry.model.node.identity
            var isKept: Bool = !entry.model.isUsable(by: edit, in: workspace)
            switch entry.change {
            case .attribute(let attribute, _):
                isKept = isKept || entry.model.outsideChanges[attribute.index] ?? 0 > edit.time
            case .toOne(let toOne, let old):
                isKept =
                    isKept || entry.model.outsideChanges[toOne.index] ?? 0 > edit.time
                    || old?.isUsable(by: edit, in: workspace) == false
                changedLinks.insert(ChangedLink(owner: identity, property: toOne.index))
            case .pair(let toMany, let member, _):
                changedLinks.insert(
                    ChangedLink(owner: identity, property: toMany.index, member: member.node.identity))
            case .inserted:
                inserted.insert(identity)
                isKept =
                    isKept
                    || entry.model.node.record.modelClass.attributes.contains {
                        entry.model.outsideChanges[$0.index] ?? 0 > edit.time
                    }
            case .withdrawn, .deleted, .undeleted:
                break
            }
            if isKept { kept.insert(identity) }
        }
        var count: Int
        repeat {
            count = kept.count
            for entry in edit.entries where !contains(entry.model.node) {
                if try isHeld(entry) { kept.insert(entry.model.node.identity) }
            }
        } while kept.count > count
    }

    func contains(_ node: Node) -> Bool {
        kept.contains(node.identity)
    }

    /// Whether reversing an entry would change a kept model, or delete one that something else has been linked to.
    private func isHeld(_ entry: JournalEntry) throws -> Bool {
        let node: Node = entry.model.node
        switch entry.change {
        case .toOne(let toOne, let old) where toOne.isOneToOne && !kept.isEmpty:
            return try [old?.node, _LinkEnd(node, toOne).loadTarget()].contains { $0.map(contains) ?? false }
        case .inserted:
            return try node.record.modelClass.relationships.contains { relationship in
                // A model that was deleted and inserted again brings its required to-ones along.
                guard
                    relationship.isToMany || relationship.isOptional
                        || relationship.options.deleteRule == .cascade
                else { return false }
                return try _LinkEnd(node, relationship).loadTargets().contains {
                    !$0.record.life.readsAsDeleted && !isReversed(from: node, by: relationship, to: $0)
                }
            }
        default:
            return false
        }
    }

    /// Whether the reversal takes a link away, or its target.
    private func isReversed(from node: Node, by relationship: RelationshipProperty, to target: Node) -> Bool {
        if inserted.contains(target.identity) { return !contains(target) }
        if !relationship.isToMany && upserted.contains(target.identity) { return true }
        if relationship.isToMany, let inverse = relationship.decidingInverse {
            return !contains(target)
                && changedLinks.contains(ChangedLink(owner: target.identity, property: inverse.index))
        }
        return changedLinks.contains(
            ChangedLink(
                owner: node.identity, property: relationship.index,
                member: relationship.isToMany ? target.identity : nil))
    }
}
