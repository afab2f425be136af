import SwiftData

// With `indexed: true`, a page of a list that is not loaded fetches only its own rows.
extension OrderedList {
    /// The page that follows this one, or `nil` if no row does or this is no page.
    ///
    /// ```swift
    /// var page: OrderedList? = playlist.$songs.page(limit: 50)
    /// while let present = page {
    ///     show(present.elements)
    ///     page = present.nextPage
    /// }
    /// ```
    ///
    /// It starts where this page ended when it was last read, even if that row has since been moved or deleted.
    public var nextPage: OrderedList? { neighboringPage(isForward: true) }

    /// The page that precedes this one. See ``nextPage``.
    public var previousPage: OrderedList? { neighboringPage(isForward: false) }

    /// Returns the rows that follow an item, or the first rows, as a list whose offsets count from their start.
    ///
    /// ```swift
    /// let first = playlist.$songs.page(limit: 50)
    /// let next = playlist.$songs.page(after: first.last, limit: 50)
    /// ```
    ///
    /// The page starts at the place that the item has now, even if it later moves. If the item repeats, the row that last
    /// ended a page is taken, or else its first. If it has left the list since it ended a page, the page starts where it
    /// was. After any other item that is not in the list, the page is empty.
    public func page(after item: Element? = nil, limit: Int) -> OrderedList {
        page(beyond: item.map { edge(of: $0, isForward: true) }, isForward: true, limit: limit)
    }

    /// Returns the rows that precede an item, or the last rows. See ``page(after:limit:)``.
    public func page(before item: Element?, limit: Int) -> OrderedList {
        page(beyond: item.map { edge(of: $0, isForward: false) }, isForward: false, limit: limit)
    }

    /// Returns the rows that follow one row of an item that repeats.
    public func page(afterEntry id: Entry.ID, limit: Int) -> OrderedList {
        page(beyond: .some(edge(of: id, isForward: true)), isForward: true, limit: limit)
    }

    /// Returns the rows that precede one row of an item that repeats.
    public func page(beforeEntry id: Entry.ID, limit: Int) -> OrderedList {
        page(beyond: .some(edge(of: id, isForward: false)), isForward: false, limit: limit)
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
        let page = Selection.Page(edge: edge ?? nil, isForward: isForward, limit: size, filter: filter)
        return OrderedList(list: list, selection: Selection(page: page))
    }

    private func neighboringPage(isForward: Bool) -> OrderedList? {
        guard let page = selection.page else { return nil }
        if !page.ends.hasBeenRead { _ = shownRows() }
        // A page that was empty lay beyond an end of the list, so the way back starts at that end.
        let end: Row? = isForward ? page.ends.last : page.ends.first
        var edge: Row? = end ?? (isForward == page.isForward ? page.edge : nil)
        func beyondEdge() -> (page: OrderedList, rows: [Row]) {
            let next = Selection.Page(
                edge: edge, isForward: isForward, limit: page.limit, filter: page.filter)
            let neighbor = OrderedList(list: list, selection: Selection(page: next, filter: selection.filter))
            let order: ListOrder = neighbor.order(list.session)
            let rows: [Row] = next.offsets(in: order).map { order.rows[$0] }
            return (neighbor, isForward ? rows : rows.reversed())
        }
        var next: (page: OrderedList, rows: [Row]) = beyondEdge()
        // A row that was dropped at the page's edge lies just beyond it, and has been shown.
        let shown: Set<ObjectIdentifier> = page.ends.holders
        if let dropped = next.rows.prefix(while: { shown.contains($0.holderID) }).last {
            edge = dropped
            next = beyondEdge()
        }
        return next.rows.isEmpty ? nil : next.page
    }

    private func edge(of item: Element, isForward: Bool) -> Row? {
        let name: RowName = name(item)
        let rows: [Row] = rows(named: name)
        guard let seen = edges(isForward: isForward).first(where: { $0.item === name.item }) else {
            return rows.min(by: list.form.precedes)
        }
        let isSameRow: (Row) -> Bool = { $0.holder === seen.holder || list.form.repetition != .any }
        return rows.filter(isSameRow).min(by: list.form.precedes) ?? seen
    }

    private func edge(of id: Entry.ID, isForward: Bool) -> Row? {
        if let row = resolve(id).map(rows(named:))?.min(by: list.form.precedes) { return row }
        let seen: [Row] = edges(isForward: isForward)
        return ids(of: seen).firstIndex(of: id).map { seen[$0] }
    }

    private func edges(isForward: Bool) -> [Row] {
        list.session?.pages.edges(of: list, areLast: isForward) ?? []
    }

    private func rows(named name: RowName) -> [Row] {
        let form: any ListForm = list.form
        guard let item = name.item.map(Self.element),
            form.owned == nil ? !item.wasRemoved(from: list.context) : item.modelContext === list.context
        else { return [] }
        let holders: [AnyObject]? =
            name.holder(in: form).map { [$0] } ?? form.holders(ofItem: item, atMost: .max)
        return (holders ?? []).filter(list.has).map(form.row).filter { $0.kind != .deleted }
            .map { form.isUnsavedAndKeyless($0) ? $0.asNewcomer : $0 }
    }
}
