/// Makes an order of just the rows that one page needs.
///
/// That is the page itself and at least one row beyond it, unless the list ends there. An edit also gets the row
/// before the page. Every gap that the page shows then has its true bounds, so an edit cannot tell this order from
/// the whole list's.
struct PageLoader {
    let list: ListReference
    let source: any RowSource
    let session: ListSession

    /// Returns `nil` if the whole list must be loaded.
    func order(for page: Selection.Page, isForEdit: Bool) -> ListOrder? {
        guard page.edge.map(source.canPlace) ?? true, source.isOrdered,
            var rows = rows(beyond: page.edge, isForward: page.isForward, moreThan: page.limit, page.filter)
        else { return nil }
        if isForEdit, let edge = page.edge {
            guard let behind = self.rows(beyond: edge, isForward: !page.isForward, moreThan: 0, nil) else {
                return nil
            }
            var seen: Set<ObjectIdentifier> = []
            rows = (rows + behind).filter { seen.insert($0.holderID).inserted }
        }
        let order = ListOrder(list, rows, in: session)
        // Making room between tied rows may move one of the outermost, whose other bound is not known.
        let hasTies: Bool =
            isForEdit
            && zip(order.rows, order.rows.dropFirst()).contains {
                $0.order == $1.order && $0.position == $1.position
            }
        return hasTies ? nil : order
    }

    /// Fetches twice as many each time, until enough of them match.
    private func rows(beyond edge: Row?, isForward: Bool, moreThan wanted: Int, _ filter: Selection.Filter?)
        -> [Row]?
    {
        func counts(_ row: Row) -> Bool {
            guard row.isVisible, filter?(row.item) ?? true else { return false }
            return edge.map { isForward ? list.form.precedes($0, row) : list.form.precedes(row, $0) } ?? true
        }
        // Besides the page: the edge, the row beyond, and one that shows that no other has that row's key.
        var limit: Int = min(wanted, Int(Int32.max) / 2) + 3
        while var rows = source.rows(from: edge, isForward: isForward, limit: limit) {
            guard rows.allSatisfy(source.canPlace) else { return nil }
            guard rows.count == limit, let last = rows.last else { return rows }
            rows.removeAll { source.haveEqualKeys($0, last) }
            if rows.count(where: counts) > wanted { return rows }
            limit *= 2
        }
        return nil
    }
}
