import OrderingCore
import SwiftData

/// The lists of an outline: one for each node, and one for the top level.
final class OutlineForm<Item: PersistentModel>: KeyColumnForm {
    private let structure: OutlineStructure<Item>

    init(_ structure: OutlineStructure<Item>) {
        self.structure = structure
    }

    var column: _KeyColumn<Item> { structure.column }

    var isIndexed: Bool { false }

    func context(of owner: AnyObject) -> ModelContext? { node(owner)?.modelContext ?? structure.context }

    func isDeleted(owner: AnyObject) -> Bool {
        node(owner).map { $0.isDeleted || $0.wasRemoved(from: structure.context) } ?? false
    }

    func memoryKey(of owner: AnyObject) -> PositionMemory.ListID {
        .init(form: ObjectIdentifier(Item.self), owner: node(owner)?.persistentModelID)
    }

    func contents(of owner: AnyObject, in session: ListSession?) -> [Row] {
        structure.children(of: owner).map(column.row)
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
        structure.move(holders.map(item), under: node(owner))
    }

    /// A node that has no parent is a root.
    func detach(_ holders: [AnyObject], from owner: AnyObject, _ session: ListSession?) {
        structure.move(holders.map(item), under: nil)
    }

    private func node(_ owner: AnyObject) -> Item? {
        owner === structure ? nil : item(owner)
    }
}
