import ModelSync
import ModelSyncTesting
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Where the cascade of one property's list meets another property's list on another device.
@Suite struct SharedItemSyncTests {
    static let pairs: [(Form, Form)] = [Form.cascading, .direct].flatMap { first in
        Form.allCases.filter { $0 != first }.map { (first, $0) }
    }

    static func board(_ name: String, in context: ModelContext) throws -> Board {
        try context.only(Board.self) { $0.name == name }
    }

    static func card(_ name: String, in context: ModelContext) throws -> Card {
        try context.only(Card.self) { $0.name == name }
    }

    /// Two devices on which P has X and Y, and Q is empty.
    static func makeDevices(_ server: LocalSyncServer, _ form: Form) async throws -> [Device] {
        let devices = try (0..<2).map { _ in try Device(server, model: Board.self) }
        for name in ["P", "Q"] { devices[0].context.insert(Board(name)) }
        try board("P", in: devices[0].context)[form] = [Card](named: "X Y")
        for device in devices { try await device.sync() }
        return devices
    }

    @Test(arguments: pairs, [0, 1, 2, 3])
    func aCardThatJoinedAnotherListOutlivesTheFirst(forms: (Form, Form), variant: Int) async throws {
        let server = try LocalSyncServer()
        let devices = try await Self.makeDevices(server, forms.0)
        let card = try Self.card("X", in: devices[1].context)
        try Self.board("Q", in: devices[1].context).list(forms.1).append(card)
        if variant >= 2 { try Self.board("P", in: devices[1].context)[forms.0].removeFirst() }
        devices[0].context.delete(try Self.board("P", in: devices[0].context))
        for device in devices { try device.context.save() }

        try await devices[variant % 2].sync()
        let all = try devices + [Device(server, model: Board.self)]
        for device in all + all { try await device.sync() }
        for device in all {
            #expect(try device.context.all(Card.self).names == "X")
            #expect(try Self.board("Q", in: device.context)[forms.1].names == "X")
        }
    }

    @Test(arguments: pairs, [0, 1, 2])
    func aListThatHadLetGoSparesNothing(forms: (Form, Form), variant: Int) async throws {
        let server = try LocalSyncServer()
        let devices = try await Self.makeDevices(server, forms.0)
        let context = devices[0].context
        let holder = try Self.board(variant == 0 ? "P" : "Q", in: context)
        holder.list(forms.1).append(try Self.card("X", in: context))
        for device in devices { try await device.sync() }
        if variant > 0 { holder[forms.1] = [] }
        try context.save()
        // A new engine captures the removal.
        if variant == 2 { _ = try Device(server, store: devices[0].store, model: Board.self) }
        context.delete(try Self.board("P", in: context))

        let all = try devices + [Device(server, model: Board.self)]
        for device in all + all { try await device.sync() }
        for device in all { #expect(try device.context.all(Card.self).isEmpty) }
    }

    /// P has every card, and some are in a second list of P. One device deletes P, while the others put cards in Q.
    @MainActor @Test(arguments: 0..<rounds(30) as Range<UInt64>) func onlyTheCardsThatReachedQAreLeft(
        seed: UInt64
    )
        async throws
    {
        var random = SplitMix64(seed: seed)
        let (first, second) = Self.pairs[Int(seed) % Self.pairs.count]
        let cloud = SimulatedCloud(seed: seed, merge: .fields, keepsIntent: true)
        let devices = try (0..<3).map { _ in try cloud.makeDevice(for: Board.self) }
        let cards = [Card](named: "A B C D E F")
        let doomed = Board("P")
        for board in [doomed, Board("Q")] { devices[0].context.insert(board) }
        doomed[first] = cards
        doomed[second] = cards.filter { _ in Bool.random(using: &random) }
        try await cloud.settle()

        var kept: [String] = []
        for name in cards.map(\.name) where Bool.random(using: &random) {
            let context = devices[Int.random(in: 1...2, using: &random)].context
            let card = try Self.card(name, in: context)
            try Self.board("Q", in: context).list(second).append(card)
            if Bool.random(using: &random) {
                try Self.board("P", in: context)[first].removeAll { $0 === card }
            }
            try context.save()
            kept.append(name)
        }
        devices[0].context.delete(doomed)
        try devices[0].context.save()
        for _ in 0..<12 {
            let device = devices[Int.random(in: 0...2, using: &random)]
            if Bool.random(using: &random) {
                try await device.push()
            } else {
                try await device.pull(limit: Int.random(in: 1...4, using: &random))
            }
        }
        try await cloud.settle()

        for device in devices {
            #expect(try device.context.all(Card.self).map(\.name).sorted() == kept)
            #expect(try Self.board("Q", in: device.context)[second].map(\.name).sorted() == kept)
        }
    }
}
