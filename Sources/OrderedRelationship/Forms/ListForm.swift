import OrderingCore
import SwiftData

/// How often one item can be in the lists of a form.
enum Repetition {
    /// In one list, once.
    case once
    /// In any number of lists, once in each.
    case oncePerList
    case any
}

/// One way to store lists. Types are erased so that the editing code need not be generic.
protocol ListForm: AnyObject {
    var repetition: Repetition { get }
    var legacyRule: LegacyRule { get }
    /// Whether it is worth fetching parts of a list, and not loading all of it.
    var isIndexed: Bool { get }
    /// The same form, if it is a property that the macro declared.
    var owned: (any OwnedForm)? { get }
    /// The same for every instance that stands for the same lists.
    var identity: ObjectIdentifier { get }
    /// Whether a row can join with no key of the list's, as it can where items are their own holders.
    var isJoinable: Bool { get }
    /// Whether ``contents(of:in:)`` has the rows whose deletion is not saved yet.
    var contentsHaveDeletedRows: Bool { get }

    func context(of owner: AnyObject) -> ModelContext?
    /// Whether an owner is deleted, whether or not that has been saved.
    func isDeleted(owner: AnyObject) -> Bool
    func memoryKey(of owner: AnyObject) -> PositionMemory.ListID

    /// The rows of an owner's list, in no order.
    func contents(of owner: AnyObject, in session: ListSession?) -> [Row]
    func row(of holder: AnyObject) -> Row
    /// A holder's row as it was before it, or its item, was deleted. `nil` if it had no item.
    func rowBeforeDeletion(of holder: AnyObject) -> Row?
    /// The holders that a deleted model of any type has in an owner's list.
    func holders(ofDeleted model: AnyObject, in owner: AnyObject) -> [AnyObject]
    /// The declared list that stores an owner's rows, if this form only shows them.
    func storedList(of owner: AnyObject, in session: ListSession) -> ListReference?
    /// A test that every holder passes which has been inserted, or given an owner, since the last save.
    func joinTest(in session: ListSession) -> (AnyObject) -> Bool
    /// Whether a list that is not loaded may have a newcomer that a fetch would not find out.
    func mayHideNewcomers(of owner: AnyObject, in session: ListSession) -> Bool
    func identifier(of holder: AnyObject) -> PersistentIdentifier
    /// The holders that an item has in any list of this form, or `nil` if there are too many.
    func holders(ofItem item: AnyObject, atMost limit: Int) -> [AnyObject]?
    /// The way to fetch parts of an owner's list, if there is one.
    func pageSource(of owner: AnyObject, in session: ListSession) -> (any RowSource)?
    /// An owner's order, if the form keeps that itself. It may lack those of some items that have no place yet.
    func keptOrder(of owner: AnyObject, adding items: [AnyObject], in session: ListSession) -> ListOrder?
    /// For a form that no macro declared: false if a holder is known not to be in an owner's list.
    func mayHave(_ holder: AnyObject, in owner: AnyObject) -> Bool
    /// Whether putting an item into an owner's list would make it its own ancestor.
    func makesCycle(_ item: AnyObject, in owner: AnyObject) -> Bool
    /// The nearest position beyond an end of the list that belongs to a row which the list was not given.
    func outsideNeighbor(of position: Position, isAbove: Bool, in session: ListSession?) -> Position?

    /// A holder for each item, to be given a position and then attached.
    func makeHolders(for items: [AnyObject], in owner: AnyObject, taking: Bool, _ session: ListSession?)
        -> [AnyObject]
    func write(_ position: Position, to holder: AnyObject)
    /// Whether ``write(_:to:)`` would change nothing.
    func stores(_ position: Position, in holder: AnyObject) -> Bool
    func attach(_ holders: [AnyObject], to owner: AnyObject, _ session: ListSession?)
    func detach(_ holders: [AnyObject], from owner: AnyObject, _ session: ListSession?)
}

extension ListForm {
    var owned: (any OwnedForm)? { nil }

    func storedList(of owner: AnyObject, in session: ListSession) -> ListReference? { nil }

    func mayHideNewcomers(of owner: AnyObject, in session: ListSession) -> Bool { false }

    func keptOrder(of owner: AnyObject, adding items: [AnyObject], in session: ListSession) -> ListOrder? {
        nil
    }

    func mayHave(_ holder: AnyObject, in owner: AnyObject) -> Bool { true }

    func outsideNeighbor(of position: Position, isAbove: Bool, in session: ListSession?) -> Position? {
        nil
    }

    /// The order of rows. It is total, so that a row can be found by a binary search.
    func precedes(_ lhs: Row, _ rhs: Row) -> Bool {
        guard lhs.order == rhs.order else { return lhs.order < rhs.order }
        guard lhs.kind != .newcomer && rhs.kind != .newcomer else { return lhs.kind != .newcomer }
        switch (lhs.position, rhs.position) {
        case (let left?, let right?) where left != right:
            return left < right
        case (nil, _?):
            return true
        case (_?, nil):
            return false
        default:
            // Stored text is the same on every device. Identifiers are steady only on this one.
            return lhs.key != rhs.key
                ? lhs.key < rhs.key : identifier(of: lhs.holder) < identifier(of: rhs.holder)
        }
    }

    /// Whether only identifiers order two rows, one of which gets another at the next save.
    func isUnsavedTie(_ lhs: Row, _ rhs: Row) -> Bool {
        lhs.key == rhs.key && !(identifier(of: lhs.holder).wasSaved && identifier(of: rhs.holder).wasSaved)
    }

    func isUnsavedAndKeyless(_ row: Row) -> Bool {
        row.isKeyless && !identifier(of: row.holder).wasSaved
    }
}

/// One list: a form, and the owner whose rows it stores.
struct ListReference {
    let form: any ListForm
    let owner: AnyObject

    var context: ModelContext? { form.context(of: owner) }

    var session: ListSession? { context.map(ListSession.of) }

    var key: ListKey { ListKey(form: form.identity, owner: form.owned.map { _ in ObjectIdentifier(owner) }) }

    func isSame(as other: ListReference) -> Bool {
        owner === other.owner && form === other.form
    }
}

/// Names a list while its owner lives. All the lists of one type of model that have no declared owner share a name.
struct ListKey: Hashable {
    let form: ObjectIdentifier
    let owner: ObjectIdentifier?
}
