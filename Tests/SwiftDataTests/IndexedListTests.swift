import Foundation
import OrderedRelationship
import OrderingCore
import TestSupport
import Testing

@testable import SwiftData

@Model final class Feed {
    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(indexed: true) var orderedStories: [OrderedStory]? = []

    @Relationship(deleteRule: .cascade, inverse: \Story.feed)
    @OrderedRelationship(positionName: "position", legacyPositionName: "sortIndex", indexed: true)
    var storedChildren: [Story]? = []

    init() {}
}

@Model final class Story {
    #Index<Story>([\.feed, \.position])

    var number: Int = 0
    var position: String = ""
    var sortIndex: Int?
    var feed: Feed?
    var superitem: Feed.OrderedStory?

    init(_ number: Int) {
        self.number = number
    }
}

/// Lists with `indexed: true`, from a cold store.
@Suite struct IndexedListTests {
    struct Cold {
        let context: ModelContext
        let list: OrderedList<Story>

        init(_ container: ModelContainer, isLinked: Bool) throws {
            context = ModelContext(container)
            context.autosaveEnabled = false
            let feed = try context.only(Feed.self)
            list = isLinked ? feed.$stories : feed.$children
        }

        func story(_ number: Int) throws -> Story {
            try #require(try context.fetch(#Predicate<Story> { $0.number == number }).first)
        }
    }

    func makeStore(isLinked: Bool, count: Int) throws -> ModelContainer {
        let context = try ModelContext.inMemory(Feed.self)
        let feed = try context.saved(Feed())
        (isLinked ? feed.$stories : feed.$children).append(contentsOf: (0..<count).map(Story.init))
        try context.save()
        return context.container
    }

    @Test(arguments: [true, false], [true, false])
    func anUnsavedAppendToEachOfManyListsCostsTheSameForEach(isLinked: Bool, movesSavedStories: Bool) throws {
        func visits(listCount: Int) throws -> Int {
            let first = try ModelContext.inMemory(Feed.self)
            for number in 0..<listCount {
                let feed = Feed()
                first.insert(feed)
                (isLinked ? feed.$stories : feed.$children).append(contentsOf: [Story(number), Story(-1)])
            }
            try first.save()
            let context = first.sibling()
            context.autosaveEnabled = false
            let saved = try context.fetch(#Predicate<Story> { $0.number == -1 })
            for (offset, feed) in try context.all(Feed.self).enumerated() {
                let story = movesSavedStories ? saved[(offset + 1) % listCount] : Story(-2)
                (isLinked ? feed.$stories : feed.$children).append(story)
            }
            let holders = isLinked ? Feed.OrderedStory._$class : Story._$class
            let visits = context.workspace.changes.pending(of: holders).visitCount
            try context.save()
            let lists = try context.sibling().all(Feed.self).map { isLinked ? $0.stories : $0.children }
            #expect(
                lists.map { $0.map(\.number) }
                    == (0..<listCount).map { movesSavedStories ? [$0, -1] : [$0, -1, -2] })
            return visits
        }
        #expect(try visits(listCount: 100) <= 10 * visits(listCount: 10) + 100)
    }

    @Test(arguments: [true, false]) func aPageReadsOnlyItsOwnRowsThroughTheIndex(isLinked: Bool) throws {
        let container = try makeStore(isLinked: isLinked, count: 2_000)
        let work: [(Cold) throws -> Void] = [
            { cold in
                let page = try cold.list.page(after: cold.story(999), limit: 50)
                #expect(page.map(\.number) == Array(1_000..<1_050))
            },
            { #expect($0.list.lastPage(limit: 50).map(\.number) == Array(1_950..<2_000)) },
            { #expect([$0.list.count, $0.list.first?.number, $0.list.last?.number] == [2_000, 0, 1_999]) },
            { try $0.list.page(after: $0.story(9), limit: 50).move(fromOffsets: [0], toOffset: 50) },
            { $0.list.page(limit: 50).delete(atOffsets: [0]) },
            { $0.list.append(Story(2_000)) },
        ]
        for step in work {
            let cold = try Cold(container, isLinked: isLinked)
            let queries = try cold.context.queries {
                try step(cold)
                try cold.context.save()
            }
            #expect(cold.context.workspace.identityMap.count < 200)
            for query in queries where query.contains("OFFSET") {
                let plan = try cold.context.connection.rows("EXPLAIN QUERY PLAN " + query) {
                    $0[3].text ?? ""
                }.joined()
                #expect(!plan.contains("SCAN"), "\(query)")
                #expect(!plan.contains("TEMP B-TREE FOR ORDER BY"), "\(query)")
            }
        }
        #expect(
            try Cold(container, isLinked: isLinked).list.map(\.number) == Array(1..<10) + (11..<60) + [10]
                + (60...2_000))
    }

    @Test func aListWithNoOwnerAdoptsASortIndexAndLoadsFewModels() throws {
        let first = try ModelContext.inMemory(Feed.self)
        for number in (0..<2_000).reversed() {
            let story = Story(number)
            story.sortIndex = number
            first.insert(story)
        }
        try first.save()
        let context = first.sibling()
        let list = OrderedList(in: context, by: \Story.position, legacy: \.sortIndex)
        list.page(limit: 5).move(fromOffsets: [0], toOffset: 3)
        list.append(Story(2_000))
        try context.save()
        #expect(list.page(limit: 5).nextPage?.map(\.number) == Array(5..<10))
        #expect(list.lastPage(limit: 2).map(\.number) == [1_999, 2_000])
        #expect(context.workspace.identityMap.count < 200)
        #expect(list.map(\.number) == [1, 2, 0] + (3...2_000))
    }

    @Test(arguments: [true, false]) func aPageTellsItsViewOfARowThatJoins(isLinked: Bool) throws {
        let cold = try Cold(makeStore(isLinked: isLinked, count: 30), isLinked: isLinked)
        let page = cold.list.page(limit: 3)
        let edited = Flag { page.elements }
        page.insert(Story(-1), at: 1)
        #expect(edited.isSet)
        try cold.context.save()
        let arrived = Flag { page.elements }
        let other = try Cold(cold.context.container, isLinked: isLinked)
        other.list.insert(Story(-2), at: 0)
        try other.context.save()
        #expect(arrived.isSet == !Runtime.isApplesKind)
        #expect(page.map(\.number) == [-2, 0, -1])
    }

    /// Some rows tie, have only a legacy value, or are hidden, which a fetch alone would get wrong.
    @Test(arguments: [true, false], 0..<3 as Range<UInt64>) func coldPagesMatchAPlainArray(
        isLinked: Bool, seed: UInt64
    ) throws {
        var random = SplitMix64(seed: seed)
        func number(_ range: ClosedRange<Int>) -> Int { .random(in: range, using: &random) }
        let container = try makeStore(isLinked: isLinked, count: 30)
        container.seedPositions(seed)
        var cold = try Cold(container, isLinked: isLinked)
        for story in cold.list.elements.prefix(10 * Int(seed)) {
            let value = number(0...4)
            story.superitem?.order = Int64(value)
            (story.position, story.sortIndex) =
                seed == 1 ? (Position(order: Int64(value)).key, nil) : ("", value)
            if story.number % 7 == 3 { cold.context.delete(story) }
        }
        try cold.context.save()
        var array = cold.list.map(\.number)
        for step in 100..<250 {
            if number(0...2) == 0 || step == 100 {
                try cold.context.save()
                cold = try Cold(container, isLinked: isLinked)
            }
            let edge = number(0...array.count - 1)
            let limit = number(1...6)
            let isForward = number(0...1) == 0
            let anchor = try cold.story(array[edge])
            let page =
                isForward
                ? cold.list.page(after: anchor, limit: limit) : cold.list.page(before: anchor, limit: limit)
            let range = (isForward ? edge + 1..<edge + 1 + limit : edge - limit..<edge).clamped(
                to: array.indices)
            try #require(page.map(\.number) == Array(array[range]), "step \(step)")
            let odd = cold.list.filter { $0.number % 2 == 1 }.page(after: anchor, limit: limit)
            try #require(
                odd.map(\.number) == Array(array[(edge + 1)...].filter { $0 % 2 == 1 }.prefix(limit)),
                "step \(step)")
            guard !range.isEmpty else { continue }
            let from = number(0...range.count - 1)
            let to = number(0...range.count)
            var marked = array.map(Optional.some)
            switch number(0...5) {
            case 0:
                page.insert(Story(step), at: to)
                marked.insert(step, at: range.lowerBound + to)
            case 1:
                page.remove(atOffsets: [from])
                marked[range.lowerBound + from] = nil
            case 2:
                cold.list.append(Story(step))
                marked.append(step)
            case 3:
                let source = number(0...array.count - 1)
                page.insert(try cold.story(array[source]), at: to)
                marked[source] = nil
                marked.insert(array[source], at: range.lowerBound + to)
            case 4:
                page.reorder(page.reversed())
                marked[range].reverse()
            default:
                page.move(fromOffsets: [from], toOffset: to)
                marked[range.lowerBound + from] = nil
                marked.insert(array[range.lowerBound + from], at: range.lowerBound + to)
            }
            array = marked.compactMap { $0 }
        }
        try cold.context.save()
        #expect(try Cold(container, isLinked: isLinked).list.map(\.number) == array)
    }

    @Test(arguments: [true, false]) func aViewIsToldOfRowsThatItDoesNotHold(isLinked: Bool) throws {
        let cold = try Cold(makeStore(isLinked: isLinked, count: 30), isLinked: isLinked)
        let matched = Flag { cold.list.filter { $0.number > 5 }.page(limit: 3).count }
        try cold.story(0).number = 99
        #expect(matched.isSet)
        let counted = Flag { cold.list.count }
        cold.context.delete(try cold.story(20))
        try cold.context.save()
        #expect(counted.isSet == !Runtime.isIOS17)
    }

    @Test(arguments: ["", "é", "zzzz"]) func aMalformedKeySortsFirstInAPageToo(key: String) throws {
        let cold = try Cold(makeStore(isLinked: false, count: 30), isLinked: false)
        try cold.story(9).position = key
        #expect(cold.list.page(limit: 2).map(\.number) == [9, 0])
    }
}
