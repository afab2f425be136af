import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Where lists meet deletions, cascades and saves.
@Suite struct DeletionTests {
    @Test(arguments: Form.allCases, [true, false]) func aDeletedItemCanBeAddedAgainBeforeTheSave(
        form: Form, byArray: Bool
    ) throws {
        let fixture = try ListFixture(form, "A B C")
        let card = try fixture.card("B")
        fixture.list.delete(card)
        if byArray { fixture.array.insert(card, at: 1) } else { fixture.list.insert(card, at: 1) }
        try fixture.expect("A B C")
        #expect(try fixture.entryCount() == (form == .direct ? 0 : 3))
    }

    @Test(arguments: Form.allCases, Form.allCases) func itCanJoinAnotherPropertysListToo(
        form: Form, other: Form
    ) throws {
        let fixture = try ListFixture(form, "A")
        let card = try fixture.card("A")
        fixture.list.delete(card)
        fixture.board[other].append(card)
        try fixture.finishRemovals()
        #expect(try fixture.store.open(Board.self).only(Board.self) { $0.name == "P" }[other].names == "A")
    }

    @Test(arguments: [true, false]) func itsOwnChildrenComeBackWithIt(isLinked: Bool) throws {
        let context = try ModelContext.inMemory(Folder.self)
        let root = try context.saved(Folder("root"))
        let array: ReferenceWritableKeyPath<Folder, [Folder]> = isLinked ? \.links : \.folders
        let branch = Folder("branch")
        root[keyPath: array] = [branch]
        branch[keyPath: array] = [Folder("leaf")]
        try context.save()
        (isLinked ? root.$links : root.$folders).delete(branch)
        root[keyPath: array].append(branch)
        try context.save()
        let reread = try ModelContext(context.container).only(Folder.self) { $0.name == "root" }
        #expect(reread[keyPath: array].flatMap { $0[keyPath: array] }.map(\.name) == ["leaf"])
    }

    @Test(arguments: Form.allCases) func deletingRefreshesAView(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        let change = Change { _ = fixture.array }
        fixture.list.delete(atOffsets: [0])
        #expect(change.hasHappened)
    }

    @Test(.disabled(if: Runtime.isIOS17, "There is no willSave"), arguments: Form.linked)
    func rowsThatAnObserverOfTheSaveRemovesAreDeleted(form: Form) throws {
        // The list's own observer was registered when the first owner was made, so it is called first.
        let fixture = try ListFixture(form, "A B C")
        nonisolated(unsafe) let list = fixture.list
        let token = NotificationCenter.default.addObserver(
            forName: ModelContext.willSave, object: fixture.context, queue: nil
        ) { _ in
            list.removeAll { $0.name != "A" }
        }
        defer { NotificationCenter.default.removeObserver(token) }
        fixture.board.name = "Renamed"
        try fixture.context.save()
        #expect(try fixture.entryCount() == 1)
        #expect(try fixture.context.all(Card.self).count == (form == .cascading ? 1 : 3))
    }

    @Test(arguments: Form.linked, [true, false]) func theSaveAfterTheNextEditDeletesADetachedEntry(
        form: Form, savesBetween: Bool
    ) throws {
        let fixture = try ListFixture(form, "A B C")
        fixture.list.remove(atOffsets: [0])
        if savesBetween { try fixture.context.save() }
        fixture.list.move(fromOffsets: [1], toOffset: 0)
        try fixture.expect("C B")
        #expect(try fixture.entryCount() == 2)
        #expect(try fixture.context.all(Card.self).count == (form == .cascading ? 2 : 3))
    }

    @Test(arguments: Form.allCases) func severalRemovalsAndInsertionsWriteOnlyTheirRows(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        let writes = try fixture.writes {
            let cards = [fixture.array.removeFirst(), fixture.array.removeFirst()]
            for card in cards { fixture.array.append(card) }
        }
        #expect(writes == ["A", "B"])
        try fixture.expect("C A B")
    }

    @Test(arguments: Form.allCases) func aRemovalThatWasRolledBackDeletesNothingLater(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        fixture.list.remove(atOffsets: [1])
        fixture.context.rollback()
        try fixture.finishRemovals()
        #expect(try fixture.store.open(Board.self).only(Board.self) { $0.name == "P" }[form].names == "A B C")
    }

    @Test(arguments: Form.allCases) func anOwnerWhoseDeletionWasSavedStaysDeleted(form: Form) throws {
        let fixture = try ListFixture(form)
        let card = try fixture.context.saved(Card("A"))
        fixture.context.delete(fixture.board)
        try fixture.context.save()
        fixture.list.append(card)
        try fixture.context.save()
        #expect(try fixture.context.all(Board.self).isEmpty)
    }

    @Test(arguments: [true, false]) func aMoveTakesFromTheOneListThatIsLeft(savesBetween: Bool) throws {
        let fixture = try ListFixture(.shared, "S")
        let card = try fixture.card("S")
        let q = try fixture.context.saved(Board("Q"))
        let r = try fixture.context.saved(Board("R"))
        q.shared = [card]
        try fixture.context.save()
        q.$shared.remove(card)
        if savesBetween { try fixture.context.save() }
        r.$shared.move([card], before: nil)
        try fixture.expect("")
        try fixture.expect("S", in: r)
    }

    static let pairs: [(Form, Form)] = [
        (.cascading, .nullifying), (.cascading, .direct), (.direct, .shared), (.direct, .cascading),
    ]

    @Test(arguments: pairs) func deletingAnOwnerSparesWhatAnotherPropertyLists(form: Form, other: Form) throws
    {
        let fixture = try ListFixture(form, "A B")
        try fixture.context.saved(Board("Q"))[other] = [fixture.card("A")]
        try fixture.context.save()
        guard !Runtime.isIOS17 else {
            return #expect(
                ListWarnings.issued.contains {
                    $0.contains("Board.\(form == .direct ? "storedChildren" : "orderedCards") is in")
                })
        }
        // A new launch, in which no list has been used.
        let context = try fixture.store.open(Board.self)
        context.delete(try context.only(Board.self) { $0.name == "P" })
        try context.save()
        let reopened = try fixture.store.open(Board.self)
        #expect(try reopened.all(Card.self).names == "A")
        #expect(try reopened.only(Board.self)[other].names == "A")
    }

    @Test(arguments: pairs) func deletingBothOwnersDeletesTheItem(form: Form, other: Form) throws {
        let fixture = try ListFixture(form, "A")
        try fixture.context.saved(Board("Q"))[other] = [fixture.card("A")]
        for board in try fixture.context.all(Board.self) { fixture.context.delete(board) }
        try fixture.context.save()
        #expect(try fixture.context.all(Card.self).isEmpty)
    }

    @Test func aRemovalSparesWhatADirectListHolds() throws {
        let fixture = try ListFixture(.cascading, "A")
        fixture.board.children.append(fixture.board.cards.removeFirst())
        try fixture.finishRemovals()
        #expect(fixture.board.children.names == "A")
    }

    @Test(arguments: [true, false]) func aSavedRowIsNotMovedIntoABranchThatIsBeingDeleted(isLinked: Bool)
        throws
    {
        let context = try ModelContext.inMemory(Folder.self)
        let folders = try ["top", "child", "X"].map { try context.saved(Folder($0)) }
        (isLinked ? folders[0].$links : folders[0].$folders).append(folders[1])
        try context.save()
        context.delete(folders[0])
        (isLinked ? folders[1].$links : folders[1].$folders).append(folders[2])
        #expect(try !context.outline().move([folders[2]], under: folders[1], before: nil))
        try context.save()
        #expect(try context.all(Folder.self).map(\.name) == ["X"])
    }

    @Test(arguments: Form.allCases, [true, false]) func anAdditionThatWasRolledBackLeavesNoTrace(
        form: Form, isSaved: Bool
    ) throws {
        let fixture = try ListFixture(form, "A")
        let other = try fixture.context.saved(Board("Q"))
        let card = Card("X")
        if isSaved { try fixture.context.saved(card) }
        fixture.list.append(card)
        let id = fixture.list.entries[1].id
        fixture.context.rollback()
        _ = try fixture.context.all(Board.self)
        if form != .direct { other.list(form).move(ids: [id], before: nil) }
        #expect(other.list(form).page(after: card, limit: 1).isEmpty)
        other.list(form).append(contentsOf: Set([card]))
        try fixture.expect("A")
        try fixture.expect("X", in: other)
    }
}
