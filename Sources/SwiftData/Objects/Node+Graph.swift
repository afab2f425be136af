extension Node {
    /// For each seed that no earlier one leads to: all the models that a chain of ties joins to it.
    static func groups(around seeds: [Node], joinedBy ties: [[Node]]) -> [[Node]] {
        var neighbours: [Node: [Node]] = [:]
        for tie in ties {
            for node in tie { neighbours[node, default: []] += tie }
        }
        var seen: Set<Node> = []
        return seeds.map { reach(from: [$0], seen: &seen) { neighbours[$0] ?? [] } }.filter { !$0.isEmpty }
    }

    /// Some models and all that `next` leads to from them, but for those that were seen before.
    static func reach(from roots: [Node], seen: inout Set<Node>, next: (Node) throws -> [Node]) rethrows
        -> [Node]
    {
        var found: [Node] = roots.filter { seen.insert($0).inserted }
        var offset: Int = 0
        while offset < found.count {
            found += try next(found[offset]).filter { seen.insert($0).inserted }
            offset += 1
        }
        return found
    }
}

extension _ModelClass {
    /// The relationships whose delete rule is `.cascade`.
    var cascades: [RelationshipProperty] { relationships.filter { $0.options.deleteRule == .cascade } }
}

extension Workspace {
    /// Some models, and all that their cascades reach through the links that pass a test. It loads them.
    func cascade(from roots: [Node], following isFollowed: (_LinkEnd, Node) -> Bool) throws -> [Node] {
        var seen: Set<Node> = []
        return try Node.reach(from: roots, seen: &seen) { node in
            try node.record.modelClass.cascades.flatMap {
                let end = _LinkEnd(node, $0)
                return try end.loadTargets().filter { isFollowed(end, $0) }
            }
        }
    }
}
