import OrderingCore
import StoreContract
import SwiftData

/// The linked form: an entry between the owner and each item.
final class LinkedForm<Entry: _OrderedEntry>: OwnedForm, @unchecked Sendable {
    private typealias Item = Entry._Item

    /// What is known of an entry's context, which decides how far its `item` can be believed.
    private enum ContextKind {
        case current
        /// Apple's, whose one-to-one keeps an item whose deletion was saved.
        case keepingRemovedItems
        /// The entry may be in none.
        case unknown
    }

    let repetition: Repetition
    private let entries: _OwnedRows<Entry._Owner, Entry>
    private let paths: _EntryPaths<Entry>
    private let inverse: _EntryInverse<Item, Entry>
    private let uninsertedEntries = UninsertedEntries<Entry>()
    private let container = _OwnedRows<Entry._Owner, Entry>.ToOne(
        get: { $0.container }, set: { $0.container = $1 }, clear: { entry, _ in entry.container = nil })

    init(
        _ entries: _OwnedRows<Entry._Owner, Entry>, _ paths: _EntryPaths<Entry>,
        _ inverse: _EntryInverse<Entry._Item, Entry>, repeats: Bool
    ) {
        self.entries = entries
        self.paths = paths
        self.inverse = inverse
        repetition = !inverse.isToMany ? .once : repeats ? .any : .oncePerList
    }

    var legacyRule: LegacyRule { .none }

    var ownerType: any PersistentModel.Type { Entry._Owner.self }

    var itemType: any PersistentModel.Type { Item.self }

    var name: String { entries.name }

    /// Whether a row shows in a list without repeats depends on all the rows before it.
    var isIndexed: Bool { entries.isIndexed && repetition != .oncePerList }

    var knowsOwners: Bool { true }

    var isJoinable: Bool { false }

    var treeShape: TreeShape? { nil }

    var holderTakesItem: Bool { inverse.cascades }

    var watchedSubjects: [OrderWatch.Subject] {
        [
            (ownerType, [entries.keyPath]), (Entry.self, [paths.order, paths.position, paths.item]),
            (itemType, []),
        ]
    }

    var rules: RelationshipRules {
        RelationshipRules(
            tiedAttributes: [paths.order, paths.position], holder: paths.item, anchor: paths.container)
    }

    func context(of owner: AnyObject) -> ModelContext? { entries.model(owner).modelContext }

    func isDeleted(owner: AnyObject) -> Bool { entries.isDeleted(owner: owner) }

    func insert(_ owner: AnyObject, into context: ModelContext) { context.insert(entries.model(owner)) }

    func identifier(ofOwner owner: AnyObject) -> PersistentIdentifier {
        entries.model(owner).persistentModelID
    }

    func identifier(of holder: AnyObject) -> PersistentIdentifier { entries.holder(holder).persistentModelID }

    func owner(of holder: AnyObject) -> AnyObject? { entries.holder(holder).container }

    func item(of holder: AnyObject) -> (any PersistentModel)? { liveItem(of: entries.holder(holder)) }

    func holders(of owner: AnyObject) -> [AnyObject] { entries.holders(of: owner).map { $0 } }

    func holders(ofItem item: AnyObject, atMost limit: Int) -> [AnyObject]? {
        let own: [Entry] = liveEntries(of: unsafeDowncast(item, to: Item.self))
        return own.count > limit ? nil : own.map { $0 }
    }

    func contents(of owner: AnyObject, in session: ListSession?) -> [Row] {
        guard let session else { return rows(of: entries.holders(of: owner)) }
        return session.readHolders(
            of: ListReference(form: self, owner: owner), array: { entries.holders(of: owner) },
            fetch: { source(of: owner, in: session).prefetch() }
        ) { rows(of: $0, in: session.traits.keepsModelsCurrent ? .current : .keepingRemovedItems) }
    }

    func agrees(with order: ListOrder) -> Bool {
        order.agrees(with: entries.holders(of: order.list.owner)) { row($0, in: .keepingRemovedItems) }
    }

    func row(of holder: AnyObject) -> Row { row(entries.holder(holder)) }

    func rowBeforeDeletion(of holder: AnyObject) -> Row? {
        let entry: Entry = entries.holder(holder)
        return liveItem(of: entry).map { row(entry, item: $0, kind: .keyed) }
    }

    func joinTest(in session: ListSession) -> (AnyObject) -> Bool { { _ in false } }

    func countOfOwnAdditions(among children: [AnyObject], in session: ListSession) -> Int { 0 }

    func noteRoots(in session: ListSession) {}

    func joinersOfUnloadedList(of owner: AnyObject, in session: ListSession) -> [AnyObject]? { nil }

    func storedPlaces(of holders: [AnyObject], _ session: ListSession) -> [PersistentIdentifier: StoredPlace]
    { [:] }

    func pageSource(of owner: AnyObject, in session: ListSession) -> (any RowSource)? {
        identifier(ofOwner: owner).wasSaved ? source(of: owner, in: session) : nil
    }

    /// An item that has one place is lost to view if it becomes its own ancestor. One that has many is not.
    func makesCycle(_ item: AnyObject, in owner: AnyObject) -> Bool {
        guard repetition == .once, item is Entry._Owner else { return false }
        guard item !== owner else { return true }
        guard !entries.holders(of: item).isEmpty else { return false }
        var seen: Set<ObjectIdentifier> = []
        var next: AnyObject? = owner
        while let node = next, node !== item, seen.insert(ObjectIdentifier(node)).inserted {
            next = node is Item ? holders(ofItem: node, atMost: .max)?.first.flatMap(self.owner(of:)) : nil
        }
        return next === item
    }

    func refresh(_ holder: AnyObject, in session: ListSession) -> Bool {
        session.refresh(entries.holder(holder), by: entries.holderID)
    }

    func refresh(item: AnyObject, in session: ListSession) -> Bool {
        session.refresh(unsafeDowncast(item, to: Item.self), by: paths.itemID)
    }

    func refresh(owner: AnyObject, in session: ListSession) -> Bool {
        session.refresh(entries.model(owner), by: entries.ownerID)
    }

    func model(for identifier: PersistentIdentifier, in session: ListSession) -> AnyObject? {
        session.model(for: identifier, by: paths.itemID)
            ?? session.model(for: identifier, by: entries.holderID)
    }

    func strayCandidates(in session: ListSession) throws -> [AnyObject] {
        let context: ModelContext = session.context
        let ofDeletedItems: [Entry] = context.deletedModelsArray.compactMap { $0 as? Item }.flatMap(
            inverse.entries)
        return try context.fetch(FetchDescriptor(predicate: Condition.isNil(paths.container).predicate))
            + context.fetch(FetchDescriptor(predicate: Condition.isNil(paths.item).predicate))
            + ofDeletedItems
    }

    func makeHolders(for items: [AnyObject], in owner: AnyObject, taking: Bool, _ session: ListSession?)
        -> [AnyObject]
    {
        var taken: Set<ObjectIdentifier> = []
        return items.map { object in
            let item: Item = unsafeDowncast(object, to: Item.self)
            if session == nil && identifier(ofOwner: owner).wasSaved && !item.persistentModelID.wasSaved {
                return uninsertedEntries.makeEntry(for: item)
            } else if !inverse.isToMany {
                if let entry = liveEntries(of: item).first, !entry.isDeleted { return entry }
            } else if let entry =
                (taking ? entryInOnlyOtherList(item, than: owner, skipping: taken, session) : nil)
                ?? session?.detached.takeSpare(for: item, in: self)
            {
                taken.insert(ObjectIdentifier(entry))
                return entry
            }
            let entry = Entry()
            session?.context.insert(entry)
            entry.item = item
            return entry
        }
    }

    func write(_ position: Position, to holder: AnyObject) {
        entries.holder(holder).order = position.order
        entries.holder(holder).position = position.key
    }

    func stores(_ position: Position, in holder: AnyObject) -> Bool {
        entries.holder(holder).position == position.key
    }

    func attach(_ holders: [AnyObject], to owner: AnyObject, _ session: ListSession?) {
        entries.attach(holders, to: owner, in: self, session, toOne: container)
    }

    func detach(_ holders: [AnyObject], from owner: AnyObject, _ session: ListSession?) {
        entries.detach(holders, from: owner, in: self, session, toOne: container)
        for entry in holders.map(entries.holder) {
            if let session {
                let item: Item? = session.traits.keepsModelsCurrent ? entry.item : liveItem(of: entry)
                session.detached.add(entry, item: item, in: self)
                if holderTakesItem, let item { session.services?.noteComingDeletion(of: item) }
            } else {
                entry.item = nil
            }
        }
    }

    func cutCascade(through holder: AnyObject, _ session: ListSession) {
        entries.holder(holder).item = nil
    }

    func mendCascade(
        through holder: AnyObject, to item: AnyObject, of owner: AnyObject, _ session: ListSession
    ) {
        entries.holder(holder).item = unsafeDowncast(item, to: Item.self)
    }

    private func rows(of holders: [Entry], in context: ContextKind = .unknown) -> [Row] {
        var rows: [Row] = []
        rows.reserveCapacity(holders.count)
        for entry in holders { rows.append(row(entry, in: context)) }
        return rows
    }

    /// An item's entries, less those that a rollback has left behind in Apple's arrays.
    private func liveEntries(of item: Item) -> [Entry] {
        let all: [Entry] = inverse.entries(item)
        guard !all.isEmpty, let context = item.modelContext,
            !ListSession.of(context).traits.keepsModelsCurrent
        else { return all }
        return all.filter { $0.modelContext != nil }
    }

    private func row(_ entry: Entry, in context: ContextKind = .unknown) -> Row {
        guard !entry.isDeleted else { return Row(holder: entry, order: .min, text: "", kind: .deleted) }
        guard let item = context == .unknown ? liveItem(of: entry) : entry.item,
            context != .keepingRemovedItems || item.modelContext != nil
        else { return row(entry, item: nil, kind: .hidden) }
        return row(entry, item: item, kind: item.isDeleted ? .hidden : .keyed)
    }

    private func row(_ entry: Entry, item: Item?, kind: Row.Kind) -> Row {
        let order: Int64 = entry.order
        let key: String = entry.position
        let isImplied: Bool = Position(key: key).map { $0.isWhole && $0.order == order } ?? false
        return Row(holder: entry, item: item, order: order, text: isImplied ? nil : key, kind: kind)
    }

    /// Apple's one-to-one keeps an item whose deletion was saved. It then has no context, and is not `isDeleted`.
    private func liveItem(of entry: Entry) -> Item? {
        guard entry.modelContext != nil else { return uninsertedEntries.item(of: entry) ?? entry.item }
        return entry.item.flatMap { $0.modelContext == nil ? nil : $0 }
    }

    private func source(of owner: AnyObject, in session: ListSession) -> FetchedRows<Entry, Int64> {
        FetchedRows(
            session: session, form: self,
            scope: .points(paths.container, to: entries.model(owner), by: entries.ownerID),
            visible: Condition.isNil(paths.item).negated, key: .order(paths.order), prefetched: [paths.item])
    }

    /// An item's first entry in another list, if just one other list has it.
    private func entryInOnlyOtherList(
        _ item: Item, than owner: AnyObject, skipping taken: Set<ObjectIdentifier>, _ session: ListSession?
    ) -> AnyObject? {
        var source: AnyObject?
        var rows: [Row] = []
        for entry in liveEntries(of: item) where !entry.isDeleted && !taken.contains(ObjectIdentifier(entry))
        {
            guard let container = entry.container, container !== owner, !container.isDeleted else { continue }
            guard source == nil || source === container else { return nil }
            source = container
            rows.append(row(entry))
        }
        guard let source, let first = rows.min(by: precedes) else { return nil }
        if repetition == .oncePerList {
            detach(rows.map(\.holder).filter { $0 !== first.holder }, from: source, session)
        }
        return first.holder
    }
}
