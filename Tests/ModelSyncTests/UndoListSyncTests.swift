import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@MainActor @Suite struct UndoListSyncTests {
    let manager = UndoManager()

    private func makePair(_ rule: Rule, _ form: Form) async throws -> Pair {
        let pair = try await Pair(rule, form, "A B C D")
        manager.groupsByEvent = false
        pair.one.context.undoManager = manager
        return pair
    }

    @Test(arguments: Rule.allCases, Form.allCases) func undoingADragLeavesAnotherRowsDrag(
        rule: Rule, form: Form
    ) async throws {
        let pair = try await makePair(rule, form)
        try pair.list(pair.one).move(fromOffsets: [0], toOffset: 4)
        try pair.list(pair.other).move(fromOffsets: [2], toOffset: 0)
        #expect(try await pair.settled() == "C B D A")
        manager.undo()
        #expect(try await pair.settled() == "C A B D")
    }

    @Test(arguments: Rule.allCases, Form.allCases) func undoingADragLeavesALaterDragOfItsRow(
        rule: Rule, form: Form
    ) async throws {
        let pair = try await makePair(rule, form)
        try pair.list(pair.one, "Q").move(
            try ["A", "B"].map { try pair.card($0, on: pair.one) }, before: nil)
        #expect(try await pair.settled("Q") == "A B")
        try pair.list(pair.other, "R").move([pair.card("A", on: pair.other)], before: nil)
        #expect(try await pair.settled("R") == "A")
        manager.undo()
        #expect(try await [pair.settled(), pair.settled("Q"), pair.settled("R")] == ["B C D", "", "A"])
    }

    @Test(
        .disabled(if: Runtime.isApplesKind, "Models that an undo restores vanish at the next save"),
        arguments: Rule.allCases, Form.allCases)
    func anUndoneDeletionReachesOtherDevices(
        rule: Rule, form: Form
    ) async throws {
        let pair = try await makePair(rule, form)
        try pair.list(pair.one).delete(pair.card("B", on: pair.one))
        #expect(try await pair.settled() == "A C D")
        pair.one.context.delete(try pair.one.context.only(Board.self) { $0.name == "P" })
        try await pair.cloud.settle()
        #expect(try pair.other.context.all(Board.self).count == 2)
        manager.undo()
        #expect(try await pair.settled() == "A C D")
        manager.undo()
        #expect(try await pair.settled() == "A B C D")
        #expect(try pair.other.context.all(Card.self).count == 4)
    }

    @Test(
        .disabled(if: Runtime.isApplesKind, "Models that an undo restores vanish at the next save"),
        arguments: Rule.allCases, Form.allCases)
    func aDeletionThatIsUndoneBeforeItIsSentLeavesOneList(
        rule: Rule, form: Form
    ) async throws {
        let pair = try await makePair(rule, form)
        pair.one.context.delete(try pair.one.context.only(Board.self) { $0.name == "P" })
        for step in [{}, manager.undo, manager.redo, manager.undo] {
            step()
            try pair.one.context.save()
        }
        #expect(try await pair.settled() == "A B C D")
        #expect(try pair.other.context.all(Card.self).count == 4)
        #expect(try pair.other.context.all(Board.self).count == 3)
    }

    @Test(arguments: Rule.allCases, Form.allCases) func aNewRowThatAnotherDeviceMovedIsNotTakenAway(
        rule: Rule, form: Form
    ) async throws {
        let pair = try await makePair(rule, form)
        try pair.list(pair.one).append(Card("N"))
        #expect(try await pair.settled() == "A B C D N")
        try pair.list(pair.other, "Q").move([pair.card("N", on: pair.other)], before: nil)
        #expect(try await pair.settled("Q") == "N")
        manager.undo()
        #expect(try await pair.settled("Q") == "N")
    }

    @Test(arguments: Rule.allCases, Form.allCases) func aNewRowThatAnotherDeviceEditedIsNotTakenAway(
        rule: Rule, form: Form
    ) async throws {
        let pair = try await makePair(rule, form)
        try pair.list(pair.one).append(contentsOf: [Card("M"), Card("N")])
        #expect(try await pair.settled() == "A B C D M N")
        try pair.card("N", on: pair.other).name = "O"
        try await pair.cloud.settle()
        // Under the imitation, only a fetch refreshes the card.
        #expect(try pair.one.context.all(Card.self).names.contains("O"))
        manager.undo()
        #expect(try await pair.settled() == "A B C D O")
    }
}
