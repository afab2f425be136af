import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// A saved list in a store file.
final class ListFixture {
    let form: Form
    let store: TemporaryStore
    let context: ModelContext
    let board: Board

    var list: OrderedList<Card> { board.list(form) }

    var array: [Card] {
        get { board[form] }
        set { board[form] = newValue }
        _modify { yield &board[form] }
    }

    /// What a view is shown.
    var drawn: String {
        withObservationTracking {
            array.names
        } onChange: {
        }
    }

    init(_ form: Form, _ names: String = "") throws {
        self.form = form
        store = try TemporaryStore()
        context = try store.open(Board.self)
        board = Board("P")
        context.insert(board)
        list.append(contentsOf: [Card](named: names))
        try context.save()
    }

    func card(_ name: String) throws -> Card {
        try context.only(Card.self) { $0.name == name }
    }

    /// Checks the order now, after a save, and in the reopened store.
    func expect(_ names: String, in owner: Board? = nil, sourceLocation: SourceLocation = #_sourceLocation)
        throws
    {
        let owner = owner ?? board
        #expect(owner[form].names == names, sourceLocation: sourceLocation)
        try context.save()
        #expect(owner[form].names == names, sourceLocation: sourceLocation)
        let reopened = try store.open(Board.self)
        #expect(
            try reopened.only(Board.self) { $0.name == owner.name }[form].names == names,
            sourceLocation: sourceLocation)
        #expect(!reopened.hasChanges, sourceLocation: sourceLocation)
    }

    /// The item of each model that an edit and its save wrote.
    func writes(_ edit: () throws -> Void) throws -> [String] {
        let before = try StoredState(context)
        try edit()
        try context.save()
        return try StoredState(context).differences(from: before)
    }

    /// Sets what a row stores, as another program might have.
    func setStored(_ name: String, key: String, legacy: Int64?) throws {
        let card = try card(name)
        func set(_ entry: (some _OrderedEntry)?) {
            entry?.position = key
            entry?.order = legacy ?? .min
        }
        card.position = key
        card.sortIndex = legacy
        set(card.superitem)
        set(card.pin)
        set(card.shares?.first)
        try context.save()
    }

    /// Leaves a row's entry without its item, as sync does when only the entry has come.
    func hide(_ name: String) throws {
        try context.save()
        let other = ModelContext(context.container)
        let card = try other.only(Card.self) { $0.name == name }
        card.superitem = nil
        card.pin = nil
        card.shares = []
        other.delete(card)
        try other.save()
        // On Apple's, that shows once the entries have been fetched again.
        _ = try entryCount()
    }

    /// Edits and saves the list in another context.
    func elsewhere(_ edit: (OrderedList<Card>) -> Void) throws {
        let other = ModelContext(context.container)
        edit(try other.only(Board.self) { $0.name == "P" }.list(form))
        try other.save()
    }

    /// The same, and this context hears of it. On Apple's that takes a fetch of the owner, as a `@Query` makes.
    func arrive(_ edit: (OrderedList<Card>) -> Void) throws {
        try elsewhere(edit)
        _ = try context.all(Board.self)
    }

    /// Inserts a card and gives it an owner, as `Card(board:)` would.
    @discardableResult
    func give(_ name: String, to owner: Board? = nil) -> Card {
        let card = Card(name)
        context.insert(card)
        card.board = owner ?? board
        return card
    }

    /// Saves after an edit of another list, which is when removals are finished if there is no `willSave`.
    func finishRemovals() throws {
        let board = Board("scratch")
        context.insert(board)
        board.children = [Card("scratch")]
        context.delete(board)
        try context.save()
    }

    /// Every stored position.
    func keys() throws -> Set<String> {
        try Set(
            context.all(Card.self).map(\.position) + context.all(Board.OrderedCard.self).map(\.position)
                + context.all(Board.Pin.self).map(\.position)
                + context.all(Board.SharedCard.self).map(\.position))
    }

    func entryCount() throws -> Int {
        try context.all(Board.OrderedCard.self).count + context.all(Board.Pin.self).count
            + context.all(Board.SharedCard.self).count
    }
}

/// The attributes and to-one links of every card and entry.
struct StoredState {
    private var rows: [ObjectIdentifier: (model: AnyObject, label: String, values: [AnyHashable?])] = [:]

    init(_ context: ModelContext) throws {
        func identity(_ model: AnyObject?) -> AnyHashable? { model.map(ObjectIdentifier.init) }
        func add<Entry: _OrderedEntry>(_ type: Entry.Type) throws where Entry._Item == Card {
            for entry in try context.all(type) {
                // Apple's one-to-one keeps an item whose deletion was saved.
                let item = entry.item?.modelContext == nil ? nil : entry.item
                let values = [entry.order, entry.position, identity(item), identity(entry.container)]
                rows[ObjectIdentifier(entry)] = (entry, item?.name ?? "?", values)
            }
        }
        for card in try context.all(Card.self) {
            let values = [
                card.position, card.sortIndex, identity(card.board), identity(card.superitem),
                identity(card.pin),
            ]
            rows[ObjectIdentifier(card)] = (card, card.name, values)
        }
        try add(Board.OrderedCard.self)
        try add(Board.Pin.self)
        try add(Board.SharedCard.self)
    }

    func differences(from old: StoredState) -> [String] {
        Set(rows.keys).union(old.rows.keys).filter { rows[$0]?.values != old.rows[$0]?.values }
            .compactMap { (old.rows[$0] ?? rows[$0])?.label }.sorted()
    }
}

/// Whether anything that a view read has changed since.
final class Change: @unchecked Sendable {
    private(set) var hasHappened = false

    init(in read: () -> Void) {
        withObservationTracking(read) { self.hasHappened = true }
    }
}
