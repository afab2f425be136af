import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Suite struct StrayTests {
    /// Leaves a row without its owner, as sync does when another device has deleted that.
    func orphan(_ name: String, in fixture: ListFixture) throws {
        let card = try fixture.card(name)
        card.board = nil
        card.superitem?.container = nil
        card.pin?.container = nil
        card.shares?.first?.container = nil
        try fixture.context.save()
    }

    @Test(arguments: Form.linked, [true, false]) func aHiddenEntryCanBeListedAndPurged(
        form: Form, savesFirst: Bool
    ) throws {
        let fixture = try ListFixture(form, "A B")
        if savesFirst { try fixture.hide("B") } else { fixture.context.delete(try fixture.card("B")) }
        let strays = try Board.property(form).strays(in: fixture.context)
        #expect(strays.map(\.element) == [nil])
        #expect(strays.map(\.ownerID) == [fixture.board.persistentModelID])
        #expect(fixture.list.strays.map(\.id) == strays.map(\.id))
        for stray in strays { stray.purge() }
        try fixture.expect("A")
        #expect(try fixture.entryCount() == 1)
    }

    @Test(arguments: Form.allCases) func rowsWithNoOwnerCanBeAdoptedInOrder(form: Form) throws {
        let fixture = try ListFixture(form, "A B C")
        for name in ["B", "A"] { try orphan(name, in: fixture) }
        let strays = try Board.property(form).strays(in: fixture.context)
        #expect(!fixture.context.hasChanges)
        #expect(try fixture.writes { fixture.list.adopt(strays) } == ["A", "B"])
        try fixture.expect("C A B")
        #expect(try Board.property(form).strays(in: fixture.context).isEmpty)
    }

    @Test(arguments: Form.allCases) func purgingFollowsTheDeleteRule(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        try orphan("A", in: fixture)
        for stray in try Board.property(form).strays(in: fixture.context) { stray.purge() }
        try fixture.expect("B")
        #expect(try fixture.context.all(Card.self).count == ([.cascading, .direct].contains(form) ? 1 : 2))
        #expect(try fixture.entryCount() == (form == .direct ? 0 : 1))
    }

    @Test(arguments: Form.allCases) func whatHasFoundItsPlaceIsNotPurged(form: Form) throws {
        let fixture = try ListFixture(form, "A")
        try orphan("A", in: fixture)
        let strays = try Board.property(form).strays(in: fixture.context)
        fixture.list.adopt(strays)
        for stray in strays { stray.purge() }
        try fixture.expect("A")
    }

    @Test func childrenThatWereNeverListedOrAreRootsAreNotStrays() throws {
        let context = try ModelContext.inMemory(Board.self, Folder.self)
        let board = try context.saved(Board())
        context.insert(Card("unlisted"))
        board.children = [Card("pinned")]
        board.pins.append(board.children.removeFirst())
        OrderedList(in: context, by: \Folder.position).append(Folder("root"))
        try context.save()
        #expect(try Board.$children.strays(in: context).isEmpty)
        #expect(try Folder.$folders.strays(in: context).isEmpty)
    }
}
