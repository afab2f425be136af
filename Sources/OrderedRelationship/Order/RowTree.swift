import OrderingCore

/// Rows in order, in a B-tree whose nodes count the rows below them.
///
/// Finding, adding or removing the row at an offset takes O(log n). Nodes split when they are full and go when
/// they are empty. They never merge, so the height is that of the largest size that the tree has had.
final class RowTree: RandomAccessCollection {
    /// A leaf has only rows, and any other node has only children. Each lies in its parent's array, so that a step
    /// down waits for memory only once.
    private struct Node {
        private(set) var rows: [Row] = []
        private(set) var children: [Node] = []
        /// How many rows are below.
        private(set) var count: Int = 0
        /// The order of the last of them.
        private(set) var lastOrder: Int64 = .min

        init(rows: [Row] = [], children: [Node] = []) {
            self.rows = rows
            self.children = children
            count = children.reduce(rows.count) { $0 + $1.count }
            updateLastOrder()
        }

        /// Lends the rows of the leaf that holds an offset, and the offset in those.
        func withLeaf<Value>(at offset: Int, _ body: ([Row], Int) -> Value) -> Value {
            guard !children.isEmpty else { return body(rows, offset) }
            var offset: Int = offset
            let index: Int = child(at: &offset)
            return children[index].withLeaf(at: offset, body)
        }

        func firstOffset(reaching order: Int64) -> Int {
            guard !children.isEmpty else { return rows.indices.partitionPoint { rows[$0].order >= order } }
            var passed: Int = 0
            for index in children.indices {
                if children[index].lastOrder >= order {
                    return passed + children[index].firstOffset(reaching: order)
                }
                passed += children[index].count
            }
            return passed
        }

        /// Returns the node's second half if it had to split.
        mutating func insert(_ row: consuming Row, at offset: Int) -> Node? {
            if offset == count { lastOrder = row.order }
            count += 1
            if children.isEmpty {
                rows.insert(row, at: offset)
            } else {
                var offset: Int = offset
                let index: Int = child(at: &offset)
                if let half = children[index].insert(row, at: offset) { children.insert(half, at: index + 1) }
            }
            return rows.count + children.count > RowTree.capacity ? split() : nil
        }

        mutating func remove(at offset: Int) -> Row {
            count -= 1
            defer { if offset == count { updateLastOrder() } }
            guard !children.isEmpty else { return rows.remove(at: offset) }
            var inner: Int = offset
            let index: Int = child(at: &inner)
            let row: Row = children[index].remove(at: inner)
            if children[index].count == 0 { children.remove(at: index) }
            return row
        }

        /// The child that holds an offset, which becomes an offset in it. The end is in the last child.
        private func child(at offset: inout Int) -> Int {
            var index: Int = 0
            while index < children.count - 1 && offset >= children[index].count {
                offset -= children[index].count
                index += 1
            }
            return index
        }

        private mutating func split() -> Node {
            let half = Node(
                rows: Array(rows[(rows.count / 2)...]), children: Array(children[(children.count / 2)...]))
            rows.removeLast(half.rows.count)
            children.removeLast(half.children.count)
            count -= half.count
            updateLastOrder()
            return half
        }

        private mutating func updateLastOrder() {
            lastOrder = children.last?.lastOrder ?? rows.last?.order ?? .min
        }
    }

    private static var capacity: Int { 32 }
    /// New nodes are left with room, so that the first edits do not all split one.
    private static var fill: Int { 24 }

    private var root = Node()

    var startIndex: Int { 0 }

    var endIndex: Int { root.count }

    /// Makes a tree of the rows at some offsets of an array, in the order of the offsets. It takes them out.
    init(taking rows: inout [Row], at offsets: [Int]) {
        var level: [Node] = stride(from: 0, to: offsets.count, by: Self.fill).map { start in
            Node(rows: offsets[start...].prefix(Self.fill).map { exchange(&rows[$0], with: .vacant) })
        }
        while level.count > 1 {
            level = stride(from: 0, to: level.count, by: Self.fill).map {
                Node(children: Array(level[$0...].prefix(Self.fill)))
            }
        }
        if let top = level.first { root = top }
    }

    subscript(offset: Int) -> Row {
        root.withLeaf(at: offset) { $0[$1] }
    }

    /// These four leave the rows' models untouched. In a long list, each would be a miss in the processor's cache.
    func position(at offset: Int) -> Position? {
        root.withLeaf(at: offset, Self.position)
    }

    /// The positions of the rows before and after a gap. They are mostly in one leaf.
    func positions(around gap: Int) -> (lower: Position?, upper: Position?) {
        root.withLeaf(at: gap) { rows, index in
            (
                index > 0 ? Self.position(in: rows, at: index - 1) : gap > 0 ? position(at: gap - 1) : nil,
                index < rows.count ? Self.position(in: rows, at: index) : nil
            )
        }
    }

    func order(at offset: Int) -> Int64 {
        root.withLeaf(at: offset) { $0[$1].order }
    }

    func kind(at offset: Int) -> Row.Kind {
        root.withLeaf(at: offset) { $0[$1].kind }
    }

    /// Maps every row, in O(n).
    @inline(__always)
    func mapAll<Value>(_ transform: (borrowing Row) -> Value) -> [Value] {
        var values: [Value] = []
        values.reserveCapacity(count)
        for rows in leaves {
            for index in rows.indices { values.append(transform(rows[index])) }
        }
        return values
    }

    var leaves: [[Row]] {
        var level: [Node] = [root]
        while level.first?.children.isEmpty == false { level = level.flatMap(\.children) }
        return level.map(\.rows)
    }

    private static func position(in rows: [Row], at index: Int) -> Position? {
        Row.position(order: rows[index].order, text: rows[index].text, kind: rows[index].kind)
    }

    /// The offset of the first row whose order is at least this one.
    func firstOffset(reaching order: Int64) -> Int {
        root.firstOffset(reaching: order)
    }

    func insert(_ row: consuming Row, at offset: Int) {
        let order: Int64 = row.order
        assert(offset == 0 || self[offset - 1].order <= order, "A row was put after a later one.")
        assert(offset == count || order <= self[offset].order, "A row was put before an earlier one.")
        if let half = root.insert(row, at: offset) { root = Node(children: [root, half]) }
    }

    func remove(at offset: Int) -> Row {
        assert(indices.contains(offset))
        return root.remove(at: offset)
    }
}

extension Range<Int> {
    /// The first number that passes a test which all later ones pass too, or else the upper bound.
    func partitionPoint(where test: (Int) -> Bool) -> Int {
        var low: Int = lowerBound
        var high: Int = upperBound
        while low < high {
            let middle: Int = low + (high - low) / 2
            if test(middle) { high = middle } else { low = middle + 1 }
        }
        return low
    }
}
