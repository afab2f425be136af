import Foundation
import SwiftData

extension OrderedSections {
    /// Drops some of the flat rows before the row that is at `destination`, as SwiftUI's `onMove` asks.
    ///
    /// - A row joins the section of the nearest heading above the drop. If that shows no rows, it goes to the end.
    /// - Above the first heading it joins the leading rows. With no `leading` heading, it starts the first section.
    /// - A heading takes all its rows along, and splits no section: it goes after the one that it is dropped in.
    /// - A drop that leaves the shown rows as they were writes nothing.
    ///
    /// - Parameters:
    ///   - source: The offsets of the dragged rows.
    ///   - destination: The offset that they go before.
    ///   - rows: The rows that the view showed.
    /// - Complexity: Writes one record for each heading, and for each row whose heading is not dragged. It is one undo step.
    public func move(fromOffsets source: IndexSet, toOffset destination: Int, in rows: [Row]) {
        let gap: Int = min(max(0, destination), rows.count)
        headings.change { _ in
            moveItems(source, to: gap, in: rows)
            let offsets: [Int] = rows.indices.filter { rows[$0].heading != nil }
            headings.drop(
                offsets.filter(source.contains), at: gap, among: offsets, id: { rows[$0].heading?.id })
        }
    }

    private func moveItems(_ source: IndexSet, to gap: Int, in rows: [Row]) {
        var dragged: [Int] = []
        var isCarried: Bool = false
        for (offset, row) in rows.enumerated() {
            if row.heading != nil {
                isCarried = source.contains(offset)
            } else if source.contains(offset) && !isCarried {
                dragged.append(offset)
            }
        }
        let above: Int? = rows[..<gap].lastIndex { $0.heading != nil }
        guard let list = list(under: above.flatMap { rows[$0].heading?.id }) else {
            // The section has gone since the rows were read.
            guard above == nil else { return }
            let first: OrderedList<Item>? = rows.first?.heading.flatMap { self.list(under: $0.id) }
            guard first != nil, rows.count > 1, rows[1].item != nil else {
                return first?.move(ids: dragged.compactMap { rows[$0].item?.id }, after: nil) ?? ()
            }
            return moveItems(source, to: 1, in: rows)
        }
        let section: [Int] = ((above.map { $0 + 1 } ?? 0)..<rows.count).prefix { rows[$0].item != nil }
        list.drop(dragged, at: gap, among: section) { rows[$0].item?.id }
    }
}

extension OrderedSections.Row {
    fileprivate var heading: OrderedList<Heading>.Entry? {
        if case .heading(let entry) = self { entry } else { nil }
    }

    var item: OrderedList<Item>.Entry? {
        if case .item(let entry) = self { entry } else { nil }
    }
}

extension OrderedList {
    /// Moves flat rows into this list, beside a row that it showed and still has.
    ///
    /// - Parameters:
    ///   - dragged: The offsets of the dragged rows among the flat ones.
    ///   - gap: The offset that they go before.
    ///   - shown: The offsets of this list's rows.
    ///   - id: Gives the identity at an offset.
    fileprivate func drop(_ dragged: [Int], at gap: Int, among shown: [Int], id: (Int) -> Entry.ID?) {
        let isDragged = Set(dragged)
        let above: [Int] = shown.filter { $0 < gap && !isDragged.contains($0) }
        let below: [Int] = shown.filter { $0 >= gap && !isDragged.contains($0) }
        guard above + dragged + below != shown else { return }
        let ids: [Entry.ID] = dragged.compactMap(id)
        func nearest(_ offsets: [Int]) -> Entry.ID? {
            offsets.first { id($0).flatMap(firstIndex(of:)) != nil }.flatMap(id)
        }
        if let next = nearest(below) {
            move(ids: ids, before: next)
        } else if let previous = nearest(above.reversed()) {
            move(ids: ids, after: previous)
        } else {
            move(ids: ids, before: nil)
        }
    }
}
