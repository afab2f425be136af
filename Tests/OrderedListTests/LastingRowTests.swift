import Foundation
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

@Suite struct LastingRowTests {
    typealias ID = OrderedList<Card>.Entry.ID

    func decoded(_ ids: [ID]) throws -> [ID] {
        try JSONDecoder().decode([ID].self, from: JSONEncoder().encode(ids))
    }

    @Test(arguments: Form.allCases) func anIdentityIsEqualInEveryContextAndLaunch(form: Form) throws {
        let fixture = try ListFixture(form, "A B")
        fixture.list.append(Card("C"))
        let early = fixture.list.entries.map(\.id)
        let selection = Set(early)
        #expect(message { try JSONEncoder().encode(early) }.contains("never been saved"))
        try fixture.context.save()
        for context in [ModelContext(fixture.context.container), fixture.context] {
            let ids = try context.only(Board.self).list(form).entries.map(\.id)
            #expect(ids == early)
            #expect(ids.allSatisfy(selection.contains))
        }
        let reopened = try fixture.store.open(Board.self)
        let list = try reopened.only(Board.self).list(form)
        #expect(try decoded(early).map(list.firstIndex(of:)) == [0, 1, 2])
        #expect(try Set(decoded(early)) == Set(list.entries.map(\.id)))
        list.move(ids: [early[2]], after: nil)
        try list.remove(ids: decoded([early[0]]))
        #expect(list.elements.names == "C B")
        #expect(try list.firstIndex(of: decoded(early)[0]) == nil)
        withExtendedLifetime(reopened) {}
    }

    @Test func aRowIsInsertedBesideOneOfTwoRepeats() throws {
        let fixture = try ListFixture(.shared, "A B C")
        fixture.list.insert(fixture.array[0], at: 2)
        let second = fixture.list.entries[2].id
        fixture.list.insert(Card("N"), afterEntry: second)
        try fixture.expect("A B A N C")
        #expect(try fixture.writes { fixture.list.insert(fixture.array[4], beforeEntry: second) } == ["C"])
        try fixture.expect("A B C A N C")
        #expect(fixture.list.firstIndex(of: second) == 3)
        fixture.list.remove(ids: [second])
        fixture.list.insert(Card("X"), afterEntry: second)
        fixture.list.insert(Card("Y"), afterEntry: nil)
        try fixture.expect("Y A B C N C X")
    }

    @Test func rowsAreReorderedByIdentity() throws {
        let fixture = try ListFixture(.shared, "A B C")
        fixture.list.append(fixture.array[0])
        try fixture.context.save()
        let ids = fixture.list.entries.map(\.id)
        let order = try decoded([ids[3], ids[0], ids[1], ids[3], ids[2]])
        #expect(try fixture.writes { fixture.list.reorder(ids: order) } == ["A"])
        #expect(fixture.list.entries.map(\.id) == [ids[3], ids[0], ids[1], ids[2]])
        fixture.list.remove(ids: [ids[0]])
        fixture.list.reorder(ids: [ids[2], ids[0], ids[1]])
        try fixture.expect("A C B")
        fixture.list.reorder(ids: fixture.array.reversed().map(\.persistentModelID))
        try fixture.expect("B C A")
    }

    @Test(arguments: Form.allCases) func offsetsAndItemsGiveEachOther(form: Form) throws {
        let fixture = try ListFixture(form, (0..<40).map { "\($0)" }.joined(separator: " "))
        fixture.list.move(fromOffsets: [3], toOffset: 30)
        let odd = fixture.list.filter { Int($0.name)! % 2 == 1 }
        for list in [fixture.list, odd, odd.page(after: odd.first, limit: 5)] {
            #expect((0..<list.count).map { list[$0] } == list.elements)
            #expect(list.map(list.firstIndex(of:)) == Array(0..<list.count))
            #expect(list.entries.map { list.firstIndex(of: $0.id) } == Array(0..<list.count))
        }
        #expect(try odd.firstIndex(of: fixture.card("2")) == nil)
        #expect(fixture.list.firstIndex(of: Card("new")) == nil)
    }

    @Test(arguments: Form.allCases) func aDifferenceHasTheFewestChanges(form: Form) throws {
        var random = SplitMix64(seed: 1)
        let fixture = try ListFixture(form, "A B C D E F G H I J")
        for round in 0..<20 {
            let old = fixture.list.entries.map(\.id)
            fixture.list.reorder(ids: old.shuffled(using: &random).prefix(round % 11))
            if round % 2 == 0 { fixture.list.insert(Card("N"), at: round / 2) }
            if round % 3 == 0 { fixture.list.remove(atOffsets: [round / 3]) }
            if round % 4 == 0 { try fixture.context.save() }
            let new = fixture.list.entries.map(\.id)
            let difference = fixture.list.difference(from: old)
            #expect(old.applying(difference) == new)
            #expect(difference.count == new.difference(from: old).count)
            #expect(difference == difference.inferringMoves())
        }
        let ids = fixture.list.entries.map(\.id)
        #expect((ids + ids).applying(fixture.list.difference(from: ids + ids)) == ids)
    }

    @Test func aRowThatMovesToAListWithNoOwnerIsKept() throws {
        let fixture = try ListFixture(.cascading, "A B")
        let loose = OrderedList(in: fixture.context, by: \Card.position).filter {
            $0.superitem?.container == nil
        }
        loose.move(ids: [fixture.list.entries[0].id], before: nil)
        try fixture.finishRemovals()
        try fixture.expect("B")
        #expect(try fixture.context.all(Card.self).contains { $0.name == "A" })
    }

    @Test(arguments: Form.allCases, Form.allCases) func aDecodedRowLeavesItsListOfAnyProperty(
        from: Form, to: Form
    ) throws {
        let fixture = try ListFixture(from, "A B")
        let other = try fixture.context.saved(Board("Q"))
        try other.list(to).move(ids: decoded([fixture.list.entries[0].id]), before: nil)
        #expect(fixture.array.names == "B")
        #expect(other[to].names == "A")
    }
}
