import StoreContract
import SwiftData

/// The direct form: children that belong to an owner, and store their own positions.
final class DirectForm<Owner: PersistentModel, Item: PersistentModel>: OwnedForm, KeyColumnForm,
    @unchecked Sendable
{
    private typealias ToOne = ReferenceWritableKeyPath<Item, Owner?>

    /// The child's relationship to its owner. The macro cannot see it, so it comes from a schema.
    private final class Inverse {
        let exists: Bool
        let toOne: AnyKeyPath?
        /// Without this, the owner's array is edited.
        let optionalToOne: ToOne?
        let accessors: _OwnedRows<Owner, Item>.ToOne?

        init(_ relationship: Schema.Relationship?) {
            exists = relationship != nil
            toOne = relationship?.isToOneRelationship == true ? relationship?.keypath : nil
            optionalToOne = toOne as? ToOne
            accessors = optionalToOne.map { path in
                .init(
                    get: { $0[keyPath: path] }, set: { $0[keyPath: path] = $1 },
                    clear: { if $0[keyPath: path] === $1 { $0[keyPath: path] = nil } })
            }
        }
    }

    let column: _KeyColumn<Item>
    let children: _OwnedRows<Owner, Item>
    private let knownInverse = Locked<Inverse?>(nil)

    init(_ children: _OwnedRows<Owner, Item>, _ column: _KeyColumn<Item>) {
        self.children = children
        self.column = column
    }

    var owned: (any OwnedForm)? { self }

    var ownerType: any PersistentModel.Type { Owner.self }

    var itemType: any PersistentModel.Type { Item.self }

    var name: String { children.name }

    var isIndexed: Bool { children.isIndexed }

    var knowsOwners: Bool { inverse(in: nil)?.toOne != nil }

    var holderTakesItem: Bool { true }

    var watchedSubjects: [OrderWatch.Subject] {
        [(Owner.self, [children.keyPath]), (Item.self, column.keyPaths)]
    }

    var rules: RelationshipRules { RelationshipRules(tiedAttributes: [column.key], holder: children.keyPath) }

    func context(of owner: AnyObject) -> ModelContext? { children.model(owner).modelContext }

    func isDeleted(owner: AnyObject) -> Bool { children.isDeleted(owner: owner) }

    func insert(_ owner: AnyObject, into context: ModelContext) { context.insert(children.model(owner)) }

    func identifier(ofOwner owner: AnyObject) -> PersistentIdentifier {
        children.model(owner).persistentModelID
    }

    func owner(of holder: AnyObject) -> AnyObject? {
        let child: Item = item(holder)
        let inverse: Inverse? = inverse(in: child.modelContext)
        if let path = inverse?.optionalToOne { return child[keyPath: path] }
        return inverse?.toOne.flatMap { child[keyPath: $0] as? Owner }
    }

    /// The owner of any model that a walk up a tree meets, which may not be of the items' class.
    func parent(of node: AnyObject) -> AnyObject? {
        node is Item ? owner(of: node) : nil
    }

    func item(of holder: AnyObject) -> (any PersistentModel)? { item(holder) }

    func holders(of owner: AnyObject) -> [AnyObject] { children.holders(of: owner).map { $0 } }

    func contents(of owner: AnyObject, in session: ListSession?) -> [Row] {
        guard let session else { return column.rows(children.holders(of: owner)) }
        return session.readHolders(
            of: ListReference(form: self, owner: owner), array: { children.holders(of: owner) },
            fetch: { source(of: owner, in: session)?.prefetch() }, column.rows)
    }

    func agrees(with order: ListOrder) -> Bool {
        order.agrees(with: children.holders(of: order.list.owner), row: column.row)
    }

    func pageSource(of owner: AnyObject, in session: ListSession) -> (any RowSource)? {
        identifier(ofOwner: owner).wasSaved
            ? source(of: owner, in: session) : nil
    }

    /// It climbs from the owner if it knows the inverse, and otherwise descends from the item.
    func makesCycle(_ item: AnyObject, in owner: AnyObject) -> Bool {
        guard item is Owner else { return false }
        let climbs: Bool = inverse(in: context(of: owner))?.toOne != nil
        guard item === owner || !children.holders(of: item).isEmpty else { return false }
        let goal: AnyObject = climbs ? item : owner
        var seen: Set<ObjectIdentifier> = []
        var waiting: [AnyObject] = [climbs ? owner : item]
        while let node = waiting.popLast() {
            if node === goal { return true }
            guard seen.insert(ObjectIdentifier(node)).inserted else { continue }
            if climbs {
                if let above = parent(of: node) { waiting.append(above) }
            } else if node is Owner {
                waiting += holders(of: node)
            }
        }
        return false
    }

    func refresh(_ holder: AnyObject, in session: ListSession) -> Bool {
        session.refresh(children.holder(holder), by: children.holderID)
    }

    func refresh(item: AnyObject, in session: ListSession) -> Bool { refresh(item, in: session) }

    func refresh(owner: AnyObject, in session: ListSession) -> Bool {
        session.refresh(children.model(owner), by: children.ownerID)
    }

    func model(for identifier: PersistentIdentifier, in session: ListSession) -> AnyObject? {
        session.model(for: identifier, by: children.holderID)
    }

    /// A model that lists its own type has none: a child with no parent is a root.
    func strayCandidates(in session: ListSession) throws -> [AnyObject] {
        guard !nests, let toOne = toOne(in: session) else { return [] }
        return try session.context.fetch(FetchDescriptor(predicate: Condition.isNil(toOne).predicate))
    }

    /// With no inverse, nothing else takes a child from its old owner, and only a search can find that.
    func makeHolders(for items: [AnyObject], in owner: AnyObject, taking: Bool, _ session: ListSession?)
        -> [AnyObject]
    {
        guard let session, inverse(in: session.context)?.exists == false,
            items.contains(where: { !column.read(item($0)).isEmpty || item($0).persistentModelID.wasSaved })
        else { return items }
        let moving = Set<ObjectIdentifier>(items.map(ObjectIdentifier.init))
        for other in session.fetch(FetchDescriptor<Owner>()) ?? [] where other !== owner {
            detach(holders(of: other).filter { moving.contains(ObjectIdentifier($0)) }, from: other, session)
        }
        return items
    }

    func attach(_ holders: [AnyObject], to owner: AnyObject, _ session: ListSession?) {
        children.attach(
            holders, to: owner, in: self, session, toOne: inverse(in: session?.context)?.accessors)
    }

    func detach(_ holders: [AnyObject], from owner: AnyObject, _ session: ListSession?) {
        children.detach(
            holders, from: owner, in: self, session, toOne: inverse(in: session?.context)?.accessors)
    }

    func cutCascade(through holder: AnyObject, _ session: ListSession) {
        if let owner = owner(of: holder) { detach([holder], from: owner, session) }
    }

    func mendCascade(
        through holder: AnyObject, to item: AnyObject, of owner: AnyObject, _ session: ListSession
    ) {
        attach([holder], to: owner, session)
    }

    private func source(of owner: AnyObject, in session: ListSession) -> FetchedRows<Item, String>? {
        toOne(in: session).map {
            FetchedRows(
                session: session, form: self,
                scope: .points($0, to: children.model(owner), by: children.ownerID),
                visible: nil, key: .text(column.key), prefetched: [])
        }
    }

    /// The child's relationship to its owner, optional or not.
    func ownerKeyPath(in session: ListSession) -> AnyKeyPath? {
        inverse(in: session.context)?.toOne
    }

    private func toOne(in session: ListSession?) -> ToOne? {
        inverse(in: session?.context)?.optionalToOne
    }

    private func inverse(in context: @autoclosure () -> ModelContext?) -> Inverse? {
        if let known = knownInverse.withLock({ $0 }) { return known }
        guard let schema = context()?.container.schema else { return nil }
        let inverse = Inverse(schema.inverse(of: name, inEntity: String(describing: Owner.self)))
        knownInverse.withLock { $0 = inverse }
        return inverse
    }
}
