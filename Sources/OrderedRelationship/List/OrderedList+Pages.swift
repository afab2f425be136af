import SwiftData

// With `indexed: true`, a page of a list that is not loaded fetches only its own rows.
extension OrderedList {
    /// Returns the rows that follow an item, or the first rows, as a list whose offsets count from their start.
    ///
    /// ```swift
    /// let first = playlist.$songs.page(limit: 50)
    /// let next = playlist.$songs.page(after: first.last, limit: 50)
    /// ```
    ///
    /// The page starts at the place that the item has now, even if it later moves. It is empty if the item is not
    /// in the list. If the item repeats, the row that last ended a page is taken, or else its first.
    public func page(after item: Element? = nil, limit: Int) -> OrderedList {
        page(beyond: item.map(row(of:)), isForward: true, limit: limit)
    }

    /// Returns the rows that precede an item, or the last rows. See ``page(after:limit:)``.
    public func page(before item: Element?, limit: Int) -> OrderedList {
        page(beyond: item.map(row(of:)), isForward: false, limit: limit)
    }

    /// Returns the rows that follow one row of an item that repeats.
    public func page(afterEntry id: Entry.ID, limit: Int) -> OrderedList {
        page(beyond: .some(resolve(id).flatMap(row(named:))), isForward: true, limit: limit)
    }

    /// Returns the rows that precede one row of an item that repeats.
    public func page(beforeEntry id: Entry.ID, limit: Int) -> OrderedList {
        page(beyond: .some(resolve(id).flatMap(row(named:))), isForward: false, limit: limit)
    }

    /// Returns the last rows.
    public func lastPage(limit: Int) -> OrderedList {
        page(beyond: nil, isForward: false, limit: limit)
    }

    /// The edge is `.some(nil)` if one was asked for that the list lacks.
    private func page(beyond edge: Row??, isForward: Bool, limit: Int) -> OrderedList {
        var size: Int = Swift.max(0, limit)
        if case .some(nil) = edge { size = 0 }
        let filter: Selection.Filter? = Selection.both(selection.page?.filter, selection.filter)
        let page: Selection.Page = Selection.Page(
            edge: edge ?? nil, isForward: isForward, limit: size, filter: filter)
        return OrderedList(list: list, selection: Selection(page: page))
    }

    private func row(of item: Element) -> Row? {
        row(named: name(item))
    }

    private func row(named name: RowName) -> Row? {
        guard name.item.map(Self.element)?.modelContext === list.context || list.form.owned == nil else {
            return nil
        }
        let holders: [AnyObject]? =
            name.holder(in: list.form).map { [$0] }
            ?? name.item.flatMap { list.form.holders(ofItem: $0, atMost: .max) }
        let rows: [Row] = (holders ?? []).filter(list.has).map(list.form.row).filter { $0.kind != .deleted }
        return list.session?.pages.latestEdge(among: rows) ?? rows.min(by: list.form.precedes)
    }
}
