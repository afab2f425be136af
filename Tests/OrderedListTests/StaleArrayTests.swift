import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// An array that was copied before the list changed, and is assigned after.
@Suite struct StaleArrayTests {
    /// Copies `A B C`. N then arrives after A.
    func copyBeforeArrival(_ fixture: ListFixture, isDrawn: Bool = true) throws -> [Card] {
        let copy = fixture.array
        try fixture.arrive { $0.insert(Card("N"), at: 1) }
        if isDrawn { #expect(fixture.drawn == "A N B C") }
        return copy
    }

    @Test(arguments: Form.allCases, [true, false]) func aRowThatArrivedStays(form: Form, isDrawn: Bool) throws
    {
        let edits: [(String, ([Card]) -> [Card])] = [
            ("C A N B", { [$0[2], $0[0], $0[1]] }), ("A N B C X", { $0 + [Card("X")] }), ("A N B C", { $0 }),
        ]
        for (result, edit) in edits {
            let fixture = try ListFixture(form, "A B C")
            fixture.array = edit(try copyBeforeArrival(fixture, isDrawn: isDrawn))
            try fixture.expect(result)
        }
    }

    @Test(arguments: Form.allCases) func itStaysThoughTheCopyIsAssignedAgainAndAgain(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        var copy = try copyBeforeArrival(fixture)
        for name in ["X", "Y"] {
            copy.append(Card(name))
            fixture.array = copy
            _ = fixture.drawn
        }
        try fixture.expect("A N B C X Y")
    }

    @Test(arguments: Form.allCases, [true, false]) func itStaysThoughTheCallerHasEditedTheListSince(
        form: Form, saves: Bool
    ) throws {
        let fixture = try ListFixture(form, "A B C")
        let copy = try copyBeforeArrival(fixture)
        fixture.list.delete(copy[1])
        fixture.list.append(Card("X"))
        if saves { try fixture.context.save() }
        #expect(fixture.drawn == "A N C X")
        fixture.array = copy.reversed()
        #expect(fixture.array.filter { $0.name != "N" }.names == "C A")
        #expect(fixture.array.count == 3)
    }

    @Test(arguments: Form.allCases) func aRowThatNobodySawSurvivesEvenAFilter(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        fixture.array = try copyBeforeArrival(fixture, isDrawn: false).filter { $0.name != "B" }
        try fixture.expect("A N C")
    }

    @Test(arguments: Form.allCases) func aFilterOrANewArrayStillRemoves(form: Form) throws {
        let edits: [(String, ([Card]) -> [Card])] = [
            ("A B C", { $0.filter { $0.name != "N" } }), ("X", { _ in [Card("X")] }), ("", { _ in [] }),
            ("C N A", { $0.filter { $0.name != "B" }.reversed() }),
        ]
        for (result, edit) in edits {
            let fixture = try ListFixture(form, "A B C")
            _ = try copyBeforeArrival(fixture)
            fixture.array = edit(fixture.array)
            try fixture.expect(result)
        }
    }

    @Test(arguments: Form.allCases) func anEarlierArrayTakesBackTheCallersOwnAddition(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        let before = fixture.array
        fixture.list.append(Card("X"))
        _ = fixture.drawn
        fixture.array = before
        try fixture.expect("A B")
    }

    @Test(arguments: Form.allCases, 0..<5) func aRowThatWasDeletedMeanwhileStaysDeleted(form: Form, way: Int)
        throws
    {
        let fixture = try ListFixture(form, "A B C")
        let copy = fixture.array
        switch way {
        case 0, 1: fixture.context.delete(copy[1])
        case 2, 3: fixture.list.delete(copy[1])
        default: try fixture.arrive { $0.delete(atOffsets: [1]) }
        }
        if way % 2 == 1 { try fixture.context.save() }
        fixture.array = copy.reversed()
        try fixture.expect("C A")
        #expect(try fixture.context.all(Card.self).count == 2)
    }

    @Test(arguments: Form.withoutRepeats) func aRowThatOthersMovedAwayStaysThereUntilItIsAskedFor(form: Form)
        throws
    {
        let fixture = try ListFixture(form, "A B C")
        let other = try fixture.context.saved(Board("Q"))
        let copy = fixture.array
        try fixture.arrive { list in
            let card = list.elements[1]
            try? card.modelContext?.only(Board.self) { $0.name == "Q" }.list(form).move([card], before: nil)
        }
        #expect(fixture.drawn == "A C")
        fixture.array = copy.reversed()
        try fixture.expect("C A")
        try fixture.expect("B", in: other)
        fixture.array = fixture.array + [copy[1]]
        try fixture.expect("C A B")
    }

    @Test(arguments: Form.allCases) func twoListsCanSwapTheirArrays(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        let other = try fixture.context.saved(Board("Q"))
        other[form] = [Card](named: "X Y")
        let first = fixture.array
        let second = other[form]
        try fixture.context.save()
        fixture.array = second
        other[form] = first
        try fixture.expect("X Y")
        try fixture.expect("A B", in: other)
    }

    @Test func aRowThatWasGivenItsOwnerMeanwhileStays() throws {
        let fixture = try ListFixture(.direct, "A B")
        let copy = fixture.array
        fixture.give("N")
        try fixture.context.save()
        #expect(fixture.drawn == "A B N")
        fixture.array = copy.reversed()
        #expect(fixture.array.filter { $0.name != "N" }.names == "B A")
        #expect(fixture.array.count == 3)
    }

    @Test(arguments: Form.allCases) func aDeletedRowThatWasNeverSavedStaysDeleted(form: Form) throws {
        let fixture = try ListFixture(form, "A")
        fixture.list.append(contentsOf: [Card](named: "B C"))
        let copy = fixture.array
        fixture.context.delete(copy[1])
        try fixture.context.save()
        fixture.array = copy.reversed()
        try fixture.expect("C A")
    }

    @Test(arguments: Form.withoutRepeats) func theRowsOfADeletedOwnerCanStillBeAssignedToAnother(form: Form)
        throws
    {
        let fixture = try ListFixture(form, "A B")
        let other = try fixture.context.saved(Board("Q"))
        let cards = fixture.array
        fixture.context.delete(fixture.board)
        other[form] = cards
        try fixture.expect("A B", in: other)
    }
}
