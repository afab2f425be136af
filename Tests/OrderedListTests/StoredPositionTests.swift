import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Suite struct StoredPositionTests {
    func fixture(_ form: Form, _ rows: [(key: String, legacy: Int64?)]) throws -> ListFixture {
        let names = ["A", "B", "C", "D"].prefix(rows.count)
        let fixture = try ListFixture(form, names.joined(separator: " "))
        for (name, row) in zip(names, rows) { try fixture.setStored(name, key: row.key, legacy: row.legacy) }
        return fixture
    }

    @Test(arguments: [Form.cascading, .direct]) func anInsertFitsBetweenLegacyValues(form: Form) throws {
        let fixture = try fixture(form, [("", 100), ("", 104)])
        let card = Card("X")
        #expect(Set(try fixture.writes { fixture.list.insert(card, at: 1) }) == ["X"])
        let order = try #require(card.superitem?.order ?? Position(key: card.position)?.order)
        #expect((101...103).contains(order))
        try fixture.expect("A X B")
    }

    static let awkwardRows: [[(key: String, legacy: Int64?)]] = [
        [(Position(order: 5).key + "c", 5), (Position(order: 5).key + "c", 5)],
        [("", nil), ("", nil)],
        [("junk", nil), ("", 3)],
        [("", .min), ("", .max)],
        [("", .min), ("", .min)],
        [("", .max), ("", .max)],
        [("", nil), ("", .min)],
    ]

    @Test(arguments: [Form.cascading, .direct], 0..<awkwardRows.count)
    func anInsertLandsWhereAskedAmongAwkwardRows(form: Form, index: Int) throws {
        for offset in 0...2 {
            let fixture = try fixture(form, Self.awkwardRows[index])
            var expected = fixture.array
            expected.insert(Card("X"), at: offset)
            fixture.list.insert(expected[offset], at: offset)
            try fixture.expect(expected.names)
        }
    }

    @Test(arguments: [Form.cascading, .direct]) func tiesCostNothingUntilSomethingGoesBetweenThem(form: Form)
        throws
    {
        let fixture = try fixture(form, [("", 0), ("", 1), ("", 1), ("", 5)])
        var expected = fixture.array
        #expect(!fixture.context.hasChanges)
        #expect(try fixture.writes { fixture.list.move(fromOffsets: [3], toOffset: 0) } == ["D"])
        expected.insert(expected.removeLast(), at: 0)
        #expect(fixture.array == expected)
        #expect(try fixture.writes { fixture.list.move(fromOffsets: [0], toOffset: 3) }.count == 2)
        expected.insert(expected.removeFirst(), at: 2)
        try fixture.expect(expected.names)
    }

    @Test func orderWinsWhenAnOlderAppMovedAnEntry() throws {
        let fixture = try ListFixture(.cascading, "A B C")
        try fixture.card("A").superitem?.order = .max
        try fixture.expect("B C A")
    }

    @Test func backfillMakesASortedQueryRight() throws {
        let fixture = try fixture(.direct, [("", 7), ("", 1), ("junk", 1), ("", nil)])
        let shown = fixture.array
        fixture.list.backfill()
        try fixture.expect(shown.names)
        #expect(Set(shown.compactMap { Position(key: $0.position) }).count == 4)
        #expect(try fixture.context.fetch(FetchDescriptor(sortBy: [SortDescriptor(\Card.position)])) == shown)
        fixture.list.backfill()
        #expect(!fixture.context.hasChanges)
    }

    @Test func legacyValuesMapToFixedOrders() {
        #expect(
            [0.0, -0.0, 1, -1, .nan].map(\.legacyOrder) == [
                0, 0, 0x3FF0_0000_0000_0000, -0x3FF0_0000_0000_0000, nil,
            ])
        #expect(Date(timeIntervalSinceReferenceDate: 1).legacyOrder == 0x3FF0_0000_0000_0000)
        #expect(([.max, 7, nil] as [UInt64?]).map(\.legacyOrder) == [.max, 7, nil])
    }

    @Test func modelsWithNoOwnerAreOrderedByTheirKeys() throws {
        let context = try ModelContext.inMemory(Card.self)
        let cards = [Card](named: "A B C")
        for (card, index) in zip(cards, [2, 1, 3]) { try context.saved(card).sortIndex = Int64(index) }
        let list = OrderedList(cards, by: \.position, legacy: \.sortIndex)
        list.move(fromOffsets: [2], toOffset: 0)
        let new = [Card](named: "X Y")
        for card in new { list.append(card) }
        #expect(OrderedList(new + cards, by: \.position, legacy: \.sortIndex).elements.names == "C B A X Y")
        #expect(new[0].modelContext == nil)
        list.remove(cards[2])
        list.delete(cards[0])
        #expect(cards[2].position == "")
        #expect(!cards[2].isDeleted)
        #expect(cards[0].isDeleted)
        #expect(OrderedList(new.reversed(), by: \.position).elements == new)
    }
}
