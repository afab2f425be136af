import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Model public class Shelf {
    @Relationship(deleteRule: .cascade)
    @OrderedRelationship package var orderedBooks: [OrderedBook]? = []  // swift-format-ignore

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(
        containingClassName: "Shelf", itemClassName: "Book", inverseRelationshipName: "wish",
        arrayVariableName: "wanted", deleteRule: .nullify)
    private var wishes: [Wish]? = []

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(inverseRelationshipName: "default")
    private(set) var `orderedURLÉtapes2`:  // The entries.
        [OrderedURLÉtape]?

    var wantedTitles: [String] { wanted.map(\.title) }

    package init(wanting titles: [String] = []) {
        wanted = titles.map(Book.init)
        urlÉtapes2 = [URLÉtape()]
    }
}

@Model public class Book {
    var title: String = ""
    var superitem: Shelf.OrderedBook?
    var wish: Shelf.Wish?

    init(_ title: String) {
        self.title = title
    }
}

@Model final class URLÉtape {
    var `default`: Shelf.OrderedURLÉtape?
    init() {}
}

@Model final class Outline {
    var title: String = ""
    var superitem: OrderedOutline?
    @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedChildren: [OrderedOutline]? = []

    var position: String = ""
    @Relationship(inverse: \Outline.storedNotes) var subject: Outline?
    @OrderedRelationship(positionName: "position") var storedNotes: [Outline] = []

    init(_ title: String) {
        self.title = title
    }
}

@Model final class Tray {
    @Relationship(deleteRule: .cascade) @OrderedRelationship(positionName: "position") var storedSlips:
        [Slip]? = []
    init() {}
}

@Model final class Slip {
    var position: String = ""
    init() {}
}

// Apple's @Model does not compile on a package class.
#if os(Linux)
@Model package final class Chain {
    var superitem: OrderedChain?
    @Relationship(deleteRule: .cascade) @OrderedRelationship package var orderedLinks: [OrderedChain]? = []
    init() {}
}

extension DeclarationTests {
    @Test func aPackageModelCanOwnAndJoinAList() throws {
        let context = try ModelContext.inMemory(Chain.self)
        let chain = try context.saved(Chain())
        let links = [Chain(), Chain()]
        chain.links = links
        try context.save()
        #expect(chain.links == links)
    }
}
#endif

@Suite struct DeclarationTests {
    @Test func aChildWithNoInverseLeavesItsOldList() throws {
        let context = try ModelContext.inMemory(Tray.self)
        let trays = try (0..<2).map { _ in try context.saved(Tray()) }
        let slips = [Slip(), Slip()]
        trays[0].slips = slips
        trays[1].$slips.move([slips[0]], before: nil)
        #expect(trays[0].slips == [slips[1]])
        context.delete(trays[0])
        try context.save()
        #expect(trays[1].slips == [slips[0]])
    }

    @Test(.disabled(if: Runtime.isIOS17, "The relationships of a model that is not inserted trap"))
    func listsOfEveryAccessLevelShareAnOwner() throws {
        let store = try TemporaryStore()
        let context = try store.open(Shelf.self)
        try context.saved(Shelf(wanting: ["Y", "X"])).books = [Book("B"), Book("A")]
        try context.save()
        let reopened = try store.open(Shelf.self)
        let shelf = try reopened.only(Shelf.self)
        #expect(shelf.books.map(\.title) == ["B", "A"])
        #expect(shelf.wantedTitles == ["Y", "X"])
        #expect(shelf.urlÉtapes2.count == 1)
    }

    @Test func aModelCanListItsOwnType() throws {
        let store = try TemporaryStore()
        let context = try store.open(Outline.self)
        let root = try context.saved(Outline("root"))
        root.children = [Outline("b"), Outline("a")]
        root.children[1].children = [Outline("leaf")]
        root.notes = [Outline("z"), Outline("y")]
        try context.save()
        let reopened = try store.open(Outline.self)
        let found = try reopened.only(Outline.self) { $0.title == "root" }
        #expect(
            (found.children + found.children[1].children + found.notes).map(\.title) == [
                "b", "a", "leaf", "z", "y",
            ])
    }

    @Test func theEntryHasExactlyItsFourStoredProperties() throws {
        let entry = try #require(Schema([Board.self]).entitiesByName["OrderedCard"])
        #expect(
            entry.attributesByName.mapValues { "\($0.valueType)" } == [
                "order": "Int64", "position": "String",
            ])
        #expect(entry.relationshipsByName.mapValues(\.destination) == ["item": "Card", "container": "Board"])
    }
}
