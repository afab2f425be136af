import Foundation
import SwiftData

// A move writes one record for each node that it is given. Their descendants come along unwritten.
extension OrderedOutline {
    /// Returns whether nodes can go under another: not if that is one of them, is below one, is deleted, or is
    /// outside the node that the outline is zoomed in on.
    ///
    /// - Complexity: O(the depth of `parent`).
    public func canMove(_ nodes: some Sequence<Node>, under parent: Node?) -> Bool {
        guard let parent = parent ?? zoomed else { return true }
        if let context = parent.modelContext, CascadeGuard(session: .of(context)).willDelete(parent) {
            return false
        }
        return !form.isDeleted(owner: parent)
            && zoomed.map { structure.isAnyAbove(parent, of: [ObjectIdentifier($0)]) } ?? true
            && !structure.isAnyAbove(parent, of: Set(nodes.map(ObjectIdentifier.init)))
    }

    /// Moves nodes under a parent, or to the top level, before one of its children or else to the end.
    ///
    /// The nodes keep the order that they show in. One that is below another of them stays there.
    ///
    /// - Returns: False, with no change, unless ``canMove(_:under:)``.
    @discardableResult
    public func move(_ nodes: some Sequence<Node>, under parent: Node?, before anchor: Node?) -> Bool {
        move(nodes, under: parent) { $0.move($1, before: anchor) }
    }

    /// Moves nodes under a parent, or to the top level, after one of its children or else to the start.
    ///
    /// - Returns: False, with no change, unless ``canMove(_:under:)``.
    @discardableResult
    public func move(_ nodes: some Sequence<Node>, under parent: Node?, after anchor: Node?) -> Bool {
        move(nodes, under: parent) { $0.move($1, after: anchor) }
    }

    /// Moves nodes by identifier, as ``move(_:under:before:)`` does. Those that name no node are ignored.
    ///
    /// - Returns: False, with no change, if the move would make a cycle or `parent` names no node.
    @discardableResult
    public func move(
        ids: some Sequence<PersistentIdentifier>, under parent: PersistentIdentifier?,
        before anchor: PersistentIdentifier?
    ) -> Bool {
        edit {
            let owner: Node? = parent.flatMap { structure.nodes(withIDs: [$0]).first }
            let next: Node? = anchor.flatMap { structure.nodes(withIDs: [$0]).first }
            return (parent == nil || owner != nil)
                && move(structure.nodes(withIDs: Array(ids)), under: owner, before: next)
        }
    }

    /// Drops some of the flattened rows before the row that is at `destination`, as SwiftUI's `onMove` asks.
    ///
    /// - Parameters:
    ///   - source: The offsets of the dragged rows. One that is below another stays in it.
    ///   - destination: The offset that they go before.
    ///   - rows: The rows that the view showed.
    ///   - depth: The depth to drop them at, as far as the rows on either side allow. By default it is that of the
    ///     row below, and a drop that leaves the rows where they were changes nothing.
    /// - Returns: False, with no change, if the destination is inside a dragged branch.
    @discardableResult
    public func move(
        fromOffsets source: IndexSet, toOffset destination: Int, in rows: [Row], depth: Int? = nil
    ) -> Bool {
        let gap: Int = min(max(0, destination), rows.count)
        var dragged: [Node] = []
        var staying: [Int] = []
        var branchDepth: Int = .max
        for (offset, row) in rows.enumerated() {
            if row.depth > branchDepth {
                if offset == gap { return false }
            } else if source.contains(offset) {
                dragged.append(row.element)
                branchDepth = row.depth
            } else {
                staying.append(offset)
                branchDepth = .max
            }
        }
        let split: Int = staying.indices.partitionPoint { staying[$0] >= gap }
        let above: [Row] = staying[..<split].map { rows[$0] }
        let below: Row? = split < staying.count ? rows[staying[split]] : nil
        let gapSize: Int =
            (split < staying.count ? staying[split] : rows.count) - (split > 0 ? staying[split - 1] + 1 : 0)
        guard !dragged.isEmpty, depth != nil || gapSize < rows.count - staying.count else { return true }
        let least: Int = below?.depth ?? 0
        let level: Int = max(least, min(depth ?? least, above.last.map { $0.depth + 1 } ?? 0))
        let parent: Node? = above.last { $0.depth < level }?.element
        guard let next = below?.element, below?.depth == level else {
            return move(dragged, under: parent, before: nil)
        }
        if children(of: parent).firstIndex(of: next) != nil {
            return move(dragged, under: parent, before: next)
        }
        // The row below has gone since the rows were read.
        let previous: Row? = above.last { $0.depth <= level }
        return move(dragged, under: parent, after: previous?.depth == level ? previous?.element : nil)
    }

    private func move(
        _ given: some Sequence<Node>, under parent: Node?, by place: (OrderedList<Node>, [Node]) -> Void
    ) -> Bool {
        let nodes: [Node] = Array(given)
        return edit(readingAll: nodes.count > 1) {
            guard canMove(nodes, under: parent) else { return false }
            let new: [Node] = nodes.filter { !structure.levels.contains($0) }
            place(children(of: parent), nodes.count > 1 ? branches(among: nodes, below: nil) + new : nodes)
            return true
        }
    }
}
