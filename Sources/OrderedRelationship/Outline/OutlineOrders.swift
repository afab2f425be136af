import SwiftData

/// The orders of an outline's long levels, which are kept while its structure hears of every change.
///
/// An edit through a level's list updates that order itself. So a node that has changed is only compared with its row, the
/// next time that the order is used.
final class OutlineOrders<Node: PersistentModel> {
    private final class Level {
        let order: ListOrder
        var changed: [Node]

        init(_ order: ListOrder, changed: [Node]) {
            self.order = order
            self.changed = changed
        }
    }

    let structure: OutlineStructure<Node>
    /// The form that the orders have. It leads neither back here nor to a context.
    private let form: OutlineForm<Node>
    private var levels: [ObjectIdentifier: Level] = [:]

    init(_ structure: OutlineStructure<Node>) {
        self.structure = structure
        form = OutlineForm(structure, orders: nil, keeping: nil)
        structure.levels.didChange = { [weak self] in self?.note($0) }
    }

    /// A level's order, less those of some nodes that have no key yet. `nil` if it is not worth keeping, or cannot be kept.
    func order(under owner: Node?, adding items: [AnyObject], in session: ListSession) -> ListOrder? {
        guard structure.isFollowed else { return nil }
        structure.read()
        let key: ObjectIdentifier = structure.levels.key(owner)
        let new: [Node] = items.map(form.item).filter { form.row(of: $0).isKeyless }
        let isNew = Set<ObjectIdentifier>(new.map(ObjectIdentifier.init))
        if let level = levels[key] {
            guard !level.order.isInUse else { return nil }
            if catchUp(level, under: owner, skipping: isNew) { return level.order }
            levels[key] = nil
        }
        let children: [Node] = form.children(of: owner)
        guard children.count >= KeptOrders.leastCount else { return nil }
        let order = ListOrder(
            ListReference(form: form, owner: owner ?? structure.levels),
            form.column.rows(children.filter { !isNew.contains(ObjectIdentifier($0)) }), in: session)
        guard !order.isProvisional else { return order }
        order.keep(watch: nil)
        levels[key] = Level(order, changed: new)
        return order
    }

    /// Takes out the rows that have left, and returns whether the order is then right.
    private func catchUp(_ level: Level, under owner: Node?, skipping isNew: Set<ObjectIdentifier>) -> Bool {
        let order: ListOrder = level.order
        for node in exchange(&level.changed, with: []) {
            let isHere: Bool =
                structure.levels.contains(node) && structure.levels.shownParent(of: node) === owner
            switch (order.knownRow(of: node), isHere) {
            case (let row?, true):
                guard row.isUnchanged(in: form.row(of: node)) else { return false }
            case (let row?, false):
                guard case let offset = order.offset(reaching: row), offset < order.rows.count,
                    order.rows[offset].holder === node
                else { return false }
                order.replace([offset])
                order.withHeldRows = nil
            case (nil, true):
                guard isNew.contains(ObjectIdentifier(node)) else { return false }
                level.changed.append(node)
            case (nil, false):
                break
            }
        }
        return true
    }

    private func note(_ change: (node: Node, owner: ObjectIdentifier)?) {
        guard !levels.isEmpty else { return }
        guard let change else { return levels = [:] }
        guard let level = levels[change.owner] else { return }
        level.changed.append(change.node)
        if level.changed.count > 4 * level.order.rows.count { levels[change.owner] = nil }
    }
}
