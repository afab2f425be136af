import Foundation
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

// What these assert is this package's undo. Apple's differs between versions.
#if os(Linux)
extension ModelContext {
    /// Gives the context a manager for which each edit is a step.
    fileprivate func startUndo() -> UndoManager {
        let manager = UndoManager()
        manager.groupsByEvent = false
        undoManager = manager
        return manager
    }
}

@Suite struct ListUndoTests {
    @Test(
        .disabled(if: Runtime.isApplesKind, "Models that an undo restores vanish at the next save"),
        arguments: Form.allCases, [true, false])
    func eachEditIsOneStep(form: Form, saves: Bool) throws {
        let fixture = try ListFixture(form, "A B C")
        let manager = fixture.context.startUndo()
        let edits: [(String, () throws -> Void)] = [
            ("B C A", { fixture.list.move(fromOffsets: [0], toOffset: 3) }),
            ("B X Y C A", { fixture.list.insert(contentsOf: [Card](named: "X Y"), at: 1) }),
            ("B Y C A", { fixture.list.remove(try fixture.card("X")) }),
            ("A B C Y", { fixture.list.sort { $0.name < $1.name } }),
            ("Y B C A", { fixture.array.swapAt(0, 3) }),
            ("Y C A", { fixture.list.delete(try fixture.card("B")) }),
            ("Z", { fixture.array = [Card("Z")] }),
        ]
        func check(_ names: String) throws {
            if saves { try fixture.expect(names) } else { #expect(fixture.array.names == names) }
        }
        for (names, edit) in edits {
            try edit()
            try check(names)
        }
        #expect(manager.undoCount == edits.count)
        for names in (["A B C"] + edits.map(\.0)).reversed().dropFirst() {
            manager.undo()
            try check(names)
        }
        try fixture.expect("A B C")
        #expect(try fixture.context.all(Card.self).count == 3)
        #expect(try fixture.entryCount() == (form == .direct ? 0 : 3))
        for (names, _) in edits {
            manager.redo()
            try check(names)
        }
        try fixture.expect("Z")
        #expect(try fixture.entryCount() == (form == .direct ? 0 : 1))
    }

    @Test(.disabled(if: Runtime.isApplesKind, "Models that an undo restores vanish at the next save"))
    func undoingADeletionRestoresItsPlaceInEveryList() throws {
        let fixture = try ListFixture(.cascading, "A B C")
        for form in Form.allCases.dropFirst() { fixture.board[form] = fixture.array }
        try fixture.context.save()
        let manager = fixture.context.startUndo()
        fixture.list.delete(try fixture.card("B"))
        try fixture.expect("A C")
        manager.undo()
        try fixture.expect("A B C")
        let reopened = try fixture.store.open(Board.self)
        #expect(
            try Form.allCases.map { try reopened.only(Board.self)[$0].names }
                == Form.allCases.map { _ in "A B C" })
    }

    @Test(
        .disabled(if: Runtime.isApplesKind, "Models that an undo restores vanish at the next save"),
        arguments: Form.allCases)
    func undoingAnOwnersDeletionRestoresItemsThatWereSpared(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        let other = try fixture.context.saved(Board("Q"))
        other[form == .shared ? .nullifying : .shared] = [try fixture.card("A")]
        try fixture.context.save()
        let manager = fixture.context.startUndo()
        fixture.context.delete(fixture.board)
        try fixture.context.save()
        #expect(manager.undoCount == 1)
        manager.undo()
        try fixture.expect("A B")
        #expect(other[form == .shared ? .nullifying : .shared].names == "A")
    }

    @Test func anItemWhoseRemovalWasRedoneCanStillJoinAnotherList() throws {
        let fixture = try ListFixture(.cascading, "A B")
        let manager = fixture.context.startUndo()
        let card = try fixture.card("A")
        fixture.list.remove(card)
        manager.undo()
        try fixture.context.save()
        manager.redo()
        fixture.board.$pins.append(card)
        try fixture.expect("B")
        #expect(try fixture.store.open(Board.self).only(Board.self).pins.names == "A")
    }

    @Test func anEntryWhoseInsertionWasUndoneIsNotUsedAgain() throws {
        let fixture = try ListFixture(.shared)
        let card = try fixture.context.saved(Card("A"))
        let manager = fixture.context.startUndo()
        fixture.list.append(card)
        fixture.list.remove(card)
        for _ in 0..<2 { manager.undo() }
        fixture.list.append(card)
        try fixture.expect("A")
        #expect(try fixture.entryCount() == 1)
    }

    @Test(arguments: Form.allCases) func aViewOfALongListHearsOfAnUndo(form: Form) throws {
        let names = (0..<40).map(String.init).joined(separator: " ")
        let fixture = try ListFixture(form, names)
        let manager = fixture.context.startUndo()
        fixture.list.move(fromOffsets: [0], toOffset: 40)
        let change = Change { _ = fixture.array }
        manager.undo()
        #expect(change.hasHappened)
        try fixture.expect(names)
    }

    @Test(.disabled(if: Runtime.isApplesKind, "Models that an undo restores vanish at the next save"))
    func anOutlineMoveIsOneStepAndADeletedBranchComesBack() throws {
        let context = try ModelContext.inMemory(Folder.self)
        let folders = ["A", "B", "C"].map(Folder.init)
        for folder in folders { context.insert(folder) }
        try context.outline().move(folders, under: nil, before: nil)
        try context.save()
        let manager = context.startUndo()
        try context.outline().move([folders[2], folders[0]], under: folders[1], before: nil)
        try context.outline().indent(folders[2])
        try context.outline().children(of: nil).delete(folders[1])
        try context.save()
        for text in ["", "B -A --C", "B -A -C", "A B C"] {
            try context.save()
            #expect(try context.outline().text == text)
            manager.undo()
        }
    }

    @Test(arguments: 1...rounds(25) as ClosedRange<UInt64>) func anyEditsUndoneAndRedoneGiveTheEarlierLists(
        seed: UInt64
    ) throws {
        var random = SplitMix64(seed: seed)
        let context = try ModelContext.inMemory(Board.self)
        let all = try ["P", "Q", "R"].map { try context.saved(Board($0)) }
        var boards: [Board] { all.filter { $0.modelContext != nil && !$0.isDeleted } }
        // Long lists keep their order, which an undo must not leave behind.
        boards[0][Form.allCases[Int(seed % 4)]] = (0..<(seed % 3 == 0 ? 18 : 3)).map { Card("c\($0)") }
        try context.save()
        let manager = context.startUndo()
        func state(_ boards: [Board]) -> [String] {
            boards.flatMap { board in Form.allCases.map { board[$0].names } }
        }
        var states = [state(boards)]
        for step in 0..<50 {
            let list = boards[Int(random.next() % 6) % boards.count].list(
                Form.allCases[Int((seed + random.next() % 2) % 4)])
            let listed = boards.flatMap { board in Form.allCases.flatMap { board[$0] } }
            let card = listed.randomElement(using: &random)
            let offset = Int.random(in: 0...list.elements.count, using: &random)
            let depth = manager.undoCount
            let choice = random.next() % 11
            switch choice {
            case 0, 1: for _ in 0...random.next() % 4 { manager.undo() }
            case 2: for _ in 0...random.next() % 4 { manager.redo() }
            case 3: list.insert(Card("n\(step)"), at: offset)
            case 4: card.map { list.insert($0, at: offset) }
            case 5: card.map { list.move([$0], before: list.elements.first) }
            case 6: card.map(list.remove)
            case 7: card.map(list.delete)
            case 8: list.reorder(list.elements.shuffled(using: &random))
            // Apple's cascade hides shared items until the save spares them.
            case 9 where boards.count > 1 && !Runtime.isApplesKind:
                context.delete(boards[offset % boards.count])
            default: list.remove(atOffsets: [offset])
            }
            if let card, choice == 4 || choice == 5 {
                try #require(list.elements.contains(card), "step \(step)")
            }
            if choice > 2 && manager.undoCount > depth { states = states[...depth] + [state(boards)] }
            try #require(state(boards) == states[manager.undoCount], "step \(step)")
            // On Apple's store, models that an undo restores vanish at the next save.
            guard random.next() % 3 == 0, !Runtime.isApplesKind else { continue }
            try context.save()
            let other = ModelContext(context.container)
            try #require(
                state(try other.all(Board.self).sorted { $0.name < $1.name }) == states[manager.undoCount],
                "step \(step)")
            let entries =
                try other.all(Board.OrderedCard.self).count + other.all(Board.Pin.self).count
                + other.all(Board.SharedCard.self).count
            try #require(
                entries == boards.flatMap { board in Form.linked.flatMap { board[$0] } }.count, "step \(step)"
            )
        }
    }
}
#endif
