/// Releases clean models that only keep each other alive.
///
/// A relationship holds its models strongly, and so does its inverse. ARC cannot free such a cycle, so
/// this finds the models whose every reference comes from another model, and unloads their links.
///
/// Say that a playlist and its song each have a retain count of one, and each links to the other. Nothing else can reach either,
/// so both go. If a view held the song, its count would be two, and both would stay.
final class CycleCollector {
    /// Each fetch or save pays for visiting this many models, and each loaded model for one more.
    private static let creditPerOperation: Int = 8

    private var credit: Int = 0
    private var lastCount: Int = 0

    func collectIfDue(_ map: IdentityMap) {
        credit += Self.creditPerOperation
        guard credit + map.count - lastCount >= lastCount else { return }
        var nodes: [Node] = map.prune()
        credit = 0
        lastCount = nodes.count
        nodes.removeAll { !$0.record.holdsObjects }
        let garbage: [Node] = Self.unreachable(among: &nodes)
        for node in garbage {
            if node.record.life == .new { node.record.removeLinks() } else { node.record.dropCachedLinks() }
        }
        Callbacks.release(all: nodes)
        lastCount -= garbage.count
    }

    /// The models that nothing reaches but this array and each other.
    static func unreachable(among nodes: inout [Node]) -> [Node] {
        // A first pass stops arrays being shared with the user's, whose references then count as outside ones.
        for node in nodes { forEachReference(from: node.record) { _, _ in } }
        var models: [AnyObject] = nodes.map(\.model)
        // One of each model's references is its node's.
        var references: [Int] = Introspection.referenceCounts(of: &models)
        for (offset, node) in nodes.enumerated() {
            node.record.collectorOffset = Int32(truncatingIfNeeded: offset)
        }
        func offset(of model: AnyObject, _ relationship: RelationshipProperty) -> Int? {
            let offset = Int(relationship.destination.record(model).collectorOffset)
            return nodes.indices.contains(offset) && nodes[offset].model === model ? offset : nil
        }
        for node in nodes {
            forEachReference(from: node.record) {
                if let offset = offset(of: $0, $1) { references[offset] -= 1 }
            }
        }
        assert(references.allSatisfy { $0 >= 1 }, "A link was counted that holds no reference.")
        var isReached: [Bool] = references.map { $0 > 1 }
        var waiting: [Int] = nodes.indices.filter { isReached[$0] }
        while let next = waiting.popLast() {
            nodes[next].record.forEachCachedTarget { model, relationship in
                guard let offset = offset(of: model, relationship), !isReached[offset] else { return }
                isReached[offset] = true
                waiting.append(offset)
            }
        }
        return nodes.indices.filter { !isReached[$0] }.map { nodes[$0] }
    }

    private static func forEachReference(
        from record: _ModelRecord, _ body: (AnyObject, RelationshipProperty) -> Void
    ) {
        for relationship in record.modelClass.relationships {
            if relationship.isToMany {
                record.existingToMany(relationship)?.forEachOwnReference { body($0, relationship) }
            } else if let target = record.link(at: relationship.linkIndex).object {
                body(target, relationship)
            }
        }
    }
}
