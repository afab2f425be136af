import OrderingCore

/// Rows in order, in a B-tree whose branches count the rows below them.
///
/// Finding, adding or removing the row at an offset takes O(log n). Nodes split when they are full and go when
/// they are empty. They never merge, so the height is that of the largest size that the tree has had.
final class RowTree: RandomAccessCollection {
    private struct Branch {
        let node: Node
        var count: Int
        /// The order of the last row below.
        var lastOrder: Int64

        init(_ node: Node) {
            self.node = node
            count = node.branches.reduce(node.rows.count) { $0 + $1.count }
            lastOrder = node.lastOrder
        }
    }

    /// A leaf has only rows, and any other node has only branches.
    private final class Node {
        @exclusivity(unchecked) var rows: [Row] = []
        @exclusivity(unchecked) var branches: [Branch] = []

        var lastOrder: Int64 { branches.last?.lastOrder ?? rows.last?.order ?? .min }

        /// The branch that holds an offset, which becomes an offset in it. The end is in the last branch.
        func branch(at offset: inout Int) -> Int {
            branches.withUnsafeBufferPointer { branches in
                var index: Int = 0
                while index < branches.count - 1 && offset >= branches[index].count {
                    offset -= branches[index].count
                    index += 1
                }
                return index
            }
        }

        /// Returns the node's second half if it had to split.
        func insert(_ row: Row, at offset: Int) -> Node? {
            var offset: Int = offset
            if branches.isEmpty {
                rows.insert(row, at: offset)
            } else {
                let index: Int = branch(at: &offset)
                let child: Node = branches[index].node
                if let half = child.insert(row, at: offset) {
                    branches.replaceSubrange(index...index, with: [Branch(child), Branch(half)])
                } else {
                    if offset == branches[index].count { branches[index].lastOrder = row.order }
                    branches[index].count += 1
                }
            }
            guard rows.count + branches.count > RowTree.capacity else { return nil }
            let half: Node = Node()
            half.rows = Array(rows[(rows.count / 2)...])
            half.branches = Array(branches[(branches.count / 2)...])
            rows.removeLast(half.rows.count)
            branches.removeLast(half.branches.count)
            return half
        }

        func remove(at offset: Int) -> Row {
            guard !branches.isEmpty else { return rows.remove(at: offset) }
            var offset: Int = offset
            let index: Int = branch(at: &offset)
            let child: Node = branches[index].node
            let row: Row = child.remove(at: offset)
            branches[index].count -= 1
            if branches[index].count == 0 {
                branches.remove(at: index)
            } else if offset == branches[index].count {
                branches[index].lastOrder = child.lastOrder
            }
            return row
        }
    }

    private static var capacity: Int { 32 }
    /// New nodes are left with room, so that the first edits do not all split one.
    private static var fill: Int { 24 }

    @exclusivity(unchecked) private var root: Node = Node()
    @exclusivity(unchecked) private(set) var endIndex: Int

    var startIndex: Int { 0 }

    /// Makes a tree of the rows at some offsets of an array, in the order of the offsets. It takes them out.
    init(taking rows: inout [Row], at offsets: [Int]) {
        endIndex = offsets.count
        var level: [Branch] = stride(from: 0, to: offsets.count, by: Self.fill).map { start in
            let leaf: Node = Node()
            leaf.rows = offsets[start...].prefix(Self.fill).map { exchange(&rows[$0], with: .vacant) }
            return Branch(leaf)
        }
        while level.count > 1 {
            level = stride(from: 0, to: level.count, by: Self.fill).map { start in
                let node: Node = Node()
                node.branches = Array(level[start...].prefix(Self.fill))
                return Branch(node)
            }
        }
        if let top = level.first { root = top.node }
    }

    subscript(offset: Int) -> Row {
        var offset: Int = offset
        return leaf(at: &offset).rows[offset]
    }

    /// These two leave the row's models untouched. In a long list, each would be a miss in the processor's cache.
    func position(at offset: Int) -> Position? {
        var offset: Int = offset
        let leaf: Node = leaf(at: &offset)
        return Row.position(
            order: leaf.rows[offset].order, text: leaf.rows[offset].text, kind: leaf.rows[offset].kind)
    }

    func kind(at offset: Int) -> Row.Kind {
        var offset: Int = offset
        return leaf(at: &offset).rows[offset].kind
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

    /// Every row's item, in O(n).
    func items<Item: AnyObject>(as type: Item.Type) -> [Item] {
        Array(unsafeUninitializedCapacity: count) { buffer, filled in
            // As objects of no particular class, they are stored with no look-up of the class for each.
            buffer.withMemoryRebound(to: AnyObject.self) { filled = copyItems(to: $0) }
        }
    }

    var leaves: [[Row]] {
        var level: [Node] = [root]
        while level.first?.branches.isEmpty == false { level = level.flatMap { $0.branches.map(\.node) } }
        return level.map(\.rows)
    }

    /// The leaf that holds an offset, which becomes an offset in it.
    private func leaf(at offset: inout Int) -> Node {
        var node: Node = root
        while !node.branches.isEmpty { node = node.branches[node.branch(at: &offset)].node }
        return node
    }

    private func copyItems(to buffer: UnsafeMutableBufferPointer<AnyObject>) -> Int {
        var count: Int = 0
        for rows in leaves {
            for index in rows.indices { buffer.initializeElement(at: count + index, to: rows[index].item) }
            count += rows.count
        }
        return count
    }

    /// The offset of the first row whose order is at least this one.
    func firstOffset(reaching order: Int64) -> Int {
        var (node, offset): (Node, Int) = (root, 0)
        while !node.branches.isEmpty {
            guard let index = node.branches.firstIndex(where: { $0.lastOrder >= order }) else { return count }
            for passed in 0..<index { offset += node.branches[passed].count }
            node = node.branches[index].node
        }
        return offset + node.rows.indices.partitionPoint { node.rows[$0].order >= order }
    }

    func insert(_ row: Row, at offset: Int) {
        assert(offset == 0 || self[offset - 1].order <= row.order, "A row was put after a later one.")
        assert(offset == count || row.order <= self[offset].order, "A row was put before an earlier one.")
        endIndex += 1
        guard let half = root.insert(row, at: offset) else { return }
        let top: Node = Node()
        top.branches = [Branch(root), Branch(half)]
        root = top
    }

    func remove(at offset: Int) -> Row {
        endIndex -= 1
        return root.remove(at: offset)
    }
}

extension Range<Int> {
    /// The first number that passes a test which all later ones pass too, or else the upper bound.
    func partitionPoint(where test: (Int) -> Bool) -> Int {
        var (low, high): (Int, Int) = (lowerBound, upperBound)
        while low < high {
            let middle: Int = low + (high - low) / 2
            if test(middle) { high = middle } else { low = middle + 1 }
        }
        return low
    }
}
