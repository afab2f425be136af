import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Suite struct RemovingTests {
    @Test(arguments: Form.allCases) func theDeleteRuleDecidesARemovedItemsFate(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        fixture.list.remove(try fixture.card("B"))
        try fixture.expect("A C")
        if Runtime.isIOS17 { try fixture.finishRemovals() }
        #expect(try fixture.context.all(Card.self).count == (form == .cascading ? 2 : 3))
        #expect(try fixture.entryCount() == (form == .direct ? 0 : 2))
    }

    @Test(
        .disabled(if: Runtime.isApplesKind, "Apple's rollback leaves loaded models edited"),
        arguments: Form.allCases) func aRemovalCanBeRolledBack(form: Form) throws
    {
        let fixture = try ListFixture(form, "A B C")
        fixture.list.remove(atOffsets: [1])
        fixture.context.rollback()
        fixture.board.name = "Renamed"
        try fixture.expect("A B C")
    }

    @Test(arguments: Form.allCases) func aDeletedItemIsHiddenBeforeAndAfterTheSave(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        fixture.context.delete(try fixture.card("B"))
        #expect(fixture.drawn == "A C")
        #expect(fixture.list.hiddenCount == (form == .direct ? 0 : 1))
        try fixture.expect("A C")
    }

    @Test(arguments: Form.allCases) func deletingLeavesNoEntryInAnyList(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        let card = try fixture.card("B")
        let other = try fixture.context.saved(Board("Q"))
        other.shared = [card, card]
        fixture.list.delete(card)
        try fixture.expect("A")
        #expect(try fixture.context.all(Card.self).names == "A")
        #expect(try fixture.entryCount() == (form == .direct ? 0 : 1))
    }

    @Test(arguments: Form.allCases) func deletingTheOwnerLeavesNoEntry(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        fixture.context.delete(fixture.board)
        try fixture.context.save()
        #expect(try fixture.entryCount() == 0)
        #expect(try fixture.context.all(Card.self).count == ([.cascading, .direct].contains(form) ? 0 : 3))
    }

    @Test(arguments: Form.linked) func aHiddenEntryIsNeitherCountedNorTouched(form: Form) throws {
        let fixture = try ListFixture(form, "X A B")
        try fixture.hide("X")
        let copy = fixture.array
        fixture.array = copy
        #expect(!fixture.context.hasChanges)
        #expect(try !fixture.writes { fixture.list.remove(atOffsets: [0]) }.contains("?"))
        try fixture.expect("B")
        #expect(fixture.list.hiddenCount == 1)
    }

    @Test(arguments: [true, false]) func theEndIsAfterEntriesThatAwaitTheirItems(assigns: Bool) throws {
        let fixture = try ListFixture(.cascading, "A X")
        try fixture.setStored("X", key: "", legacy: .max - 5)
        let entry = try fixture.card("X").superitem
        try fixture.hide("X")
        if assigns { fixture.array.append(Card("B")) } else { fixture.list.append(Card("B")) }
        let late = try fixture.context.saved(Card("X"))
        entry?.item = late
        try fixture.expect("A X B")
    }
}
