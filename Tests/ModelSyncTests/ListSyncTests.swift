import Foundation
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Our engine, and the two worst cases for CloudKit.
enum Rule: CaseIterable {
    case intent, fields, wholeRecord

    @MainActor func cloud(seed: UInt64) -> SimulatedCloud {
        SimulatedCloud(
            seed: seed, merge: self == .wholeRecord ? .wholeRecord : .fields, keepsIntent: self == .intent)
    }
}

/// Two devices that both have the boards P, Q and R, with some cards in P.
@MainActor struct Pair {
    let cloud: SimulatedCloud
    let one: SimulatedDevice
    let other: SimulatedDevice
    let form: Form

    init(_ rule: Rule, _ form: Form, _ names: String = "", seed: UInt64 = 1) async throws {
        self.form = form
        cloud = rule.cloud(seed: seed)
        one = try cloud.makeDevice(for: Board.self)
        other = try cloud.makeDevice(for: Board.self)
        for name in ["P", "Q", "R"] { one.context.insert(Board(name)) }
        try list(one).append(contentsOf: [Card](named: names))
        try await cloud.settle()
    }

    func list(_ device: SimulatedDevice, _ board: String = "P") throws -> OrderedList<Card> {
        try device.context.only(Board.self) { $0.name == board }.list(form)
    }

    func card(_ name: String, on device: SimulatedDevice) throws -> Card {
        try device.context.only(Card.self) { $0.name == name }
    }

    /// Settles, checks that both devices show the same, and returns that.
    func settled(_ board: String = "P", sourceLocation: SourceLocation = #_sourceLocation) async throws
        -> String
    {
        try await cloud.settle()
        let names = try list(one, board).elements.names
        #expect(try list(other, board).elements.names == names, sourceLocation: sourceLocation)
        return names
    }
}

@MainActor @Suite struct ListSyncTests {
    @Test(arguments: Rule.allCases, Form.allCases) func dragsOfDifferentRowsBothHold(rule: Rule, form: Form)
        async throws
    {
        let pair = try await Pair(rule, form, "1 2 3")
        try pair.list(pair.one).move(fromOffsets: [0], toOffset: 3)
        try pair.list(pair.other).move(fromOffsets: [2], toOffset: 0)
        #expect(try await pair.settled() == "3 2 1")
        #expect(try await pair.one.push() + pair.other.push() + pair.one.pull() + pair.other.pull() == 0)
    }

    @Test(arguments: Rule.allCases, Form.allCases) func thereIsRoomBetweenConcurrentAppends(
        rule: Rule, form: Form
    ) async throws {
        let pair = try await Pair(rule, form)
        try pair.list(pair.one).append(Card("A"))
        try pair.list(pair.other).append(Card("B"))
        let before = try await pair.settled()
        try pair.list(pair.one).insert(Card("X"), at: 1)
        #expect(try await pair.settled() == (before == "A B" ? "A X B" : "B X A"))
    }

    @Test(arguments: Rule.allCases, Form.allCases) func concurrentRunsDoNotInterleave(rule: Rule, form: Form)
        async throws
    {
        for seed in UInt64(0)..<8 {
            let pair = try await Pair(rule, form, seed % 2 == 0 ? "" : "A")
            for (offset, (device, names)) in [(pair.one, "1 2 3"), (pair.other, "x y z")].enumerated() {
                device.context.container.seedPositions(2 * seed + UInt64(offset))
                for batch in seed < 2 ? [[Card](named: names)] : [Card](named: names).map({ [$0] }) {
                    try pair.list(device).append(contentsOf: batch)
                    try device.context.save()
                }
            }
            #expect(["1 2 3 x y z", "x y z 1 2 3"].contains(try await pair.settled().suffix(11)))
        }
    }

    @Test(arguments: Rule.allCases, Form.allCases) func anInsertKeepsItsNeighbours(rule: Rule, form: Form)
        async throws
    {
        let pair = try await Pair(rule, form, "A B")
        try pair.list(pair.one).insert(Card("X"), at: 1)
        for _ in 0..<100 { try pair.list(pair.other).append(Card("n")) }
        #expect(try await pair.settled() == "A X B" + String(repeating: " n", count: 100))
    }

    @Test(arguments: Rule.allCases, Form.allCases) func aRowThatBothMoveEndsAtOnePlace(rule: Rule, form: Form)
        async throws
    {
        let pair = try await Pair(rule, form, "A B C")
        try pair.list(pair.one).move(fromOffsets: [0], toOffset: 2)
        try pair.list(pair.other).move(fromOffsets: [0], toOffset: 3)
        #expect(["B A C", "B C A"].contains(try await pair.settled()))
    }

    @Test(arguments: Rule.allCases, Form.linked) func aLinkedDragSparesAnEdit(rule: Rule, form: Form)
        async throws
    {
        let pair = try await Pair(rule, form, "A B C")
        try pair.card("A", on: pair.one).name = "Z"
        try pair.list(pair.other).move(fromOffsets: [0], toOffset: 3)
        #expect(try await pair.settled() == "B C Z")
    }

    @Test(arguments: Rule.allCases, Form.allCases) func aRowMovedToTwoListsEndsInOne(rule: Rule, form: Form)
        async throws
    {
        let pair = try await Pair(rule, form, "X")
        try pair.list(pair.one, "Q").move([try pair.card("X", on: pair.one)], before: nil)
        try pair.list(pair.other, "R").move([try pair.card("X", on: pair.other)], before: nil)
        #expect(try await pair.settled() + pair.settled("Q") + pair.settled("R") == "X")
    }

    @Test(arguments: Rule.allCases, Form.allCases) func aNewDeviceShowsWhatItHasInOrder(
        rule: Rule, form: Form
    ) async throws {
        let pair = try await Pair(rule, form, "0 1 2 3 4 5 6 7 8 9")
        let late = try pair.cloud.makeDevice(for: Board.self)
        var shown: [String] = []
        while try await late.pull(limit: 3) > 0 {
            shown = try late.context.all(Board.self).flatMap { $0[form] }.map(\.name)
            #expect(shown == shown.sorted())
            #expect(try await late.push() == 0)
        }
        #expect(shown.count == 10)
    }

    @Test(arguments: Rule.allCases, Form.linked) func anEntryWaitsForItsItemUntouched(rule: Rule, form: Form)
        async throws
    {
        var waits = 0
        for seed in UInt64(0)..<6 {
            let pair = try await Pair(rule, form, "A C", seed: seed)
            let sent = Card("B")
            func key(_ card: Card) -> String? {
                card.superitem?.position ?? card.pin?.position ?? card.shares?.first?.position
            }
            try pair.list(pair.one).insert(sent, at: 1)
            let original = key(sent)
            try await pair.one.push()
            try await pair.other.pull(limit: 1)
            let list = try pair.list(pair.other)
            waits += list.hiddenCount
            list.reorder(list.elements.reversed())
            #expect(try await pair.settled().filter { $0 != " " }.replacing("B", with: "") == "CA")
            #expect(list.elements.count == 3)
            #expect(try key(pair.card("B", on: pair.other)) == original)
        }
        #expect(waits > 0)
    }

    @Test(arguments: Rule.allCases, Form.allCases) func aRemovalAgainstAMoveSparesTheOthers(
        rule: Rule, form: Form
    ) async throws {
        for removalIsFirst in [true, false] {
            let pair = try await Pair(rule, form, "A B C")
            try pair.list(pair.one).remove(atOffsets: [1])
            try pair.list(pair.other).move(fromOffsets: [1], toOffset: 3)
            try await (removalIsFirst ? pair.one : pair.other).push()
            #expect(["A C", "A C B"].contains(try await pair.settled()))
        }
    }

    @Test(arguments: Rule.allCases, Form.allCases) func anItemOutlivesTheListThatItLeft(
        rule: Rule, form: Form
    ) async throws {
        for seed in UInt64(0)..<4 {
            let pair = try await Pair(rule, form, "X", seed: seed)
            let card = try pair.card("X", on: pair.one)
            try pair.list(pair.one).remove(card)
            try pair.list(pair.one, "Q").append(card)
            pair.one.context.delete(try pair.one.context.only(Board.self) { $0.name == "P" })
            try await pair.one.push()
            while try await pair.other.pull(limit: 1) > 0 { try await pair.other.push() }
            #expect(try await pair.settled("Q") == "X")
        }
    }

    @Test(arguments: Rule.allCases, Form.withoutRepeats) func anItemAddedToTwoListsEndsInOne(
        rule: Rule, form: Form
    ) async throws {
        for seed in UInt64(0)..<4 {
            let pair = try await Pair(rule, form, seed: seed)
            pair.one.context.insert(Card("X"))
            try await pair.cloud.settle()
            try pair.list(pair.one, "Q").append(pair.card("X", on: pair.one))
            try pair.list(pair.other, "R").append(pair.card("X", on: pair.other))
            try await pair.one.push()
            try await pair.other.push()
            let card = try pair.card("X", on: pair.one)
            card.name = "Y"
            #expect(try await pair.settled("Q") + pair.settled("R") == "Y")
            for board in ["Q", "R"] { try pair.list(pair.one, board).remove(card) }
            #expect(try await pair.settled("Q") + pair.settled("R") == "")
        }
    }

    @Test(arguments: Rule.allCases) func anItemThatTwoDevicesAddToASetShowsOnce(rule: Rule) async throws {
        let cloud = rule.cloud(seed: 1)
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Post.self) }
        devices[0].context.insert(Post())
        devices[0].context.insert(Label("swift"))
        try await cloud.settle()
        for device in devices {
            try device.context.only(Post.self).labels.append(device.context.only(Label.self))
        }
        try await cloud.settle()
        #expect(try devices.map { try $0.context.only(Post.self).labels.count } == [1, 1])
        try devices[0].context.only(Post.self).labels.removeFirst()
        try await cloud.settle()
        #expect(try devices.map { try $0.context.only(Post.self).labels.count } == [0, 0])
    }

    @Test(arguments: Rule.allCases) func backfillSettlesTiesOnEveryDevice(rule: Rule) async throws {
        let pair = try await Pair(rule, .direct, "A B C D")
        for (card, index) in zip(try pair.list(pair.one).elements, [0, 1, 1, 5]) {
            card.position = ""
            card.sortIndex = Int64(index)
        }
        try await pair.cloud.settle()
        let shown = try pair.list(pair.other).elements.names
        try pair.list(pair.other).backfill()
        #expect(try await pair.settled() == shown)
    }

    @Test(arguments: [(Form.cascading, 2), (.direct, 1)]) func anEditOfALongListUploadsItsOwnRecords(
        form: Form, perInsert: Int
    ) async throws {
        let phone = try SimulatedCloud(seed: 1).makeDevice(for: Board.self)
        let list = try phone.context.saved(Board()).list(form)
        list.append(contentsOf: (0..<10_000).map { Card("\($0)") })
        #expect(try await phone.push() == 1 + 10_000 * perInsert)
        list.move(fromOffsets: [17], toOffset: 9_000)
        #expect(try await phone.push() == 1)
        list.insert(Card("new"), at: 5_000)
        #expect(try await phone.push() == perInsert)
    }
}
