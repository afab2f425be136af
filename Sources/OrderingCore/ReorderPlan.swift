/// The fewest rows to give new positions so that a list takes a new order.
///
/// The rows that keep their positions are a longest increasing subsequence, with one more condition:
/// a rewritten row needs room, and there is none between equal positions or before the lowest.
package struct ReorderPlan: Equatable {
    /// Adjacent rows of the new order that get new positions between two bounds.
    package struct Run: Equatable {
        package let offsets: Range<Int>
        package let lower: Position?
        package let upper: Position?
    }

    package let runs: [Run]

    /// Plans a change of order in O(n log n).
    ///
    /// - Parameters:
    ///   - orders: The whole parts of the positions, in the order now shown. A row that has none counts as the lowest.
    ///   - new: For each row of the new order, its offset in `orders`, or `nil` if it must be written.
    ///   - old: The position at an offset in `orders`. It is asked only for ties and for the bounds of runs.
    package init(orders: [Int64], to new: [Int?], position old: (Int) -> Position?) {
        func position(at offset: Int) -> Position? {
            new.indices.contains(offset) ? new[offset].flatMap(old) : nil
        }
        // For each offset, the first offset that has the same position.
        var tieStarts: [Int] = Array(orders.indices)
        for offset in orders.indices.dropFirst()
        where orders[offset] == orders[offset - 1] && old(offset) == old(offset - 1) {
            tieStarts[offset] = tieStarts[offset - 1]
        }
        var runs: [Run] = []
        var start: Int = 0
        let firstWithRoom: Int = orders.indices.first { old($0)?.isLowest == false } ?? orders.count
        let kept: [Int] = Self.keptOffsets(new, tieStarts: tieStarts, firstWithRoom: firstWithRoom)
        for end in kept + [new.count] {
            if start < end {
                runs.append(
                    Run(offsets: start..<end, lower: position(at: start - 1), upper: position(at: end)))
            }
            assert(start <= end, "The kept rows are out of order.")
            start = end + 1
        }
        self.runs = runs
    }

    /// The offsets of a longest strictly increasing subsequence.
    package static func longestIncreasing(_ values: [Int], below bound: Int) -> [Int] {
        keptOffsets(values, tieStarts: Array(0..<bound), firstWithRoom: 0)
    }

    /// The offsets in `new` of the most rows that can keep their positions.
    ///
    /// A chain is a choice of such rows. Each row extends the longest chain that ends below its own position, which a
    /// Fenwick tree finds. Say B and C tie in `A B C D`, and the new order is `A B X C D`. X needs room, so C cannot
    /// extend a chain that ends at B: one of the two is left out, and gets a new position along with X. In `B C A D`
    /// nothing comes between them, so both stay.
    private static func keptOffsets(_ new: [Int?], tieStarts: [Int], firstWithRoom: Int) -> [Int] {
        // After a drag or an insert, the rows that were not touched are in order, and all stay.
        let ranks: [Int] = new.compactMap { $0.map { tieStarts[$0] } }
        if firstWithRoom == 0 && zip(ranks, ranks.dropFirst()).allSatisfy(<) {
            return new.indices.filter { new[$0] != nil }
        }
        var longest = PrefixMaximum(count: tieStarts.count)
        var predecessors: [Int] = Array(repeating: Chain.empty.end, count: new.count)
        var adjacent: (source: Int, chain: Chain)? = (-1, .empty)
        for (offset, source) in new.enumerated() {
            let before: (source: Int, chain: Chain)? = adjacent
            adjacent = nil
            guard let source else { continue }
            var base: Chain? = source >= firstWithRoom ? longest.maximum(below: tieStarts[source]) : nil
            // With no row between them, two rows need no room: it is enough that they are in order.
            if let before, before.source < source, before.chain.length >= base?.length ?? 0 {
                base = before.chain
            }
            guard let base else { continue }
            let chain = Chain(length: base.length + 1, end: offset)
            predecessors[offset] = base.end
            longest.raise(at: source, to: chain)
            adjacent = (source, chain)
        }
        var kept: [Int] = []
        var offset: Int = longest.maximum(below: tieStarts.count).end
        while offset != Chain.empty.end {
            kept.append(offset)
            offset = predecessors[offset]
        }
        return kept.reversed()
    }
}

/// Rows that can all keep their positions: how many, and the new offset of the last.
private struct Chain {
    static let empty = Chain(length: 0, end: -1)

    let length: Int
    let end: Int
}

/// A Fenwick tree of the longest chain that ends at or before each old offset.
private struct PrefixMaximum {
    private var nodes: [Chain]

    init(count: Int) {
        nodes = Array(repeating: .empty, count: count + 1)
    }

    func maximum(below bound: Int) -> Chain {
        var best: Chain = .empty
        var node: Int = bound
        while node > 0 {
            if nodes[node].length > best.length { best = nodes[node] }
            node &= node - 1
        }
        return best
    }

    mutating func raise(at offset: Int, to chain: Chain) {
        var node: Int = offset + 1
        while node < nodes.count && nodes[node].length < chain.length {
            nodes[node] = chain
            node += node & -node
        }
    }
}
