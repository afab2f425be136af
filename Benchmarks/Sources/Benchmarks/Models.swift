import Foundation
import OrderedRelationship
import SwiftData

@Model final class Parent {
    @Relationship(deleteRule: .cascade, inverse: \Child.parent) var children: [Child] = []
    init() {}
}

// What an app does without this package, with `number` as its `sortIndex`.
extension Parent {
    var sortedChildren: [Child] { children.sorted { $0.number < $1.number } }

    static func filled(_ count: Int, in context: ModelContext) throws -> Parent {
        let parent = Parent()
        context.insert(parent)
        parent.children = (0..<count).map(Child.init)
        try context.save()
        return parent
    }

    /// It writes only the indices that change.
    func move(_ source: Int, to destination: Int) {
        var children: [Child] = sortedChildren
        children.insert(children.remove(at: source), at: destination)
        for (index, child) in children.enumerated() where child.number != index { child.number = index }
    }
}

@Model final class Child {
    var name: String
    var number: Int
    var score: Double
    var parent: Parent?

    init(_ number: Int) {
        self.name = label(number)
        self.number = number
        self.score = Double(number) / 2
    }
}

@Model final class Playlist {
    @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedSongs: [OrderedSong]? = []
    init() {}
}

@Model final class Song {
    var name: String = ""
    var superitem: Playlist.OrderedSong?

    init(_ number: Int) {
        self.name = label(number)
    }
}

@Model final class Recipe {
    @Relationship(deleteRule: .cascade, inverse: \Step.recipe)
    @OrderedRelationship(positionName: "position") var storedSteps: [Step]? = []
    init() {}
}

@Model final class Step {
    var name: String = ""
    var position: String = ""
    var recipe: Recipe?

    init(_ number: Int) {
        self.name = label(number)
    }
}

func label(_ number: Int) -> String {
    "item " + String(number)
}

/// An owner with a list in one of the two forms, so that one workload serves both.
protocol ListOwner: PersistentModel {
    associatedtype Item: PersistentModel
    static var form: String { get }
    static func makeItem(_ number: Int) -> Item
    static func name(of item: Item) -> String
    init()
    var list: OrderedList<Item> { get }
}

/// One whose work plain SQL can do too.
protocol RawListOwner: ListOwner {
    /// The names in order.
    static var rawQuery: String { get }
    /// Sets the key `?1`, and its whole part `?3` if that is stored, in the row `?2`.
    static var rawMove: String { get }
    /// Writes the rows of a list that has these keys.
    static func rawFill(_ keys: [Position], in database: RawDatabase) throws
    var items: [Item] { get set }
}

extension Playlist: RawListOwner {
    static let form: String = "linked"
    static let rawQuery: String =
        #"SELECT name FROM OrderedSong JOIN Song ON Song."$id" = item WHERE container = 1 ORDER BY position"#
    static let rawMove: String = #"UPDATE OrderedSong SET position = ?1, "order" = ?3 WHERE "$id" = ?2"#

    static func makeItem(_ number: Int) -> Song { Song(number) }

    static func name(of item: Song) -> String { item.name }

    static func rawFill(_ keys: [Position], in database: RawDatabase) throws {
        try database.execute("INSERT INTO Playlist DEFAULT VALUES")
        try database.insert("Song (name, superitem) VALUES (?, ?)", count: keys.count) { row, number in
            row.bind(label(number), 1)
            row.bind(Int64(number + 1), 2)
        }
        try database.insert(
            #"OrderedSong ("order", position, item, container) VALUES (?, ?, ?, 1)"#, count: keys.count
        ) { row, number in
            row.bind(keys[number].order, 1)
            row.bind(keys[number].key, 2)
            row.bind(Int64(number + 1), 3)
        }
    }

    var list: OrderedList<Song> { $songs }

    var items: [Song] {
        get { songs }
        set { songs = newValue }
        _modify { yield &songs }
    }
}

extension Recipe: RawListOwner {
    static let form: String = "direct"
    static let rawQuery: String = "SELECT name FROM Step WHERE recipe = 1 ORDER BY position"
    static let rawMove: String = #"UPDATE Step SET position = ?1 WHERE "$id" = ?2"#

    static func makeItem(_ number: Int) -> Step { Step(number) }

    static func name(of item: Step) -> String { item.name }

    static func rawFill(_ keys: [Position], in database: RawDatabase) throws {
        try database.execute("INSERT INTO Recipe DEFAULT VALUES")
        try database.insert("Step (name, position, recipe) VALUES (?, ?, 1)", count: keys.count) {
            row, number in
            row.bind(label(number), 1)
            row.bind(keys[number].key, 2)
        }
    }

    var list: OrderedList<Step> { $steps }

    var items: [Step] {
        get { steps }
        set { steps = newValue }
        _modify { yield &steps }
    }
}

extension ListOwner {
    /// A saved list of this many items.
    static func filled(_ count: Int, in context: ModelContext) throws -> Self {
        let owner = Self()
        context.insert(owner)
        owner.list.append(contentsOf: (0..<count).map(makeItem))
        try context.save()
        return owner
    }
}

extension RawListOwner {
    /// A store that has one list of this many items, written without loading any.
    static func filledStore(_ count: Int) throws -> ScratchStore {
        let store = try ScratchStore(Self.self)
        let database = try RawDatabase(store.url)
        var generator = PositionGenerator()
        try database.transaction {
            try rawFill(generator.positions(count, between: nil, and: nil), in: database)
        }
        return store
    }
}
