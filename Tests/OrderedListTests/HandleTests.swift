import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Suite struct HandleTests {
    @Test(arguments: Form.allCases) func itIsASequence(form: Form) throws {
        let list = try ListFixture(form, "A b C")
        #expect(list.list.map(\.name) == ["A", "b", "C"])
        #expect([list.list.first?.name, list.list.last?.name] == ["A", "C"])
        let small = list.list.filter { $0.name == "b" }
        #expect(list.list.count == 3)
        #expect(small.count == 1)
        #expect([small.first?.name, small.last?.name] == ["b", "b"])
        #expect([small.isEmpty, small.filter { _ in false }.isEmpty] == [false, true])
    }

    @Test(arguments: Form.allCases) func rowsGoBeforeOrAfterAnAnchor(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        let cards = fixture.array
        fixture.list.insert(Card("1"), after: cards[0])
        fixture.list.insert(Card("2"), before: cards[1])
        fixture.list.insert(Card("3"), after: nil)
        fixture.list.insert(Card("4"), after: try fixture.context.saved(Card("unlisted")))
        try fixture.expect("3 A 1 2 B 4")
        fixture.list.move([cards[0]], after: cards[1])
        fixture.list.move([cards[1]], after: nil)
        try fixture.expect("B 3 1 2 A 4")
        fixture.list.move([cards[1]], after: nil)
        fixture.list.move([cards[0]], after: cards[0])
        #expect(!fixture.context.hasChanges)
    }

    @Test(arguments: Form.allCases) func itRemovesByTestAndSortsByComparators(form: Form) throws {
        let fixture = try ListFixture(form, "bb x a cc")
        fixture.list.removeAll { $0.name == "x" }
        fixture.list.sort(using: SortDescriptor(\Card.name))
        try fixture.expect("a bb cc")
        fixture.list.sort(using: [
            SortDescriptor(\Card.name.count, order: .reverse), SortDescriptor(\Card.name),
        ])
        try fixture.expect("bb cc a")
    }

    @Test(arguments: Form.allCases, 0..<3) func aSetKeepsTheOrderOfItsLists(form: Form, spelling: Int) throws
    {
        let fixture = try ListFixture(form, "A B C D E F G")
        let other = try fixture.context.saved(Board("Q"))
        func move(_ entries: ArraySlice<OrderedList<Card>.Entry>, to list: OrderedList<Card>) {
            switch spelling {
            case 0: list.move(Set(entries.map(\.element)), before: list.first)
            case 1:
                list.move(
                    ids: Set(entries.map(\.element.persistentModelID)), before: list.first?.persistentModelID)
            default: list.move(ids: Set(entries.map(\.id)), before: list.entries.first?.id)
            }
        }
        move(fixture.list.entries[1...5], to: fixture.list)
        try fixture.expect("B C D E F A G")
        move(fixture.list.entries[1...], to: other.list(form))
        try fixture.expect("C D E F A G", in: other)
        try fixture.expect("B")
    }

    @Test func anEntryNamesOneRowOfAnItemThatRepeats() throws {
        let fixture = try ListFixture(.shared, "A B")
        fixture.list.append(try fixture.card("A"))
        let other = try fixture.context.saved(Board("Q"))
        let id = fixture.list.entries[2].id
        #expect(try fixture.writes { other.$shared.move(ids: [id], before: nil) } == ["A"])
        try fixture.expect("A B")
        #expect(other.$shared.entries.map(\.id) == [id])
        fixture.list.move(ids: [id], after: fixture.list.entries[0].id)
        fixture.list.remove(ids: [fixture.list.entries[0].id])
        #expect(fixture.list.entries[0].id == id)
        try fixture.expect("A B")
    }

    @Test(arguments: Form.allCases, Form.allCases) func aRowCanBeDraggedToAnotherPropertysList(
        form: Form, other: Form
    ) throws {
        let fixture = try ListFixture(form, "A B")
        let board = try fixture.context.saved(Board("Q"))
        board.list(other).move(ids: [fixture.list.entries[0].id], before: nil)
        try fixture.finishRemovals()
        try fixture.expect("B")
        #expect(board[other].names == "A")
    }

    @Test(arguments: Form.allCases) func identifiersRemoveAndDelete(form: Form) throws {
        let fixture = try ListFixture(form, "A B C D E")
        let entries = fixture.list.entries
        let ids = entries.map(\.element.persistentModelID)
        fixture.list.remove(ids: [ids[0], fixture.board.persistentModelID])
        fixture.list.delete(ids: [ids[1]])
        fixture.list.delete(ids: [entries[2].id])
        try fixture.expect("D E")
        fixture.list.move(ids: [ids[1]], before: nil)
        fixture.list.move(ids: [entries[0].id, entries[2].id], before: nil)
        try fixture.expect("D E")
        #expect(try !fixture.context.all(Card.self).contains { ["B", "C"].contains($0.name) })
    }

    @Test(arguments: Form.allCases) func anEntrysIdentityOutlastsItsFirstSaveAndCanBeSent(form: Form) throws {
        let fixture = try ListFixture(form)
        fixture.array = [Card](named: "A B")
        let before: [any Sendable & Hashable] = fixture.list.entries.map(\.id)
        try fixture.context.save()
        let ids = fixture.list.entries.map(\.id)
        #expect(Set(before.map { AnyHashable($0) }) == Set(ids.map(AnyHashable.init)))
        try fixture.elsewhere { $0.move(ids: [ids[1]], before: ids[0]) }
        #expect(try fixture.store.open(Board.self).only(Board.self)[form].names == "B A")
    }

    @Test(arguments: Form.allCases, [4, 24]) func eachReadTellsItsViewOfTheNextEdit(form: Form, count: Int)
        throws
    {
        let fixture = try ListFixture(form, ArrayEditTests.names(count))
        let edits: [(OrderedList<Card>) -> Void] = [
            { $0.move(fromOffsets: [0], toOffset: 2) }, { $0.append(Card("N")) },
            { $0.remove(atOffsets: [0]) }, { $0.delete(atOffsets: [0]) },
        ]
        for edit in edits {
            _ = fixture.array
            let change = Change { _ = fixture.array }
            edit(fixture.list)
            #expect(change.hasHappened)
        }
    }

    @Test func aViewOfManyListsComesToRest() throws {
        let context = try ModelContext.inMemory(Board.self)
        let boards = try (0..<24).map { _ in try context.saved(Board()) }
        for board in boards { board.children = [Card](named: ArrayEditTests.names(16)) }
        func draw() -> Change { Change { for board in boards { _ = (board.children, board.children) } } }
        _ = (draw(), draw())
        let change = draw()
        _ = draw()
        #expect(!change.hasHappened)
    }
}
