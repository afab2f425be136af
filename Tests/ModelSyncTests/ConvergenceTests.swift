import Foundation
import ModelSyncTesting
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Several devices make random edits while records arrive partly, late and twice.
@MainActor @Suite struct ConvergenceTests {
    nonisolated static let seeds =
        ProcessInfo.processInfo.environment["SYNC_SEEDS"].flatMap(UInt64.init) ?? rounds(120)

    /// A share of the seeds. `SYNC_FIRST_SEED` lets several processes split a long run.
    nonisolated static func range(share: UInt64 = 1) -> Range<UInt64> {
        guard let first = ProcessInfo.processInfo.environment["SYNC_FIRST_SEED"].flatMap(UInt64.init) else {
            return 0..<max(8, seeds / share)
        }
        return first..<first + seeds
    }

    @MainActor final class Run {
        var random: SplitMix64
        let form: Form
        let cloud: SimulatedCloud
        var devices: [SimulatedDevice] = []
        let original: [String]
        var created: Set<String> = []
        var touched: Set<String> = []
        var removed: Set<String> = []
        var repeats: [String: Int] = [:]

        init(seed: UInt64) throws {
            random = SplitMix64(seed: seed)
            // A list of 16 or more keeps its order between calls.
            original = (0..<(seed / 8 % 4 == 0 ? 18 : 10)).map { "old\($0)" }
            form = Form.allCases[Int(seed % 4)]
            cloud = Rule.allCases[Int(seed / 4 % 3)].cloud(seed: seed)
            for _ in 0..<number(3...5) {
                devices.append(try cloud.makeDevice(for: Board.self))
                devices.last?.context.container.seedPositions(random.next())
            }
            for name in ["P", "Q"] { try devices[0].context.saved(Board(name)) }
            try lists(devices[0])[0].append(contentsOf: original.map(Card.init))
            created = Set(original)
        }

        func number(_ range: ClosedRange<Int>) -> Int { .random(in: range, using: &random) }

        func lists(_ device: SimulatedDevice) throws -> [OrderedList<Card>] {
            try device.context.all(Board.self).sorted { $0.name < $1.name }.map { $0.list(form) }
        }

        func step() async throws {
            let device = devices[number(0...devices.count - 1)]
            switch number(0...4) {
            case 0: try await device.push()
            case 1: try await device.pull(limit: number(1...6))
            default: try edit(lists(device).shuffled(using: &random))
            }
        }

        func edit(_ lists: [OrderedList<Card>]) {
            let cards = lists[0].elements
            let offset = number(0...cards.count)
            guard offset < cards.count, number(0...3) > 0 else {
                let card = Card("new\(created.count)")
                created.insert(card.name)
                return lists[0].insert(card, at: offset)
            }
            let card = cards[offset]
            touched.insert(card.name)
            switch number(0...7) {
            case 0:
                removed.insert(card.name)
                lists[0].remove(atOffsets: [offset])
            case 1:
                removed.insert(card.name)
                lists[0].delete(card)
            case 2:
                if form == .shared { repeats[card.name, default: 0] += 1 }
                lists[number(0...1)].insert(card, at: number(0...5))
            case 3, 4:
                lists[1].move([card], before: lists[1].elements.randomElement(using: &random))
            case 5:
                card.sortIndex = Int64(number(0...99))
            default:
                lists[0].move(fromOffsets: [offset], toOffset: number(0...cards.count))
            }
        }
    }

    @Test func devicesEndWithTheSameListsAndNothingLost() async throws {
        for seed in Self.range() {
            let run = try Run(seed: seed)
            try await run.cloud.settle()
            for _ in 0..<60 { try await run.step() }
            try await run.cloud.settle()
            let shown = try run.devices.map { try run.lists($0).map { $0.elements.map(\.name) } }
            try #require(shown.allSatisfy { $0 == shown[0] }, "seed \(seed): the devices disagree")
            for name in run.created {
                let count = shown[0].joined().count { $0 == name }
                try #require(count > 0 || run.removed.contains(name), "seed \(seed): \(name) is lost")
                try #require(count <= 1 + run.repeats[name, default: 0], "seed \(seed): \(name) is doubled")
            }
            let untouched = run.original.filter { !run.touched.contains($0) }
            try #require(
                shown[0][0].filter(untouched.contains) == untouched, "seed \(seed): untouched rows moved")
        }
    }
}
