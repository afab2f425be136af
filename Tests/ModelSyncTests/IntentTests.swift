import Foundation
import ModelSync
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// One device's edit against another's, in both orders of upload.
@MainActor @Suite struct IntentTests {
    func board(_ name: String, on device: SimulatedDevice) throws -> Board {
        try device.context.only(Board.self) { $0.name == name }
    }

    @Test(arguments: Form.allCases, [true, false]) func aMovedItemOutlivesTheDeletionOfItsOldList(
        form: Form, moveIsFirst: Bool
    ) async throws {
        let pair = try await Pair(.intent, form, "X Y")
        let card = try pair.card("X", on: pair.one)
        try pair.list(pair.one, "Q").move([card], before: nil)
        pair.other.context.delete(try board("P", on: pair.other))
        try await (moveIsFirst ? pair.one : pair.other).push()
        #expect(try await pair.settled("Q") == "X")
        #expect(try pair.list(pair.one, "Q").elements == [card], "The mover keeps its own model.")
        #expect(
            try pair.other.context.all(Card.self).count == ([.cascading, .direct].contains(form) ? 1 : 2))
    }

    @Test(arguments: [Form.cascading, .direct]) func cloudKitsWorstCaseDestroysTheMovedItem(form: Form)
        async throws
    {
        let pair = try await Pair(.fields, form, "X")
        try pair.list(pair.one, "Q").move([pair.card("X", on: pair.one)], before: nil)
        pair.other.context.delete(try board("P", on: pair.other))
        #expect(try await pair.settled("Q") == "")
    }

    @Test(arguments: [true, false]) func aRevivedItemIsBackInItsOtherLists(moveIsFirst: Bool) async throws {
        let cloud = SimulatedCloud(seed: 1)
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Binder.self) }
        let first = Binder("first")
        let second = Binder("second")
        let sheet = Sheet()
        for binder in [first, second] { devices[0].context.insert(binder) }
        sheet.binder = first
        sheet.citers = [second]
        second.favorite = sheet
        try await cloud.settle()
        sheet.binder = second
        devices[1].context.delete(try devices[1].context.only(Binder.self) { $0.name == "first" })
        try await devices[moveIsFirst ? 0 : 1].push()
        try await cloud.settle()
        for device in devices {
            let binder = try device.context.only(Binder.self)
            #expect(
                [binder.sheets, binder.citations, binder.favorite.map { [$0] }].map { $0?.count } == [
                    1, 1, 1,
                ])
        }
    }

    @Test(arguments: [true, false]) func aCascadeThroughAToOneLosesIfThatWasChanged(editIsFirst: Bool)
        async throws
    {
        let cloud = SimulatedCloud(seed: 1)
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Binder.self) }
        let binder = try devices[0].context.saved(Binder("a"))
        binder.cover = Sheet()
        try await cloud.settle()
        binder.cover = nil
        devices[1].context.delete(try devices[1].context.only(Binder.self))
        try await devices[editIsFirst ? 0 : 1].push()
        try await cloud.settle()
        #expect(
            try devices.map { try [$0.context.all(Binder.self).count, $0.context.all(Sheet.self).count] } == [
                [0, 1], [0, 1],
            ])
    }

    @Test(arguments: Form.allCases, [true, false]) func aListStaysForARowThatItsDeletionHadNotSeen(
        form: Form, addIsFirst: Bool
    ) async throws {
        let pair = try await Pair(.intent, form, "A")
        try pair.list(pair.one).append(Card("N"))
        pair.other.context.delete(try board("P", on: pair.other))
        let devices = addIsFirst ? [pair.one, pair.other] : [pair.other, pair.one]
        for device in devices {
            try device.context.save()
            try await device.sync()
        }
        #expect(try pair.list(devices[1]).elements.names == "N", "The second to sync mends it by itself.")
        #expect(try await pair.settled() == "N")
    }

    @Test func anItemWhoseEntryCameFirstIsNotLeftUnseen() async throws {
        var waits = 0
        for seed in UInt64(0)..<6 {
            let pair = try await Pair(.intent, .cascading, seed: seed)
            try pair.list(pair.one).append(Card("N"))
            try await pair.one.push()
            try await pair.other.pull(limit: 1)
            waits += try pair.list(pair.other).hiddenCount
            pair.other.context.delete(try board("P", on: pair.other))
            try await pair.other.push()
            #expect(try await pair.settled() == "N")
        }
        #expect(waits > 0)
    }

    @Test(arguments: Form.allCases, [true, false]) func aMoveToAnotherListBeatsALaterDrag(
        form: Form, moveIsFirst: Bool
    ) async throws {
        let pair = try await Pair(.intent, form, "A X B")
        try pair.list(pair.one, "Q").append(contentsOf: [Card](named: "a b c"))
        try await pair.cloud.settle()
        try pair.list(pair.one, "Q").move([pair.card("X", on: pair.one)], before: nil)
        try pair.one.context.save()
        try pair.list(pair.other).move(fromOffsets: [1], toOffset: 0)
        try await (moveIsFirst ? pair.one : pair.other).push()
        #expect(try await [pair.settled(), pair.settled("Q")] == ["A B", "a b c X"])
    }

    @Test(arguments: Form.allCases) func aDragInADeletedListGivesWayToAMoveOutOfIt(form: Form) async throws {
        let pair = try await Pair(.intent, form, "A X")
        try pair.list(pair.one, "Q").move([pair.card("X", on: pair.one)], before: nil)
        pair.one.context.delete(try board("P", on: pair.one))
        try await pair.one.push()
        try pair.list(pair.other).move(fromOffsets: [1], toOffset: 0)
        try pair.other.context.save()
        try await pair.other.pull()
        #expect(try await pair.settled("Q") == "X")
    }

    @Test func declaredFieldsMergeAsOne() async throws {
        let cloud = SimulatedCloud(seed: 1)
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Binder.self) }
        let ours = try devices[0].context.saved(Binder("a"))
        try await cloud.settle()
        ours.width = 3
        ours.name = "b"
        try devices[1].context.only(Binder.self).height = 4
        for device in devices { try await device.push() }
        try await cloud.settle()
        #expect("\(ours.name) \(ours.width) \(ours.height)" == "b 0 4")
    }
}

@Model final class Binder: SyncedModel {
    static var syncGroups: [[PartialKeyPath<Binder>]] { [[\.width, \.height]] }

    var name: String = ""
    var width: Int = 0
    var height: Int = 0
    @Relationship(deleteRule: .cascade, inverse: \Sheet.binder) var sheets: [Sheet]? = []
    @Relationship(inverse: \Sheet.citers) var citations: [Sheet]? = []
    @Relationship(inverse: \Sheet.fans) var favorite: Sheet?
    @Relationship(deleteRule: .cascade, inverse: \Sheet.covered) var cover: Sheet?

    init(_ name: String) {
        self.name = name
    }
}

@Model final class Sheet {
    var binder: Binder?
    var citers: [Binder]? = []
    var fans: [Binder]? = []
    var covered: [Binder]? = []
    init() {}
}
