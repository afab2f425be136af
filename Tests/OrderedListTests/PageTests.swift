import OrderedRelationship
import OrderingCore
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

    @Test(arguments: Form.allCases) func aPageGivesItsNeighbors(form: Form) throws {
        let list = try ListFixture(form, "A b C d E")
        let forward = sequence(first: list.list.page(limit: 2), next: \.nextPage)
        #expect(forward.map(\.elements.names) == ["A b", "C d", "E"])
        let backward = sequence(
            first: list.list.filter { $0.name < "a" }.lastPage(limit: 2), next: \.previousPage)
        #expect(backward.map(\.elements.names) == ["C E", "A"])
        let beyond = list.list.page(after: list.list.last, limit: 2)
        #expect(
            [beyond.previousPage, beyond.nextPage, list.list.nextPage].map(\.?.elements.names) == [
                "d E", nil, nil,
            ])
    }

    @Test(arguments: Form.allCases) func aRowDroppedAtAPagesEdgeIsNotInItsNeighbor(form: Form) throws {
        let fixture = try ListFixture(form, "A B C D E F")
        let first = fixture.list.page(limit: 3)
        let last = fixture.list.lastPage(limit: 2)
        #expect(first.elements.names + " " + last.elements.names == "A B C E F")
        first.move(fromOffsets: [0], toOffset: 3)
        last.move(fromOffsets: [1], toOffset: 0)
        #expect(first.nextPage?.elements.names == "D F E")
        #expect(last.previousPage?.elements.names == "A D")
    }

    @Test(arguments: Form.allCases, 0..<4) func theNextPageOutlastsTheLastRow(form: Form, way: Int) throws {
        let fixture = try ListFixture(form, "A B C D E F")
        let page = fixture.list.page(limit: 3)
        let last = page.entries[2]
        switch way {
        case 0: fixture.context.delete(last.element)
        case 1: try fixture.arrive { $0.delete(atOffsets: [2]) }
        case 2: try fixture.context.saved(Board("Q")).list(form).move(ids: [last.id], before: nil)
        default: fixture.list.move(fromOffsets: [2], toOffset: 6)
        }
        try fixture.context.save()
        var next = [page.nextPage]
        if way < 3 {
            next += [
                fixture.list.page(after: last.element, limit: 3),
                fixture.list.page(afterEntry: last.id, limit: 3),
            ]
        }
        #expect(Set(next.map(\.?.elements.names)) == ["D E F"])
    }

    @Test(arguments: 0..<6) func aListWithNoOwnerPagesThroughLegacyValuesAndKeys(seed: UInt64) throws {
        var random = SplitMix64(seed: seed)
        let context = try ModelContext.inMemory(Post.self)
        for number in 0..<24 {
            let label = Label("\(number)")
            label.wide = seed < 3 ? number : .random(in: -4...4, using: &random)
            label.real = number == 5 ? [nil, .infinity, -.infinity][Int(seed % 3)] : Double(label.wide) / 2
            context.insert(label)
        }
        try context.save()
        let isReal = seed % 2 == 0
        let list =
            isReal
            ? OrderedList(in: context, by: \Label.position, legacy: \.real)
            : OrderedList(in: context, by: \Label.position, legacy: \.wide)
        var expected = list.elements
        #expect(expected.map(\.wide) == expected.map(\.wide).sorted() || isReal)
        for round in 0..<6 {
            let pages = Array(sequence(first: list.page(limit: 5), next: \.nextPage))
            #expect(pages.flatMap(\.elements) == expected)
            #expect(
                sequence(first: list.lastPage(limit: 7), next: \.previousPage).reversed().flatMap(\.elements)
                    == expected)
            let start = 5 * (round % 4)
            pages[round % 4].move(fromOffsets: [0], toOffset: 5)
            expected.insert(expected.remove(at: start), at: start + 4)
            expected.append(Label("new"))
            round < 4 || Runtime.isIOS17 ? list.append(expected.last!) : context.insert(expected.last!)
            #expect(list.last == expected.last)
            try context.save()
            #expect(list.elements == expected)
        }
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
