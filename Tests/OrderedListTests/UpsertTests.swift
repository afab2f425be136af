import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Models that are inserted again by a unique value, as an import does.
@Suite struct UpsertTests {
    @Model final class Feed {
        @Attribute(.unique) var address: String = ""

        @Relationship(deleteRule: .cascade, inverse: \Story.feed)
        @OrderedRelationship(positionName: "position") var storedStories: [Story]? = []

        @Relationship(deleteRule: .cascade)
        @OrderedRelationship(itemClassName: "Story") var orderedPicks: [Pick]? = []

        init(_ address: String) { self.address = address }

        func list(_ isLinked: Bool) -> OrderedList<Story> { isLinked ? $picks : $stories }
    }

    @Model final class Story {
        @Attribute(.unique) var name: String = ""
        var position: String = ""
        var feed: Feed?
        var superitem: Feed.Pick?

        init(_ name: String) { self.name = name }
    }

    let store: TemporaryStore
    let context: ModelContext

    init() throws {
        store = try TemporaryStore()
        context = try store.open(Feed.self)
    }

    @discardableResult
    func importFeed(_ names: String, isLinked: Bool) throws -> Feed {
        let feed = Feed("news")
        context.insert(feed)
        feed.list(isLinked).append(contentsOf: names.map { Story(String($0)) })
        try context.save()
        return feed
    }

    func stored(_ isLinked: Bool) throws -> String {
        let reopened = try store.open(Feed.self)
        return try reopened.only(Feed.self).list(isLinked).map(\.name).joined()
    }

    @Test(
        arguments: [true, false], [("ABC", "ABCN"), ("CAB", "CABN"), ("XAYBCZ", "XAYBCNZ"), ("Z", "ABCNZ")])
    func aListThatIsImportedAgainKeepsItsPlaces(isLinked: Bool, again: (names: String, result: String)) throws
    {
        try importFeed("ABC", isLinked: isLinked).list(isLinked).append(Story("N"))
        try context.save()
        for _ in 0..<4 {
            try importFeed(again.names, isLinked: isLinked)
            #expect(try stored(isLinked) == again.result)
        }
        guard isLinked, !Runtime.isIOS17 else { return }
        #expect(try context.all(Feed.Pick.self).count == again.result.count)
    }

    @Test(
        .disabled(if: Runtime.isIOS17, "Nothing comes between the insertion and the save."),
        arguments: [true, false])
    func anItemWhosePlaceNobodyChoseKeepsItsTwins(namesOwner: Bool) throws {
        let feed = try importFeed("ABCN", isLinked: false)
        for name in ["C", "A", "B"] {
            let story = Story(name)
            context.insert(story)
            if namesOwner { story.feed = feed }
        }
        feed.$stories.append(Story("Z"))
        try context.save()
        #expect(try stored(false) == "ABCNZ")
    }

    #if os(Linux)
    // Apple's store does not say in which order models were inserted.
    @Test(
        .disabled(if: Runtime.isIOS17, "Nothing comes between the insertion and the save."),
        arguments: [true, false], [nil, "", "XY"])
    func ownersThatOneSaveMergesAddTheirRowsInTurn(isLinked: Bool, saved: String?) throws {
        if let saved { try importFeed(saved, isLinked: isLinked) }
        for names in ["", "AB", "C", "DEF", "", "G", "HI"] {
            let feed = Feed("news")
            context.insert(feed)
            feed.list(isLinked).append(contentsOf: names.map { Story(String($0)) })
        }
        try context.save()
        #expect(try stored(isLinked) == (saved ?? "") + "ABCDEFGHI")
    }

    @Test(.disabled(if: Runtime.isIOS17, "The old entries are left as they are."), arguments: [true, false])
    func aListThatIsImportedTwiceBeforeASaveHasEachRowOnce(isLinked: Bool) throws {
        let feed = Feed("news")
        context.insert(feed)
        feed.list(isLinked).append(contentsOf: ["A", "B", "C"].map(Story.init))
        try importFeed("ABCD", isLinked: isLinked)
        #expect(try stored(isLinked) == "ABCD")
    }
    #endif

    @Test(arguments: [true, false]) func oneThatIsAddedThroughTheListMovesItsRow(isLinked: Bool) throws {
        try importFeed("ABC", isLinked: isLinked).list(isLinked).insert(Story("C"), at: 0)
        try context.save()
        #expect(try stored(isLinked) == "CAB")
    }

    #if os(Linux)
    @Test(.disabled(if: Runtime.isIOS17, "The old entries are left as they are."), arguments: [true, false])
    func undoingASavedImportLosesNoRow(isLinked: Bool) throws {
        try importFeed("ABCD", isLinked: isLinked)
        let manager = UndoManager()
        manager.groupsByEvent = false
        context.undoManager = manager
        manager.beginUndoGrouping()
        try importFeed("CA", isLinked: isLinked)
        manager.endUndoGrouping()
        #expect(try stored(isLinked) == "CBAD")
        manager.undo()
        try context.save()
        #expect(try stored(isLinked) == "ABCD")
    }
    #endif
}
