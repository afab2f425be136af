import OrderingCore
import SwiftData

/// The lists of an outline: one for each node, and one for the top level.
final class OutlineForm<Item: PersistentModel>: KeyColumnForm {
    private let structure: OutlineStructure<Item>
    private let orders: OutlineOrders<Item>?
    /// A list of an outline that reads a context keeps that alive.
    private let keptContext: ModelContext?

    init(_ structure: OutlineStructure<Item>, orders: OutlineOrders<Item>?, keeping context: ModelContext?) {
        self.structure = structure
        self.orders = orders
        keptContext = context
    }

    var column: _KeyColumn<Item> { structure.levels.column }

    var isIndexed: Bool { false }

    /// An outline's keys are those of the type's lists with no owner.
    var identity: ObjectIdentifier { ObjectIdentifier(OwnerlessForm<Item>.self) }

    var contentsHaveDeletedRows: Bool { false }

    func holders(ofDeleted model: AnyObject, in owner: AnyObject) -> [AnyObject] {
        (model as? Item).map { structure.wasShown($0, under: node(owner)) } == true ? [model] : []
    }

    func storedList(of owner: AnyObject, in session: ListSession) -> ListReference? {
        guard let node = node(owner) else { return nil }
        return session.graph.lists.forms(ofOwner: node).lazy.compactMap { $0 as? DirectForm<Item, Item> }
            .first { $0.column.key == column.key && $0.ownerKeyPath(in: session) == structure.levels.parent }
            .map { ListReference(form: $0, owner: node) }
    }

    func joinTest(in session: ListSession) -> (AnyObject) -> Bool {
        { !self.identifier(of: $0).wasSaved }
    }

    func context(of owner: AnyObject) -> ModelContext? { node(owner)?.modelContext ?? structure.context }

    func isDeleted(owner: AnyObject) -> Bool {
        node(owner).map { $0.isDeleted || $0.wasRemoved(from: structure.context) } ?? false
    }

    func memoryKey(of owner: AnyObject) -> PositionMemory.ListID {
        .init(form: ObjectIdentifier(Item.self), owner: node(owner)?.persistentModelID)
    }

    func contents(of owner: AnyObject, in session: ListSession?) -> [Row] {
        structure.read { $0.children(of: node(owner)) }
        return column.rows(children(of: node(owner)))
    }

    func keptOrder(of owner: AnyObject, adding items: [AnyObject], in session: ListSession) -> ListOrder? {
        orders?.order(under: node(owner), adding: items, in: session)
    }

    func mayHave(_ holder: AnyObject, in owner: AnyObject) -> Bool {
        structure.read { _ in [item(holder)] }
        return structure.levels.shownParent(of: item(holder)) === node(owner)
    }

    /// A node's children, or the top level's, in no order. Those of a deleted node are gone, or at the top level.
    func children(of owner: Item?) -> [Item] {
        if let owner, !structure.levels.contains(owner), isDeleted(owner: owner) { return [] }
        return structure.levels.children(of: owner)
    }

    /// Puts a node's children in the order that their list has, without making one.
    func sortedChildren(of node: Item?, _ session: ListSession?) -> [Item] {
        let children: [Item] = children(of: node)
        guard children.count > 1 else { return children }
        let owner: AnyObject = node ?? structure.levels
        let rows: [Row] = children.map(column.storedRow)
        let joined: [Int] =
            session.map { $0.newcomers.offsets(in: rows, of: ListReference(form: self, owner: owner), $0) }
            ?? rows.indices.filter { isUnsavedAndKeyless(rows[$0]) }
        let isNewcomer = Set<Int>(joined)
        let placed: [Int] = rows.indices.filter { !isNewcomer.contains($0) }.sorted {
            precedes(rows[$0], rows[$1])
        }
        return (placed + joined).map { children[$0] }
    }

    func pageSource(of owner: AnyObject, in session: ListSession) -> (any RowSource)? { nil }

    func makesCycle(_ item: AnyObject, in owner: AnyObject) -> Bool {
        guard let node = node(owner) else { return false }
        // A node that is in no context cannot be above one that is.
        guard self.item(item).modelContext != nil || node.modelContext == nil else { return false }
        return structure.isAnyAbove(node, of: [ObjectIdentifier(item)])
    }

    func write(_ position: Position, to holder: AnyObject) {
        structure.breakCycle(through: item(holder))
        column.write(position, to: item(holder))
    }

    func attach(_ holders: [AnyObject], to owner: AnyObject, _ session: ListSession?) {
        let branch: Item? = structure.levels.commonParent.flatMap { isDeleted(owner: $0) ? nil : $0 }
        structure.move(holders.map(item), under: node(owner) ?? branch)
    }

    /// A node that has no parent is a root.
    func detach(_ holders: [AnyObject], from owner: AnyObject, _ session: ListSession?) {
        structure.move(holders.map(item), under: nil)
    }

    private func node(_ owner: AnyObject) -> Item? {
        owner === structure.levels ? nil : item(owner)
    }
}
