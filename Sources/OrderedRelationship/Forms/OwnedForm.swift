import Foundation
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

    func identifier(ofOwner owner: AnyObject) -> PersistentIdentifier
    func owner(of holder: AnyObject) -> AnyObject?
    /// A holder's item, deleted or not.
    func item(of holder: AnyObject) -> (any PersistentModel)?
    /// An owner's holders, deleted ones too.
    func holders(of owner: AnyObject) -> [AnyObject]
    /// Makes sure that deleting a holder's owner, or its entry, does not reach its item.
    func cutCascade(through holder: AnyObject, _ session: ListSession)
    /// Takes that back.
    func mendCascade(
        through holder: AnyObject, to item: AnyObject, of owner: AnyObject, _ session: ListSession)
    /// The item, or the entry, that has an identifier.
    func model(for identifier: PersistentIdentifier, in session: ListSession) -> AnyObject?
    /// Reads a holder's row again, and returns whether it has one.
    func refresh(_ holder: AnyObject, in session: ListSession) -> Bool
    /// Inserts an owner that is in no context.
    func insert(_ owner: AnyObject, into context: ModelContext)
    /// The holders that are in no list or have no item, or some more.
    func strayCandidates(in session: ListSession) throws -> [AnyObject]
}

extension OwnedForm {
    var owned: (any OwnedForm)? { self }

    var path: String { "\(ownerType).\(name)" }

    func memoryKey(of owner: AnyObject) -> PositionMemory.ListID {
        .init(form: ObjectIdentifier(self), owner: identifier(ofOwner: owner))
    }
}

/// The forms of the properties that the process has met. A property joins when its first owner is made.
final class FormRegistry: @unchecked Sendable {
    static let shared: FormRegistry = FormRegistry()

    private let lock: NSLock = NSLock()
    private var byItem: [ObjectIdentifier: [any OwnedForm]] = [:]
    private var byOwner: [ObjectIdentifier: [any OwnedForm]] = [:]

    private init() {
        _ContextObserver.start()
    }

    func add(_ form: any OwnedForm) {
        lock.withLock {
            byItem[ObjectIdentifier(form.itemType), default: []].append(form)
            byOwner[ObjectIdentifier(form.ownerType), default: []].append(form)
        }
    }

    func forms(ofItem item: AnyObject) -> [any OwnedForm] {
        lock.withLock { byItem[ObjectIdentifier(type(of: item))] ?? [] }
    }

    func forms(ofOwner owner: AnyObject) -> [any OwnedForm] {
        lock.withLock { byOwner[ObjectIdentifier(type(of: owner))] ?? [] }
    }
}
