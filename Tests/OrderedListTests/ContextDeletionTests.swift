import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Rows that are deleted through the context, as Xcode's template and most tutorials do.
@Suite struct ContextDeletionTests {
    static let loops: [([Int], String)] = [
        ([0, 1], "C D"), ([2, 3], "A B"), ([3, 0, 2], "B"), ([0, 1, 2, 3], ""),
    ]

    @Test(arguments: Form.allCases, loops) func aLoopOverOffsetsDeletesThoseRows(
        form: Form, loop: (offsets: [Int], left: String)
    ) throws {
        let reads: [(ListFixture) -> [Card]] = [
            { $0.array }, { $0.list.elements }, { $0.list.entries.map(\.element) },
            { $0.list.filter { _ in true }.elements }, { $0.list.page(limit: 4).elements },
        ]
        for read in reads {
            let fixture = try ListFixture(form, "A B C D")
            for offset in loop.offsets { fixture.context.delete(read(fixture)[offset]) }
            #expect(fixture.list.count == 4)
            try fixture.context.save()
            try fixture.expect(loop.left)
        }
    }

    @Test(arguments: Form.allCases) func soItDoesInAListWhoseOrderIsKept(form: Form) throws {
        let fixture = try ListFixture(form, (0..<40).map(String.init).joined(separator: " "))
        for offset in 1..<39 { fixture.context.delete(fixture.array[offset]) }
        try fixture.context.save()
        try fixture.expect("0 39")
    }

    @Test func soItDoesAmongRowsThatWereOnlyGivenTheirOwner() throws {
        let fixture = try ListFixture(.direct, "A")
        for name in ["B", "C", "D"] { fixture.give(name) }
        for offset in [1, 2] { fixture.context.delete(fixture.array[offset]) }
        #expect(fixture.drawn == "A D")
        if Runtime.isIOS17 { try fixture.finishRemovals() }
        try fixture.expect("A D")
    }

    @Test func soItDoesInListsWithNoOwner() throws {
        let context = try ModelContext.inMemory(Folder.self)
        let all = OrderedList(in: context, by: \Folder.position)
        all.append(contentsOf: "ABCDEFGH".map { Folder(String($0)) })
        try context.save()
        let lists: [() throws -> OrderedList<Folder>] = [
            { all }, { all.page(limit: 3) }, { try context.outline().roots },
            { OrderedList(try context.all(Folder.self), by: \.position) },
        ]
        for (list, left) in zip(lists, ["CDEFGH", "EFGH", "GH", ""]) {
            let list = try list()
            for offset in [0, 1] { context.delete(list.elements[offset]) }
            try context.save()
            #expect(all.map(\.name).joined() == left)
        }
    }

    @Test(arguments: [([1, 2], "R -C -D"), ([3, 4], "R -A --a -B"), ([0, 1], "")])
    func soItDoesAmongAnOutlinesRows(offsets: [Int], left: String) throws {
        let context = try ModelContext.inMemory(Folder.self)
        let root = try context.saved(Folder("R"))
        root.folders = ["A", "B", "C", "D"].map(Folder.init)
        root.folders[0].folders = [Folder("a")]
        try context.save()
        let outline = try context.outline()
        for offset in offsets { context.delete(outline.rows { $0 === root }[offset].element) }
        #expect(withObservationTracking({ outline.text }, onChange: {}) == left)
        try context.save()
        #expect(try ModelContext(context.container).outline().text == left)
    }

    @Test(arguments: Form.allCases) func deletingAndThenRemovingAtTheSameOffsetsTakesOnlyThose(form: Form)
        throws
    {
        let fixture = try ListFixture(form, "A B C D E")
        fixture.context.delete(fixture.array[1])
        fixture.array.remove(at: 1)
        #expect(fixture.array.names == "A C D E")
        for offset in [0, 2] { fixture.context.delete(fixture.array[offset]) }
        fixture.list.remove(atOffsets: [0, 2])
        try fixture.expect("C E")
    }

    @Test(arguments: Form.allCases) func theListsNextEditEndsTheHold(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        let other = try fixture.context.saved(Board("Q"))
        fixture.context.delete(fixture.array[0])
        other.list(form).append(Card("X"))
        #expect(fixture.array.names == "A B C")
        fixture.list.move(fromOffsets: [2], toOffset: 1)
        try fixture.expect("C B")
    }

    @Test(arguments: Form.allCases) func aViewIsNeverShownTheRow(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        fixture.context.delete(fixture.array[0])
        #expect(fixture.drawn == "B C")
    }

    @MainActor @Test(arguments: Form.allCases) func theMainActorsNextTurnEndsTheHoldAndRefreshesViews(
        form: Form
    )
        async throws
    {
        let fixture = try ListFixture(form, "A B C")
        let view = Change { _ = fixture.array }
        fixture.context.delete(fixture.array[0])
        #expect(fixture.drawn == "B C")
        #expect(fixture.array.names == "A B C")
        await withCheckedContinuation { next in DispatchQueue.main.async { next.resume() } }
        #expect(view.hasHappened)
        try fixture.expect("B C")
    }

    @Test(arguments: Form.allCases) func aDeletionThatIsTakenBackKeepsItsPlace(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        let card = fixture.array[1]
        fixture.context.delete(card)
        fixture.list.append(Card("D"))
        fixture.context.insert(card)
        try fixture.expect("A B C D")
    }

    @Test(arguments: Form.linked) func theItemsEntriesGoWithIt(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        if form == .shared { fixture.list.append(fixture.array[1]) }
        fixture.context.delete(fixture.array[1])
        try fixture.context.save()
        if Runtime.isIOS17 { fixture.list.move(fromOffsets: [0], toOffset: 2) }
        try fixture.expect(Runtime.isIOS17 ? "C A" : "A C")
        #expect(try fixture.entryCount() == 2)
        #expect(fixture.list.hiddenCount == 0)
    }

    @Test(arguments: Form.linked) func anEntryWhoseItemHasNotArrivedStays(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        try fixture.hide("B")
        let context = try fixture.store.open(Board.self)
        let list = try context.only(Board.self).list(form)
        context.delete(list.elements[0])
        list.append(Card("D"))
        try context.save()
        #expect(list.strays.contains { $0.element == nil })
    }

    @Test(arguments: Form.allCases) func aRemovedOwnersListIsEmptyAndTakesNothing(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        fixture.context.delete(fixture.board)
        try fixture.context.save()
        fixture.list.append(Card("C"))
        #expect(fixture.array.isEmpty)
        #expect(try fixture.context.all(Board.self).isEmpty)
    }

    @Test(arguments: [Form.cascading, .direct]) func aModelThatAnotherContextDeletedIsNeverRead(form: Form)
        throws
    {
        let fixture = try ListFixture(form, "A B C")
        let first = ModelContext(fixture.context.container)
        let second = ModelContext(fixture.context.container)
        let board = try first.only(Board.self)
        #expect(form == .direct ? board.storedChildren?.count == 3 : board.orderedCards?.count == 3)
        let card = try second.only(Card.self) { $0.name == "A" }
        let owner = try #require(card.board ?? card.superitem?.container)
        fixture.list.delete(atOffsets: [1])
        try fixture.context.save()
        #expect(board[form].names == "A C")
        fixture.context.delete(fixture.board)
        try fixture.context.save()
        #expect(owner[form].isEmpty)
    }

    @Test(
        .disabled(if: Runtime.isIOS17, "Nothing comes between the deletion and the save."),
        arguments: Form.allCases)
    @MainActor func aListThatWasNeverOpenedCanBeDeletedWithUndoOn(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        let context = try fixture.store.open(Board.self)
        context.undoManager = UndoManager()
        context.delete(try context.only(Board.self))
        try context.save()
        #expect(try context.all(Card.self).count == (form == .cascading || form == .direct ? 0 : 2))
    }
}
