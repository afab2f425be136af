import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Edits of the generated array, in place. Lists of 4 are sorted at each call, and those of 24 are kept.
@Suite struct ArrayEditTests {
    static func names(_ count: Int) -> String { (0..<count).map { "\(100 + $0)" }.joined(separator: " ") }

    @Test(arguments: Form.allCases, [2, 3]) func aSwapByThreeAssignmentsKeepsEveryRow(form: Form, other: Int)
        throws
    {
        let fixture = try ListFixture(form, "A B C D")
        let first = fixture.array[0]
        fixture.array[0] = fixture.array[other]
        fixture.array[other] = first
        try fixture.expect(other == 2 ? "C B A D" : "D B C A")
        #expect(try fixture.context.all(Card.self).count == 4)
    }

    @Test(arguments: Form.withoutRepeats, [true, false]) func assigningARowOverAnotherSwapsThem(
        form: Form, inPlace: Bool
    ) throws {
        let fixture = try ListFixture(form, "A B C D")
        var copy = fixture.array
        copy[0] = copy[2]
        if inPlace { fixture.array[0] = fixture.array[2] } else { fixture.array = copy }
        try fixture.expect("C B A D")
    }

    @Test(arguments: Form.allCases, [5, 24]) func anInsertionSortKeepsEveryRow(form: Form, count: Int) throws
    {
        var random = SplitMix64(seed: 1)
        let fixture = try ListFixture(
            form, Self.names(count).split(separator: " ").shuffled(using: &random).joined(separator: " "))
        for end in 1..<count {
            let card = fixture.array[end]
            var place = end
            while place > 0 && fixture.array[place - 1].name > card.name {
                fixture.array[place] = fixture.array[place - 1]
                place -= 1
            }
            fixture.array[place] = card
        }
        try fixture.expect(Self.names(count))
        #expect(try fixture.context.all(Card.self).count == count)
    }

    @Test(arguments: Form.withoutRepeats, [true, false]) func rowsOfTwoListsCanBeSwapped(
        form: Form, atOnce: Bool
    ) throws {
        let fixture = try ListFixture(form, "A B")
        let other = try fixture.context.saved(Board("Q"))
        other[form] = [Card](named: "X Y")
        if atOnce {
            swap(&fixture.array[0], &other[form][0])
        } else {
            let first = fixture.array[0]
            fixture.array[0] = other[form][0]
            other[form][0] = first
        }
        try fixture.expect("X B")
        try fixture.expect("A Y", in: other)
    }

    @Test(arguments: Form.allCases, [4, 24]) func whatAnotherContextSavesDuringAnEditStays(
        form: Form, count: Int
    ) throws {
        let edits: [(inout [Card]) -> Void] = [
            { $0.append(Card("M")) }, { $0.swapAt(0, 1) }, { $0.removeFirst() }, { $0 = [] },
        ]
        for edit in edits {
            let fixture = try ListFixture(form, Self.names(count))
            var expected = fixture.array
            edit(&expected)
            func interrupted(_ cards: inout [Card]) throws {
                try fixture.elsewhere { $0.append(Card("N")) }
                edit(&cards)
            }
            try interrupted(&fixture.array)
            try fixture.context.save()
            let stored = try fixture.store.open(Board.self).only(Board.self)[form]
            #expect(stored.count { $0.name == "N" } == 1)
            #expect(stored.filter { $0.name != "N" }.names == expected.names)
        }
    }

    @Test(arguments: Form.allCases, [4, 24]) func whatChangesDuringAnEditIsNotUndone(form: Form, count: Int)
        throws
    {
        let fixture = try ListFixture(form, Self.names(count))
        var expected = fixture.array
        let list = fixture.list
        func edit(_ cards: inout [Card]) {
            list.remove(atOffsets: [1])
            list.move(fromOffsets: [0], toOffset: 2)
            cards.append(Card("M"))
        }
        edit(&fixture.array)
        expected.replaceSubrange(0...2, with: [expected[2], expected[0]])
        try fixture.expect(expected.names + " M")
    }

    @Test(arguments: Form.allCases) func anEditThatThrowsKeepsWhatItDid(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        func edit(_ cards: inout [Card]) throws {
            cards.reverse()
            throw CancellationError()
        }
        #expect(throws: CancellationError.self) { try edit(&fixture.array) }
        try fixture.expect("B A")
    }
}
