import Foundation
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// The manual's recipe for turning an array of values into rows, under each rule.
@MainActor @Suite struct ConversionRecipeTests {
    @Model final class Checklist {
        var lines: [String] = []
        var isConverted = false
        @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedItems: [OrderedItem]? = []
        init() {}
    }

    @Model final class Item {
        var text = ""
        var line: Int?
        var batch = ""
        var superitem: Checklist.OrderedItem?

        init(_ text: String, line: Int? = nil, batch: String = "") {
            self.text = text
            self.line = line
            self.batch = batch
        }
    }

    func convert(_ list: Checklist, batch: String, removesTwins: Bool = true) {
        if !list.isConverted {
            list.$items.append(contentsOf: list.lines.enumerated().map { Item($1, line: $0, batch: batch) })
            list.isConverted = true
        }
        var seen: Set<String> = []
        for item in list.items.sorted(by: { $0.batch < $1.batch }) where removesTwins {
            if let line = item.line, !seen.insert("\(line) \(item.text)").inserted {
                list.$items.delete(item)
            }
        }
    }

    func result(_ rule: Rule, seed: UInt64, removesTwins: Bool) async throws -> [String] {
        let cloud = rule.cloud(seed: seed)
        let devices = try (0..<3).map { _ in try cloud.makeDevice(for: Checklist.self) }
        try devices[0].context.saved(Checklist()).lines = ["A", "B", "A", "C"]
        try await cloud.settle()
        let lists = try devices.map { try $0.context.only(Checklist.self) }
        let batches = (0..<3).map { "\((Int(seed) + $0) % 3)" }
        for (list, batch) in zip(lists, batches) { convert(list, batch: batch) }
        var moved = 1
        while moved > 0 {
            moved = 0
            for (index, device) in devices.enumerated() {
                moved += try await device.pull(limit: 3)
                convert(
                    try device.context.only(Checklist.self), batch: batches[index], removesTwins: removesTwins
                )
                moved += try await device.push()
            }
        }
        return try devices.map { try $0.context.only(Checklist.self).items.map(\.text).joined() }
    }

    @Test(arguments: Rule.allCases, 0..<3 as Range<UInt64>)
    func threeDevicesThatConvertAtOnceEndWithOneSetOfRows(rule: Rule, seed: UInt64) async throws {
        #expect(try await result(rule, seed: seed, removesTwins: true) == ["ABAC", "ABAC", "ABAC"])
    }

    @Test func withoutItsSecondHalfTheRowsAreThereThreeTimes() async throws {
        #expect(try await result(.fields, seed: 0, removesTwins: false).map(\.count) == [12, 12, 12])
    }
}
