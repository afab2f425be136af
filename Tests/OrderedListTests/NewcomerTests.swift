import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// A child that is given its owner, as many initializers do, is in the list before it is added to it.
@Suite struct NewcomerTests {
    func child(_ name: String, of fixture: ListFixture, legacy: Int64? = nil) -> Card {
        let card = fixture.give(name)
        card.sortIndex = legacy
        return card
    }

    /// With no `willSave`, keys come with the context's next edit of a list.
    func settle(_ fixture: ListFixture) throws {
        if Runtime.isIOS17 { try fixture.finishRemovals() }
    }

    @Test(arguments: [nil, 0] as [Int64?], [true, false]) func theyComeLastInTheOrderOfJoining(
        legacy: Int64?, savesEach: Bool
    ) throws {
        let fixture = try ListFixture(.direct, "A B C D")
        #expect(fixture.drawn == "A B C D")
        for name in ["E", "F", "G", "H"] {
            _ = child(name, of: fixture, legacy: legacy)
            if savesEach { try fixture.context.save() }
        }
        #expect(fixture.array.names == "A B C D E F G H")
        #expect(fixture.list.lastPage(limit: 2).elements.names == "G H")
        #expect(try fixture.list.page(after: fixture.card("E"), limit: 2).elements.names == "F G")
        try fixture.context.save()
        #expect(fixture.array.names == "A B C D E F G H")
        try settle(fixture)
        try fixture.expect("A B C D E F G H")
    }

    @Test(.disabled(if: Runtime.isIOS17, "Nothing comes between the insertion and the save."))
    func soTheyDoInAListThatIsNeverRead() throws {
        let context = try ModelContext.inMemory(Folder.self)
        let top = try context.saved(Folder("top"))
        top.folders = [Folder("A"), Folder("B")]
        try context.save()
        let other = ModelContext(context.container)
        let owner = try other.only(Folder.self) { $0.name == "top" }
        for name in ["C", "D", "E"] {
            let folder = Folder(name)
            other.insert(folder)
            folder.parent = owner
        }
        try other.save()
        #expect(try ModelContext(context.container).outline().text == "top -A -B -C -D -E")
    }

    @Test func soDoRowsThatAreAddedToTheStoredArray() throws {
        let fixture = try ListFixture(.direct, "A B")
        for card in [Card](named: "C D E") { fixture.board.storedChildren?.append(card) }
        #expect(fixture.array.names == "A B C D E")
        try settle(fixture)
        try fixture.expect("A B C D E")
    }

    @Test(arguments: 0..<6, [true, false]) func rowsThatAreGivenAnotherOwnerComeLastInTheirOldOrder(
        seed: UInt64, isSaved: Bool
    ) throws {
        let fixture = try ListFixture(.direct, "a b c")
        fixture.context.container.seedPositions(seed)
        let other = try fixture.context.saved(Board("Q"))
        other.children = [Card](named: "W X Y Z")
        if isSaved { try fixture.context.save() }
        for offset in [3, 1, 2] {
            other.children.first { $0.name == ["W", "X", "Y", "Z"][offset] }?.board = fixture.board
        }
        #expect(fixture.array.names == "a b c X Y Z")
        try settle(fixture)
        try fixture.expect("a b c X Y Z")
        try fixture.expect("W", in: other)
    }

    @Test func aRowThatLeavesAndComesBackKeepsItsPlace() throws {
        let fixture = try ListFixture(.direct, "A B C")
        let card = fixture.array[0]
        let other = try fixture.context.saved(Board("Q"))
        card.board = other
        #expect(other.children.names == "A")
        card.board = fixture.board
        try fixture.expect("A B C")
    }

    @Test func oneWhoseRemovalWasSavedComesLast() throws {
        let fixture = try ListFixture(.direct, "A B C")
        let card = fixture.array[0]
        fixture.list.remove(card)
        try fixture.context.save()
        card.board = fixture.board
        #expect(fixture.drawn == "B C A")
        try settle(fixture)
        try fixture.expect("B C A")
    }

    @Test(.disabled(if: Runtime.isIOS17, "Nothing comes between the insertion and the save."))
    func aModelThatIsSavedBeforeAnyListShowsItComesLast() throws {
        let context = try ModelContext.inMemory(Board.self, Folder.self)
        let cards = [Card](named: "P Q")
        for card in cards { context.insert(card) }
        OrderedList(cards, by: \.position).backfill()
        try context.save()
        for name in ["R", "S"] {
            try context.saved(Card(name))
            let other = ModelContext(context.container)
            try other.saved(Folder(name == "R" ? "B" : "A"))
        }
        #expect(try OrderedList(context.all(Card.self), by: \.position).elements.names == "P Q R S")
        #expect(try context.all(Folder.self).allSatisfy { !$0.position.isEmpty })
        #expect(try context.outline().text == "B A")
    }

    @Test func rowsThatOthersBroughtAreNotWritten() throws {
        let fixture = try ListFixture(.direct, "A B C")
        try fixture.setStored("B", key: "", legacy: nil)
        let context = try fixture.store.open(Board.self)
        let board = try context.only(Board.self)
        let keys = board.children.map(\.position)
        for card in board.children { card.name += "'" }
        board.children.append(Card("D"))
        try context.save()
        #expect(board.children.names == "B' A' C' D")
        #expect(board.children.prefix(3).map(\.position) == keys)
    }

    @Test func modelsWithNoOwnerComeLastToo() throws {
        let context = try ModelContext.inMemory(Folder.self)
        let all = OrderedList(in: context, by: \Folder.position)
        all.append(contentsOf: [Folder("A"), Folder("B")])
        try context.save()
        for name in ["C", "D"] { context.insert(Folder(name)) }
        #expect(all.map(\.name) == ["A", "B", "C", "D"])
        #expect(try context.outline().text == "A B C D")
        if Runtime.isIOS17 { all.append(Folder("E")) } else { context.insert(Folder("E")) }
        try context.save()
        #expect(try ModelContext(context.container).outline().text == "A B C D E")
    }

    @Test(arguments: Form.allCases) func mergingListsWritesNoKeys(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        let other = try fixture.context.saved(Board("Q"))
        other.list(form).move([fixture.array[1]], before: nil)
        try fixture.context.save()
        let keys = try fixture.keys()
        fixture.list.merge(other.list(form))
        fixture.context.delete(other)
        try fixture.context.save()
        #expect(Set(fixture.array.map(\.name)) == ["A", "B", "C"])
        #expect(try fixture.keys() == keys)
    }

    @Test(arguments: [nil, 0] as [Int64?], [true, false]) func appendingGivesItAKey(
        legacy: Int64?, byArray: Bool
    ) throws {
        let fixture = try ListFixture(.direct)
        for name in ["A", "B", "C"] {
            let card = child(name, of: fixture, legacy: legacy)
            if byArray { fixture.array.append(card) } else { fixture.list.append(card) }
            try fixture.context.save()
        }
        try fixture.expect("A B C")
        #expect(fixture.array.allSatisfy { Position(key: $0.position) != nil })
    }

    @Test(arguments: [true, false]) func soDoesAppendingItAfterASave(byArray: Bool) throws {
        let fixture = try ListFixture(.direct)
        let card = try fixture.context.saved(child("A", of: fixture))
        if byArray { fixture.array.append(card) } else { fixture.list.append(card) }
        #expect(Position(key: card.position) != nil)
    }

    @Test(arguments: zip(0...3, ["X A B C", "A X B C", "A B X C", "A B C X"]))
    func anInsertDoesNotCountIt(offset: Int, result: String) throws {
        let fixture = try ListFixture(.direct, "A B C")
        fixture.list.insert(child("X", of: fixture), at: offset)
        try fixture.expect(result)
    }

    @Test(arguments: [true, false]) func anOrderThatItAlreadyShowsIsStored(byArray: Bool) throws {
        let fixture = try ListFixture(.direct)
        for name in ["A", "B"] { _ = child(name, of: fixture) }
        let cards = fixture.array
        if byArray { fixture.array = cards } else { fixture.list.reorder(cards) }
        #expect(!cards[0].position.isEmpty)
        #expect(cards[0].position < cards[1].position)
    }
}
