/// The models that some deletions take with them.
struct Deletions {
    private(set) var nodes: [Node] = []
    private var identities: Set<ObjectIdentifier> = []

    init() {}

    /// Follows the cascades from the deleted models.
    init(cascadingFrom deleted: [Node]) throws {
        for node in deleted { add(node) }
        var next: Int = 0
        while next < nodes.count {
            let node: Node = nodes[next]
            try node.freshen()
            for relationship in node.record.modelClass.relationships
            where relationship.options.deleteRule == .cascade {
                for target in try _LinkEnd(node, relationship).loadTargets() { add(target) }
            }
            next += 1
        }
    }

    func contains(_ node: Node) -> Bool {
        !identities.isEmpty && identities.contains(node.identity)
    }

    func checkDenyRules() throws {
        for node in nodes {
            for relationship in node.record.modelClass.relationships
            where relationship.options.deleteRule == .deny {
                guard try _LinkEnd(node, relationship).loadTargets().allSatisfy(contains) else {
                    throw SwiftDataError.modelValidationFailure.because(
                        "A \(relationship.owner.name) cannot be deleted while \(relationship.path), "
                            + "whose delete rule is .deny, holds a model. Remove or delete that first.")
                }
            }
        }
    }

    private mutating func add(_ node: Node) {
        if node.record.workspace != nil && identities.insert(node.identity).inserted { nodes.append(node) }
    }
}
