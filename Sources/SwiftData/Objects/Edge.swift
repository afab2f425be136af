/// One link between two models. It is the same value whichever end it is made from.
struct Edge: Hashable {
    /// The end whose to-one stores the link, if either has one.
    let owner: Node
    let relationship: RelationshipProperty
    let target: Node

    init(_ owner: Node, _ relationship: RelationshipProperty, _ target: Node) {
        let isReversed: Bool =
            relationship.inverse === relationship
            ? target.identity < owner.identity : !relationship.isFirstEnd
        self.owner = isReversed ? target : owner
        self.relationship = isReversed ? relationship.inverse ?? relationship : relationship
        self.target = isReversed ? owner : target
    }

    /// The to-ones that hold the link: none for a pair, and two for a one-to-one.
    var toOnes: [_LinkEnd] {
        guard !relationship.isToMany else { return [] }
        return [end] + (relationship.decidingInverse.map { [_LinkEnd(target, $0)] } ?? [])
    }

    private var end: _LinkEnd { _LinkEnd(owner, relationship) }

    /// Whether the context has set the link since its last save. The link exists.
    var isUnsaved: Bool {
        guard owner.record.life.isSaved, target.record.life.isSaved else { return true }
        guard relationship.isToMany else { return owner.record.changed.contains(relationship.index) }
        return owner.record.existingToMany(relationship)?.pairChanges[target.identity] != nil
    }

    func exists() throws -> Bool {
        try relationship.isToMany ? end.loadMembers().contains(target.model) : end.loadTarget() == target
    }

    /// Adds or removes the link, at both ends. The two models are in one context.
    func setExists(_ isWanted: Bool) throws {
        guard try exists() != isWanted else { return }
        owner.record.willSet(relationship.index)
        guard relationship.isToMany else { return try InverseUpkeep(end).set(to: isWanted ? target : nil) }
        InverseUpkeep(end).setPair(with: target, exists: isWanted)
    }
}

extension RelationshipProperty {
    var isRequired: Bool { !isToMany && !isOptional }

    /// Whether an ``Edge`` is named for this end, and not for its inverse.
    var isFirstEnd: Bool {
        guard let inverse else { return true }
        guard isToMany == inverse.isToMany else { return !isToMany }
        return (owner.ordinal, index) <= (inverse.owner.ordinal, inverse.index)
    }
}

extension ModelProperty: Hashable {
    package static func == (left: ModelProperty, right: ModelProperty) -> Bool {
        left === right
    }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(ObjectIdentifier(self))
    }
}
