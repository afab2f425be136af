import OrderingCore
import SwiftData

extension OrderedList {
    /// The item at an offset, which must be less than ``count``.
    ///
    /// - Complexity: That of an edit of one row: O(log n) on Linux.
    public subscript(offset: Int) -> Element {
        let order: ListOrder = order(list.session)
        let shown: ShownRows = selection.shown(in: order)
        precondition(shown.indices.contains(offset), "The list has no row at offset \(offset).")
        return Self.element(order.rows[shown[offset]].item)
    }

    /// Returns the offset of an item's first row, or `nil` if it has none here.
    ///
    /// - Complexity: That of an edit of one row: O(log n) on Linux.
    public func firstIndex(of element: Element) -> Int? {
        firstIndex(named: name(element))
    }

    /// Returns the offset of a row, or `nil` if it is not here.
    ///
    /// ```swift
    /// let next = queue.$tracks.firstIndex(of: playing).map { $0 + 1 }
    /// ```
    public func firstIndex(of id: Entry.ID) -> Int? {
        resolve(id).flatMap(firstIndex(named:))
    }

    /// Returns the fewest insertions, removals and moves that turn some earlier rows into the present ones.
    ///
    /// ```swift
    /// let changes = playlist.$songs.difference(from: shownIDs)
    /// shownIDs = shownIDs.applying(changes)!
    /// ```
    ///
    /// A move is a removal and an insertion that are associated with each other.
    ///
    /// - Complexity: O(n log n).
    public func difference(from old: some Sequence<Entry.ID>) -> CollectionDifference<Entry.ID> {
        let old: [Entry.ID] = Array(old)
        let new: [Entry.ID] = ids(of: shownRows())
        let offsets: [Entry.ID: Int] = Dictionary(zip(old, 0...)) { first, _ in first }
        let sources: [Int?] = new.map { offsets[$0] }
        let common: [Int] = sources.compactMap { $0 }
        var stays: [Bool] = Array(repeating: false, count: old.count)
        for index in ReorderPlan.longestIncreasing(common, below: old.count) { stays[common[index]] = true }
        var targets: [Int?] = Array(repeating: nil, count: old.count)
        var changes: [CollectionDifference<Entry.ID>.Change] = []
        for (offset, source) in sources.enumerated() where source.map({ !stays[$0] }) ?? true {
            if let source { targets[source] = offset }
            changes.append(.insert(offset: offset, element: new[offset], associatedWith: source))
        }
        for offset in old.indices where !stays[offset] {
            changes.append(.remove(offset: offset, element: old[offset], associatedWith: targets[offset]))
        }
        guard let difference = CollectionDifference(changes) else {
            preconditionFailure("Two rows of a list have one identity.")
        }
        return difference
    }

    private func firstIndex(named name: RowName) -> Int? {
        let order: ListOrder = order(list.session)
        let shown: ShownRows = selection.shown(in: order)
        return order.offsets(named: [name]).first(where: shown.includes).map(shown.count(before:))
    }
}
