import SwiftData

/// The type of an ordered relationship: an array of models, optional or not.
public protocol _Children<_Child> {
    associatedtype _Child: PersistentModel
    var _children: [_Child] { get set }
}

extension Array: _Children where Element: PersistentModel {
    public var _children: [Element] {
        get { self }
        set { self = newValue }
    }
}

extension Optional: _Children where Wrapped: _Children & ExpressibleByArrayLiteral {
    public var _children: [Wrapped._Child] {
        get { self?._children ?? [] }
        set {
            var wrapped: Wrapped = []
            wrapped._children = newValue
            self = wrapped
        }
    }
}

/// The unordered relationship behind the lists of one property.
public struct _OwnedRows<Owner: PersistentModel, Holder: PersistentModel> {
    /// A holder's relationship to its owner.
    struct ToOne {
        let get: (Holder) -> Owner?
        let set: (Holder, Owner?) -> Void
        /// Takes a holder from an owner.
        let clear: (Holder, AnyObject) -> Void
    }

    /// Apple's store is reported to take time in proportion to the array for each to-one that is set.
    private static var leastBatch: Int { 8 }

    let name: String
    let keyPath: AnyKeyPath
    let ownerID: KeyPath<Owner, PersistentIdentifier>
    let holderID: KeyPath<Holder, PersistentIdentifier>
    let isIndexed: Bool
    private let get: (Owner) -> [Holder]
    private let set: (Owner, [Holder]) -> Void

    public init(
        _ keyPath: ReferenceWritableKeyPath<Owner, some _Children<Holder>>, named name: String,
        ownerID: KeyPath<Owner, PersistentIdentifier>, holderID: KeyPath<Holder, PersistentIdentifier>,
        indexed: Bool
    ) {
        self.name = name
        self.keyPath = keyPath
        self.ownerID = ownerID
        self.holderID = holderID
        self.isIndexed = indexed
        self.get = { $0[keyPath: keyPath]._children }
        self.set = { $0[keyPath: keyPath]._children = $1 }
    }

    func model(_ owner: AnyObject) -> Owner {
        unsafeDowncast(owner, to: Owner.self)
    }

    func holder(_ holder: AnyObject) -> Holder {
        unsafeDowncast(holder, to: Holder.self)
    }

    func holders(of owner: AnyObject) -> [Holder] {
        self.get(model(owner))
    }

    func isDeleted(owner: AnyObject) -> Bool {
        model(owner).isDeleted || model(owner).wasRemoved
    }

    /// Relates holders to an owner, and takes them from their old ones.
    func attach(
        _ objects: [AnyObject], to owner: AnyObject, in form: any ListForm, _ session: ListSession?,
        toOne: ToOne?
    ) {
        guard let toOne, !needsArrays(session) else {
            let new: [Holder] = objects.map(holder)
            // With no context nothing is announced, and iOS 17 traps on reading a new model's to-one.
            let leaving: [(owner: Owner, holder: Holder)] = (session == nil ? [] : new).compactMap { holder in
                toOne?.get(holder).flatMap { $0 === owner || isDeleted(owner: $0) ? nil : ($0, holder) }
            }
            for group in Dictionary(grouping: leaving, by: { ObjectIdentifier($0.owner) }).values {
                editArray(of: group[0].owner, in: form, session, removing: group.map(\.holder))
            }
            editArray(of: owner, in: form, session, removing: new, adding: new)
            if new.count < Self.leastBatch { for holder in new { toOne?.set(holder, model(owner)) } }
            return
        }
        for object in objects { toOne.set(holder(object), model(owner)) }
    }

    func detach(
        _ old: [AnyObject], from owner: AnyObject, in form: any ListForm, _ session: ListSession?,
        toOne: ToOne?
    ) {
        guard session != nil else { return editArray(of: owner, in: form, nil, removing: old.map(holder)) }
        if let toOne, !needsArrays(session) {
            for object in old { toOne.clear(holder(object), owner) }
            return
        }
        let members: [AnyObject] =
            toOne.map { toOne in old.filter { toOne.get(holder($0)) === owner } } ?? old
        editArray(of: owner, in: form, session, removing: old.map(holder))
        guard members.count < Self.leastBatch else { return }
        for object in members { toOne?.set(holder(object), nil) }
    }

    /// Apple's setters announce only their own property, and each to-one is slow to set. So an edit goes through the
    /// owners' arrays, unless the list is indexed: its array may not be loaded, and should stay so.
    private func needsArrays(_ session: ListSession?) -> Bool {
        session.map { !$0.traits.announcesEveryChange && !isIndexed } ?? true
    }

    private func editArray(
        of owner: AnyObject, in form: any ListForm, _ session: ListSession?, removing old: [Holder],
        adding new: [Holder] = []
    ) {
        guard !old.isEmpty || !new.isEmpty else { return }
        let leaving = Set<ObjectIdentifier>(old.map(ObjectIdentifier.init))
        // Assigning what a rollback or a saved deletion has left behind in Apple's array would insert it again.
        let staying: [Holder] = holders(of: owner).filter {
            !leaving.contains(ObjectIdentifier($0)) && (session == nil || $0.modelContext != nil)
        }
        guard let session else { return set(model(owner), staying + new) }
        session.newcomers.arrayObservers.ignoring(ListReference(form: form, owner: owner)) {
            set(model(owner), staying + new)
        }
    }
}
