/// A model that a cascade has reached through one of its holders, and that another holder may keep.
struct SharedItem {
    typealias HeldEnd = (end: RelationshipProperty, anchor: RelationshipProperty?)

    let node: Node
    private let otherEnds: [HeldEnd]

    /// `nil` if the cascade's relationship is no holder, or the model has no other. `ends` are its class's.
    init?(_ node: Node, reachedBy relationship: RelationshipProperty, heldEnds ends: [HeldEnd]) throws {
        guard ends.count > 1, ends.contains(where: { $0.end === relationship.inverse }) else { return nil }
        self.node = node
        otherEnds = try ends.filter {
            try $0.end !== relationship.inverse && !_LinkEnd(node, $0.end).loadTargets().isEmpty
        }
        if otherEnds.isEmpty { return nil }
    }

    /// Whether one of the other holders outlives some deletions, along with its anchor.
    func isKept(after deletions: Deletions) throws -> Bool {
        try otherEnds.contains { end, anchor in
            try _LinkEnd(node, end).loadTargets().contains { holder in
                guard !deletions.reaches(holder) else { return false }
                guard let anchor else { return true }
                return try _LinkEnd(holder, anchor).loadTarget().map { !deletions.reaches($0) } ?? false
            }
        }
    }
}
