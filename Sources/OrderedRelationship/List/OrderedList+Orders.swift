import SwiftData

// The orders that a handle's calls work on.
extension OrderedList {
    /// All of the list's rows, as its models have them.
    func trueOrder(_ session: ListSession?) -> ListOrder {
        guard let session else {
            let isGone: Bool = list.form.owned != nil && list.form.isDeleted(owner: list.owner)
            return ListOrder(list, isGone ? [] : list.form.contents(of: list.owner, in: nil), in: nil)
        }
        session.willRead()
        return session.orders.order(of: list, in: session)
    }

    /// All the rows that offsets count: those, and the deleted ones that are still held.
    func wholeOrder(_ session: ListSession?) -> ListOrder {
        guard let session else { return trueOrder(nil) }
        guard !session.held.isIdle else { return session.orders.order(of: list, in: session) }
        return session.addingHeldRows(to: trueOrder(session), isWhole: true)
    }

    /// An order that has at least the shown rows.
    func order(_ session: ListSession?, isForEdit: Bool = false) -> ListOrder {
        guard let page = selection.page, let session, let source = pageSource(session),
            let order = PageLoader(list: list, source: source, session: session).order(
                for: page, isForEdit: isForEdit)
        else { return wholeOrder(session) }
        if !isForEdit { session.pages.hold(order) }
        return session.addingHeldRows(to: order, isWhole: false)
    }

    /// The way to read part of the list, unless all of it is at hand or must be read.
    func pageSource(_ session: ListSession?) -> (any RowSource)? {
        guard let session, list.form.isIndexed, session.orders.trusted(list) == nil,
            let source = list.form.pageSource(of: list.owner, in: session),
            !list.form.mayHideNewcomers(of: list.owner, in: session)
        else { return nil }
        session.willRead()
        session.pages.registerRead(of: list, in: session)
        return source
    }
}
