import StoreContract
import SwiftData

/// The form of a property that the macro declared. There is one instance for each such property.
protocol OwnedForm: ListForm, Sendable {
    var ownerType: any PersistentModel.Type { get }
    var itemType: any PersistentModel.Type { get }
    /// The name of the owner's unordered relationship.
    var name: String { get }
    /// Whether deleting a holder deletes its item.
    var holderTakesItem: Bool { get }
    /// Whether ``owner(of:)`` works. In the direct form it needs an inverse, and a context to find that in.
    var knowsOwners: Bool { get }
    /// The properties that the order depends on: the owner's, the holder's, and the item's if that is another model.
    var watchedSubjects: [OrderWatch.Subject] { get }
    /// What a store that syncs should know of the property.
    var rules: RelationshipRules { get }
    /// The tree that the lists make, if they are direct lists of their owners' own type.
    var treeShape: TreeShape? { get }

    func identifier(ofOwner owner: AnyObject) -> PersistentIdentifier
    func owner(of holder: AnyObject) -> AnyObject?
    /// A holder's item, deleted or not.
    func item(of holder: AnyObject) -> (any PersistentModel)?
    /// An owner's holders, deleted ones too.
    func holders(of owner: AnyObject) -> [AnyObject]
    /// Whether a kept order with no watch has just its owner's holders, and each still has its row. It makes no array of rows.
    func agrees(with order: ListOrder) -> Bool
    /// Makes sure that deleting a holder's owner, or its entry, does not reach its item.
    func cutCascade(through holder: AnyObject, _ session: ListSession)
    /// Takes that back.
    func mendCascade(
        through holder: AnyObject, to item: AnyObject, of owner: AnyObject, _ session: ListSession)
    /// The item, or the entry, that has an identifier.
    func model(for identifier: PersistentIdentifier, in session: ListSession) -> AnyObject?
    /// Reads a holder's row again, and returns whether it has one.
    func refresh(_ holder: AnyObject, in session: ListSession) -> Bool
    /// The same for an item.
    func refresh(item: AnyObject, in session: ListSession) -> Bool
    /// The same for an owner.
    func refresh(owner: AnyObject, in session: ListSession) -> Bool
    /// How many of some children, from the first, a direct list has just added and still has.
    func countOfOwnAdditions(among children: [AnyObject], in session: ListSession) -> Int
    /// Tells a session that, in a tree of direct lists, the models with no parent are a list too.
    func noteRoots(in session: ListSession)
    /// The children that have joined a direct list, in that order, if the store can tell without loading it.
    func joinersOfUnloadedList(of owner: AnyObject, in session: ListSession) -> [AnyObject]?
    /// What the store has for some children of a direct list, whatever the context has changed.
    func storedPlaces(of holders: [AnyObject], _ session: ListSession) -> [PersistentIdentifier: StoredPlace]
    /// Inserts an owner that is in no context.
    func insert(_ owner: AnyObject, into context: ModelContext)
    /// The holders that are in no list or have no item, or some more.
    func strayCandidates(in session: ListSession) throws -> [AnyObject]
}

extension OwnedForm {
    var owned: (any OwnedForm)? { self }

    var identity: ObjectIdentifier { ObjectIdentifier(self) }

    var contentsHaveDeletedRows: Bool { true }

    /// Whether one model can be both an owner and an item.
    var nests: Bool { ownerType.includes(itemType) || itemType.includes(ownerType) }

    var path: String { "\(ownerType).\(name)" }

    func holders(ofDeleted model: AnyObject, in owner: AnyObject) -> [AnyObject] {
        guard itemType.includes(type(of: model)) else { return [] }
        return (holders(ofItem: model, atMost: .max) ?? []).filter { self.owner(of: $0) === owner }
    }

    func memoryKey(of owner: AnyObject) -> PositionMemory.ListID {
        .init(form: ObjectIdentifier(self), owner: identifier(ofOwner: owner))
    }
}
