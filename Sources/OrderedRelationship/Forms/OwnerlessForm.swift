import OrderingCore
import SwiftData

/// Models that have no owner. An instance is one list, and stands in for its own owner.
final class OwnerlessForm<Item: PersistentModel>: KeyColumnForm {
    let column: _KeyColumn<Item>
    /// The models that were given, with what edits have added and removed since.
    private var models: [Item] = []
    /// The context, if the list is all of its models of the type.
    private var wholeContext: ModelContext?

    init(_ models: [Item], _ column: _KeyColumn<Item>) {
        var seen: Set<ObjectIdentifier> = []
        self.models = models.filter { seen.insert(ObjectIdentifier($0)).inserted }
        self.column = column
    }

    init(allIn context: ModelContext, _ column: _KeyColumn<Item>) {
        self.wholeContext = context
        self.column = column
    }

    var isIndexed: Bool { wholeContext != nil }

    var identity: ObjectIdentifier { ObjectIdentifier(Self.self) }

    var contentsHaveDeletedRows: Bool { wholeContext == nil }

    func holders(ofDeleted model: AnyObject, in owner: AnyObject) -> [AnyObject] {
        model is Item ? [model] : []
    }

    func joinTest(in session: ListSession) -> (AnyObject) -> Bool {
        { !self.identifier(of: $0).wasSaved }
    }

    /// Some rows that include the last of all the context's models of the type, besides a number of new ones.
    func lastRows(in session: ListSession, isStored: Bool, besides count: Int) -> [Row] {
        let isKnownStored: Bool = session.services?.isStored(column.key, in: Item.self) == true
        if isStored || (isKnownStored && column.keyPaths.count == 1), let source = wholeSource(in: session),
            let rows = source.rows(
                from: nil, isForward: false, limit: source is AdoptedRows<Item> ? count + 1 : 1),
            rows.contains(where: { source.canPlace($0) && !isUnsavedAndKeyless($0) })
        {
            return rows
        }
        return (session.fetch(FetchDescriptor<Item>()) ?? []).map(column.row)
    }

    func context(of owner: AnyObject) -> ModelContext? {
        wholeContext ?? models.lazy.compactMap(\.modelContext).first
    }

    func isDeleted(owner: AnyObject) -> Bool { false }

    func makesCycle(_ item: AnyObject, in owner: AnyObject) -> Bool { false }

    func memoryKey(of owner: AnyObject) -> PositionMemory.ListID {
        .init(form: ObjectIdentifier(Item.self), owner: nil)
    }

    func contents(of owner: AnyObject, in session: ListSession?) -> [Row] {
        session?.noteOwnerless(column, isStored: wholeContext != nil)
        let all: [Item]? = wholeContext == nil ? models : session?.fetch(FetchDescriptor<Item>())
        return (all ?? []).filter { !$0.wasRemoved(from: session?.context) }.map(column.row)
    }

    func pageSource(of owner: AnyObject, in session: ListSession) -> (any RowSource)? {
        session.noteOwnerless(column, isStored: true)
        return wholeSource(in: session)
    }

    /// A fetch would put a new model by its legacy value, and the list puts it last.
    func mayHideNewcomers(of owner: AnyObject, in session: ListSession) -> Bool {
        if case .none = legacyRule { return false }
        let waiting: [AnyObject] = session.expectsWillSave ? [] : session.newcomers.holders(in: identity)
        return (waiting + PendingChanges(in: session).inserted(Item.self)).contains { row(of: $0).isKeyless }
    }

    /// The given models may be a page of a query, beyond whose ends there are others.
    func outsideNeighbor(of position: Position, isAbove: Bool, in session: ListSession?) -> Position? {
        guard wholeContext == nil, let session else { return nil }
        let others: [Row]
        if session.services?.isStored(column.key, in: Item.self) == true {
            let edge = Row(self, item: self, at: position)
            others = source(in: session).rows(from: edge, isForward: isAbove, limit: 8) ?? []
        } else if session.count(FetchDescriptor<Item>()) != models.count {
            // The key may be a computed property, which traps in Apple's predicates.
            others = (session.fetch(FetchDescriptor<Item>()) ?? []).map(column.row)
        } else {
            return nil
        }
        let positions: [Position] = others.filter(\.isVisible).compactMap(\.position)
        return isAbove ? positions.filter { $0 > position }.min() : positions.filter { $0 < position }.max()
    }

    func attach(_ holders: [AnyObject], to owner: AnyObject, _ session: ListSession?) {
        guard let wholeContext else { return models += holders.map(item) }
        for holder in holders { wholeContext.insert(item(holder)) }
    }

    func detach(_ holders: [AnyObject], from owner: AnyObject, _ session: ListSession?) {
        let leaving = Set<ObjectIdentifier>(holders.map(ObjectIdentifier.init))
        models.removeAll { leaving.contains(ObjectIdentifier($0)) }
        for model in holders.map(item) where !column.read(model).isEmpty { model[keyPath: column.key] = "" }
    }

    private func wholeSource(in session: ListSession) -> (any RowSource)? {
        if case .none = legacyRule { return source(in: session) }
        // Only a store that keeps its models current can say whether the attribute is a stored one.
        let isComputed: Bool =
            session.traits.keepsModelsCurrent
            && column.keyPaths.contains { session.services?.isStored($0, in: Item.self) == false }
        return isComputed
            ? nil : column.legacySort.map { AdoptedRows(session: session, form: self, sort: $0) }
    }

    private func source(in session: ListSession) -> FetchedRows<Item, String> {
        FetchedRows(
            session: session, form: self, scope: nil, visible: nil, key: .text(column.key), prefetched: [])
    }
}
