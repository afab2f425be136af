import Foundation

/// Which of a list's rows a handle shows.
struct Selection {
    typealias Filter = (AnyObject) -> Bool

    /// Adjacent matching rows.
    struct Page {
        /// The row that the page starts beyond, as it was when the page was made. `nil` is an end of the list.
        let edge: Row?
        let isForward: Bool
        let limit: Int
        /// The filter that was in force when the page was made. Its limit counts only the rows that match.
        let filter: Filter?
        let ends = PageEnds()

        /// The ascending offsets of its rows.
        func offsets(in order: ListOrder) -> [Int] {
            var offsets: [Int] = []
            var next: Int = isForward ? start(in: order) : start(in: order) - 1
            while offsets.count < limit && order.rows.indices.contains(next) {
                if filter?(order.rows[next].item) ?? true { offsets.append(next) }
                next += isForward ? 1 : -1
            }
            return isForward ? offsets : offsets.reversed()
        }

        /// The gap at which the page starts.
        func start(in order: ListOrder) -> Int {
            guard let edge else { return isForward ? 0 : order.rows.count }
            // What a newcomer stores does not give its place.
            if edge.kind.isUnplaced || !order.newcomers.isEmpty,
                let offset = order.offset(ofHolder: edge.holder),
                edge.kind.isUnplaced || order.rows.kind(at: offset) == .newcomer
            {
                return isForward ? offset + 1 : offset
            }
            let offset: Int = order.offset(reaching: edge)
            let isAtEdge: Bool =
                offset < order.rows.count && !order.list.form.precedes(edge, order.rows[offset])
            return isForward && isAtEdge ? offset + 1 : offset
        }
    }

    var page: Page?
    var filter: Filter?

    var isEverything: Bool { page == nil && filter == nil }

    static func both(_ first: Filter?, _ second: Filter?) -> Filter? {
        guard let first, let second else { return first ?? second }
        return { first($0) && second($0) }
    }

    func shown(in order: ListOrder) -> ShownRows {
        let rows: RowTree = order.rows
        guard let page else {
            guard let filter else { return ShownRows(total: rows.count, offsets: nil, gapIfEmpty: 0) }
            let items: [AnyObject] = rows.mapAll { $0.item }
            return ShownRows(
                total: rows.count, offsets: items.indices.filter { filter(items[$0]) }, gapIfEmpty: rows.count
            )
        }
        let offsets: [Int] = page.offsets(in: order).filter { filter?(rows[$0].item) ?? true }
        return ShownRows(total: rows.count, offsets: offsets, gapIfEmpty: page.start(in: order))
    }
}

/// The rows that a page had when it was last read, each with the place that it had then.
final class PageEnds {
    private(set) var hasBeenRead: Bool = false
    private var rows: [Row] = []

    var first: Row? { rows.first }

    var last: Row? { rows.last }

    var holders: Set<ObjectIdentifier> { Set(rows.lazy.map(\.holderID)) }

    func note(_ rows: [Row]) {
        hasBeenRead = true
        self.rows = rows
    }
}

/// The offsets, among all of an order's rows, of those that are shown.
struct ShownRows: RandomAccessCollection {
    let total: Int
    /// `nil` if every row is shown.
    let offsets: [Int]?
    /// Where a new row goes when none is shown.
    let gapIfEmpty: Int

    var startIndex: Int { 0 }

    var endIndex: Int { offsets?.count ?? total }

    subscript(index: Int) -> Int { offsets?[index] ?? index }

    /// How many shown rows come before an offset.
    func count(before offset: Int) -> Int {
        offsets == nil ? offset : indices.partitionPoint { self[$0] >= offset }
    }

    func includes(_ offset: Int) -> Bool {
        let index: Int = count(before: offset)
        return index < count && self[index] == offset
    }

    /// The offsets of those of the shown indices that are in range.
    func offsets(at indices: IndexSet) -> [Int] {
        var offsets: [Int] = []
        for range in indices.rangeView {
            for index in range.clamped(to: self.indices) { offsets.append(self[index]) }
        }
        return offsets
    }

    /// The offset that is just before a shown index, or else just after the last shown row.
    func gap(before index: Int, ignoring ignored: Set<Int> = []) -> Int {
        guard ignored.isEmpty else {
            return ShownRows(total: total, offsets: filter { !ignored.contains($0) }, gapIfEmpty: gapIfEmpty)
                .gap(before: index)
        }
        guard let last else { return gapIfEmpty }
        return index < count ? self[Swift.max(0, index)] : last + 1
    }
}
