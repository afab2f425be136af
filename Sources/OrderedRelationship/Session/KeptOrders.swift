/// The orders of the lists that a context used last.
///
/// An order is used again only when it is known to be right. A store that can watch models says whether any has
/// changed, in O(1). With any other, the models are read and compared with the order, which spares only the sort.
final class KeptOrders {
    /// A shorter list is sorted each time.
    static var leastCount: Int { 16 }
    private static var capacity: Int { 16 }
    /// Dropping a watched order makes its views read again. If that dropped another's, they would never rest.
    private static var protection: Duration { .seconds(5) }

    /// The one used last comes last.
    private var orders: [ListOrder] = []

    func hasAny(besides order: ListOrder) -> Bool {
        orders.count > 1 || (orders.count == 1 && orders[0] !== order)
    }

    /// A list's order if it is known to be right without reading any model.
    func trusted(_ list: ListReference) -> ListOrder? {
        guard let order = usable(list), let watch = order.watch, !watch.hasChanged, order.isKept else {
            return nil
        }
        touch(order)
        return order
    }

    /// A list's order as it is now.
    func order(of list: ListReference, in session: ListSession) -> ListOrder {
        if let order = trusted(list) ?? list.form.keptOrder(of: list.owner, adding: [], in: session) {
            return order
        }
        guard let services = session.services, let form = list.form.owned,
            form.identifier(ofOwner: list.owner).wasSaved
        else { return read(list, in: session) }
        var order: ListOrder?
        services.atOneMoment(inStoreOf: list.owner) { order = read(list, in: session) }
        return order ?? read(list, in: session)
    }

    private func read(_ list: ListReference, in session: ListSession) -> ListOrder {
        guard session.canRead(ownerOf: list) else { return ListOrder(list, [], in: session) }
        defer { if !session.expectsWillSave { session.newcomers.arrayObservers.watch(list) } }
        if let old = usable(list), old.watch == nil, list.form.owned?.agrees(with: old) == true {
            touch(old)
            return old
        }
        let contents: [Row] = list.form.contents(of: list.owner, in: session)
        if let old = usable(list), old.agrees(with: contents) {
            old.watch?.start(list.owner, [])
            touch(old)
            return old
        }
        let isLong: Bool = contents.count >= Self.leastCount
        let order = ListOrder(list, consume contents, in: session)
        guard let form = list.form.owned else { return order }
        // A list that is kept stays so, so that its watch goes on.
        let old: ListOrder? = index(of: list).map { orders.remove(at: $0) }
        guard old != nil || (isLong && makeRoom()) else { return order }
        order.keep(watch: old?.stopKeeping() ?? session.services.flatMap { OrderWatch(form, services: $0) })
        orders.append(order)
        assert(orders.count <= Self.capacity)
        return order
    }

    private func usable(_ list: ListReference) -> ListOrder? {
        index(of: list).map { orders[$0] }.flatMap { $0.isInUse || $0.isProvisional ? nil : $0 }
    }

    private func index(of list: ListReference) -> Int? {
        orders.lastIndex { $0.list.isSame(as: list) }
    }

    private func touch(_ order: ListOrder) {
        if order.watch?.isObserved == true { order.lastRead = .now }
        guard orders.last !== order, let index = orders.lastIndex(where: { $0 === order }) else { return }
        orders.append(orders.remove(at: index))
    }

    private func makeRoom() -> Bool {
        guard orders.count >= Self.capacity else { return true }
        guard orders[0].lastRead.map({ $0 + Self.protection < .now }) ?? true else { return false }
        let oldest: ListOrder = orders.removeFirst()
        oldest.stopKeeping()
        return true
    }
}
