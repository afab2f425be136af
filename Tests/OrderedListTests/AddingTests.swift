import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Suite struct AddingTests {
    @Test(arguments: Form.allCases) func appendedItemsKeepTheirOrder(form: Form) throws {
        let fixture = try ListFixture(form)
        for card in [Card](named: "A B C") { fixture.array.append(card) }
        try fixture.expect("A B C")
    }

    @Test(arguments: [Form.cascading, .direct], [true, false])
    func aThousandAdditionsAtOneEndRewriteNothing(form: Form, atEnd: Bool) throws {
        let fixture = try ListFixture(form)
        func key(_ card: Card) -> String { card.superitem?.position ?? card.position }
        var keys: [String] = []
        for number in 0..<1_000 {
            let card = Card("\(number)")
            if atEnd { fixture.list.append(card) } else { fixture.list.insert(card, at: 0) }
            keys.append(key(card))
        }
        #expect(fixture.array.map(key) == (atEnd ? keys : keys.reversed()))
        #expect(keys.allSatisfy { $0.count == 22 })
    }

    @Test(
        .disabled(if: Runtime.isApplesKind, "Apple's rollback leaves loaded models edited"),
        arguments: Form.linked) func addingAgainAfterARollbackStoresOneEntry(form: Form) throws
    {
        let fixture = try ListFixture(form)
        let card = Card("A")
        fixture.list.append(card)
        fixture.context.rollback()
        fixture.list.append(card)
        try fixture.expect("A")
        #expect(try fixture.entryCount() == 1)
    }

    @Test(arguments: Form.withoutRepeats) func addingAnItemAgainMovesIt(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        let cards = fixture.array
        fixture.list.append(cards[2])
        #expect(!fixture.context.hasChanges)
        #expect(try fixture.writes { fixture.list.append(cards[0]) } == ["A"])
        try fixture.expect("B C A")
        fixture.array.append(cards[1])
        try fixture.expect("C A B")
        fixture.array.insert(cards[1], at: 0)
        try fixture.expect("B C A")
    }

    @Test(arguments: Form.withoutRepeats, [true, false])
    func anItemSurvivesAMoveToAnotherList(form: Form, removesFirst: Bool) throws {
        let fixture = try ListFixture(form, "X")
        let other = try fixture.context.saved(Board("Q"))
        let card = fixture.array[0]
        if removesFirst { fixture.array.removeAll() }
        other[form].append(card)
        if !removesFirst { fixture.array.removeAll() }
        try fixture.expect("")
        try fixture.expect("X", in: other)
        #expect(try fixture.context.all(Card.self) == [card])
        #expect(try fixture.entryCount() == (form == .direct ? 0 : 1))
    }

    @Test func anItemSurvivesAMoveToAListOfAnotherProperty() throws {
        let fixture = try ListFixture(.cascading, "X")
        fixture.board.pins.append(fixture.board.cards.removeFirst())
        try fixture.expect("")
        #expect(fixture.board.pins.names == "X")
    }

    @Test func aSharedItemLeavesOneListAtATime() throws {
        let fixture = try ListFixture(.shared, "A S")
        let other = try fixture.context.saved(Board("Q"))
        let shared = try fixture.card("S")
        other.shared = [shared, Card("B")]
        other.shared.reverse()
        try fixture.expect("B S", in: other)
        other.$shared.remove(shared)
        try fixture.expect("B", in: other)
        try fixture.expect("A S")
    }

    @Test func eachRepeatHasItsOwnIdentity() throws {
        let fixture = try ListFixture(.shared, "A B")
        fixture.list.append(fixture.array[0])
        try fixture.expect("A B A")
        let ids = fixture.list.entries.map(\.id)
        #expect(Set(ids).count == 3)
        fixture.list.remove(atOffsets: [2])
        try fixture.expect("A B")
        #expect(fixture.list.entries.map(\.id) == Array(ids[..<2]))
    }

    @Test func assigningRepeatsWritesTheFewestRows() throws {
        let fixture = try ListFixture(.shared, "A B")
        fixture.list.append(contentsOf: fixture.array + fixture.array)
        try fixture.expect("A B A B A B")
        #expect(
            try fixture.writes { fixture.array = Array(fixture.array[1...] + fixture.array[..<1]) }.count == 1
        )
        try fixture.expect("B A B A B A")
    }

    @Test func anEntryThatAwaitsItsContainerIsNotReused() throws {
        let fixture = try ListFixture(.shared, "A")
        let card = try fixture.context.saved(Card("S"))
        let waiting = try fixture.context.saved(Board.SharedCard())
        waiting.item = card
        fixture.list.append(card)
        try fixture.expect("A S")
        #expect(waiting.container == nil)
        #expect(waiting.modelContext != nil)
    }

    @Test(
        .disabled(if: Runtime.isIOS17, "The relationships of a model that is not inserted trap"),
        arguments: Form.allCases) func aListCanBeFilledBeforeItsOwnerIsInserted(form: Form) throws
    {
        let fixture = try ListFixture(form)
        let board = Board("Q")
        board[form] = [Card](named: "C X A B")
        board.list(form).remove(atOffsets: [1])
        board.list(form).move(fromOffsets: [0], toOffset: 3)
        fixture.context.insert(board)
        try fixture.expect("A B C", in: board)
        #expect(try fixture.context.all(Card.self).count == 3)
    }

    @Test(arguments: Form.allCases) func anItemOfAnotherContextIsLookedUp(form: Form) throws {
        let fixture = try ListFixture(form, "A")
        let other = ModelContext(fixture.context.container)
        fixture.list.append(try other.saved(Card("B")))
        try fixture.expect("A B")
        #expect(try fixture.context.all(Card.self).count == 2)
        #expect(!other.hasChanges)
    }

    @Test(
        .disabled(if: Runtime.isIOS17, "The relationships of a model that is not inserted trap"),
        arguments: [Form.cascading, .direct]) func keysMadeBeforeInsertionRepeatForASeed(form: Form) throws
    {
        let keys = try [1, 1, 2].map { (seed: UInt64) in
            let context = try ModelContext.inMemory(Board.self)
            context.container.seedPositions(seed)
            let board = Board()
            board[form] = [Card](named: "A B")
            context.insert(board)
            return board[form].map { $0.superitem?.position ?? $0.position }
        }
        #expect(keys[0] == keys[1])
        #expect(keys[0] != keys[2])
    }

    @Test func seededContainersMakeTheSameKeys() throws {
        let keys = try [1, 1, 2].map { (seed: UInt64) in
            let context = try ModelContext.inMemory(Board.self)
            context.container.seedPositions(seed)
            let board = try context.saved(Board())
            board.children = [Card](named: "A B")
            return board.children.map(\.position)
        }
        #expect(keys[0] == keys[1])
        #expect(keys[0] != keys[2])
    }
}
