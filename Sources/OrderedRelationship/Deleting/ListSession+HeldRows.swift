import StoreContract
import SwiftData

// What a caller is shown of a list: its true order, and the deleted rows that are still held.
extension ListSession {
    /// An order with the rows that its list still holds. With none, that is the order itself.
    ///
    /// - Parameters:
    ///   - order: The true order.
    ///   - isWhole: Whether it was made from all of the list's rows, and not from a fetch.
    func addingHeldRows(to order: ListOrder, isWhole: Bool) -> ListOrder {
        let hasDeletedRows: Bool = isWhole && order.list.form.contentsHaveDeletedRows
        guard !hasDeletedRows || !order.unshown.isEmpty || held.mayBeStale else { return order }
        let rows: [Row] = heldRows(of: order.list, among: hasDeletedRows ? order.unshown : nil)
        guard !rows.isEmpty else { return order }
        let holders = Set<ObjectIdentifier>(rows.lazy.map(\.holderID))
        if let known = order.withHeldRows, known.holders == holders { return known.order }
        let others: [Row] = order.contents.filter { !holders.contains($0.holderID) }
        let overlay = ListOrder(order.list, others + rows, in: self, hasHeldRows: true)
        order.withHeldRows = (holders, overlay)
        return overlay
    }

    /// Whether a list may hold rows that the present caller is to be shown.
    func showsHeldRows(of list: ListReference) -> Bool {
        held.catchUp(with: context)
        guard !held.isEmpty, !list.form.isDeleted(owner: list.owner) else { return false }
        guard trackingTest.isTracking else { return true }
        // With no turn to end it, the hold ends once it has been drawn, since later offsets count what was drawn.
        if !MainQueue.isCurrent { held.release(in: list.key) }
        return false
    }

    /// The rows that a list holds, as they were before their deletion.
    ///
    /// - Parameters:
    ///   - list: The list.
    ///   - unshown: Its rows that do not show, or `nil` if they are not at hand.
    func heldRows(of list: ListReference, among unshown: [Row]?) -> [Row] {
        guard showsHeldRows(of: list) else { return [] }
        let holders: [AnyObject] =
            unshown?.map(\.holder)
            ?? held.models(heldIn: list.key).flatMap { list.form.holders(ofDeleted: $0, in: list.owner) }
        return holders.compactMap { holder in
            guard let model = holder as? any PersistentModel else { return nil }
            // Apple's store traps on reading a model that was deleted before it was loaded.
            let wasLoaded: Bool = held.isTold || !model.isDeleted || origins.hasSeen(holder, in: list.form)
            guard wasLoaded, let row = list.form.rowBeforeDeletion(of: holder),
                (row.item as? any PersistentModel)?.isDeleted == true || model.isDeleted,
                held.isHeld(row.item, in: list.key) || held.isHeld(holder, in: list.key)
            else { return nil }
            return row
        }
    }
}
