import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Suite struct PageTests {
    @Test(arguments: Form.allCases) func pagesGoForwardAndBackward(form: Form) throws {
        let fixture = try ListFixture(form, "A b C d E")
        let list = fixture.list
        let first = list.page(limit: 2)
        #expect(first.elements.names == "A b")
        #expect(list.page(after: first.last, limit: 9).elements.names == "C d E")
        #expect(list.lastPage(limit: 2).elements.names == "d E")
        #expect(list.page(before: list.last, limit: 3).elements.names == "b C d")
        #expect(list.filter { $0.name < "a" }.page(after: list.first, limit: 2).elements.names == "C E")
        #expect(first.filter { $0.name < "a" }.elements.names == "A")
        #expect([-1, 0, .max].map { list.page(limit: $0).count } == [0, 0, 5])
        #expect(list.page(after: try fixture.context.saved(Card("unlisted")), limit: 2).isEmpty)
    }

    @Test(arguments: Form.allCases) func offsetsCountFromThePagesStart(form: Form) throws {
        let fixture = try ListFixture(form, "A B C D E F")
        let page = fixture.list.page(after: fixture.array[0], limit: 3)
        #expect(try fixture.writes { page.move(fromOffsets: [0], toOffset: 3) } == ["B"])
        try fixture.expect("A C D B E F")
        page.remove(atOffsets: [0, 3])
        page.append(Card("X"))
        page.move([try fixture.card("F")], after: nil)
        try fixture.expect("A F D B E X")
    }

    @Test func pagingByItemsVisitsEachRepeatOnce() throws {
        let fixture = try ListFixture(.shared, "A B")
        fixture.list.append(contentsOf: fixture.array + fixture.array)
        var seen: [Card] = []
        var page = fixture.list.page(limit: 2).elements
        while !page.isEmpty && seen.count < 9 {
            seen += page
            page = fixture.list.page(after: page.last, limit: 2).elements
        }
        #expect(seen == fixture.array)
        let id = fixture.list.entries[2].id
        #expect(fixture.list.page(afterEntry: id, limit: 9).elements.names == "B A B")
        #expect(fixture.list.page(beforeEntry: id, limit: 9).elements.names == "A B")
    }

    @Test(arguments: [true, false]) func aDropAtTheEndOfAPageWithNoOwnerStaysInIt(isWhole: Bool) throws {
        let context = try ModelContext.inMemory(Card.self)
        let all = OrderedList(in: context, by: \Card.position)
        all.append(contentsOf: [Card](named: "A B C D E F"))
        try context.save()
        let pages = [all.page(limit: 3), all.lastPage(limit: 3)].map {
            isWhole ? $0 : OrderedList($0, by: \.position)
        }
        pages[0].move(fromOffsets: [0], toOffset: 3)
        pages[1].move(fromOffsets: [2], toOffset: 0)
        #expect(all.elements.names == "B C A F D E")
    }
}
