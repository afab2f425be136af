import Foundation
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Random predicates and sorts, against `Predicate.evaluate` and a sort in memory.
@Suite struct PredicateModelTests {
    @Model final class Row {
        var int = 0
        var huge: UInt64 = 0
        var real = 0.0
        var money: Decimal = 0
        var text = ""
        var note: String?
        var flag = false
        var tags: [String] = []
        var spot: Spot?
        var children: [Row] = []
        @Relationship(inverse: \Row.children) var parent: Row?
        @Relationship(inverse: \Label.rows) var labels: [Label] = []
        init() {}
    }

    @Model final class Label {
        var text = ""
        var rows: [Row] = []
        init() {}
    }

    final class Dice {
        var random: SplitMix64
        init(_ seed: UInt64) { random = SplitMix64(seed: seed) }
        func any<T>(_ values: [T]) -> T { values[.random(in: values.indices, using: &random)] }
        var int: Int { any([-3, -1, 0, 1, 2, 7]) }
        var huge: UInt64 { any([0, 5, 1 << 63, .max]) }
        var real: Double { any([-0.0, 0, 1.5, -2, .infinity, .nan]) }
        var money: Decimal { any([-1, 0.5, 2, 10]) }
        var text: String {
            any(["", "a", "ab", "B", "é", "e\u{301}", "e", "K", "\u{212A}", "a%", "a\0", "a'", "a10", "a9"])
        }
        var note: String? { any([nil, text, text]) }
    }

    func leaf(_ dice: Dice) -> Predicate<Row> {
        let int = dice.int
        let huge = dice.huge
        let real = dice.real
        let money = dice.money
        let text = dice.text
        let note = dice.note
        let texts = [dice.text, dice.text]
        let notes = [dice.note, dice.note]
        let reals = [dice.real, dice.real]
        let many = Array(int..<900)
        let range = int..<8
        let limit = int + 3
        var leaves: [Predicate<Row>] = []
        leaves.append(#Predicate { $0.flag })
        leaves.append(#Predicate { $0.int >= int })
        leaves.append(#Predicate { $0.int * 2 != -int })
        leaves.append(#Predicate { int != 0 && $0.int % int == 0 })
        leaves.append(#Predicate { (int...limit).contains($0.int) })
        leaves.append(#Predicate { range.contains($0.int) })
        leaves.append(#Predicate { many.contains($0.int) })
        leaves.append(#Predicate { $0.huge > huge })
        leaves.append(#Predicate { $0.real == real })
        leaves.append(#Predicate { $0.real >= real })
        leaves.append(#Predicate { $0.real / real < 1.0 })
        leaves.append(#Predicate { reals.contains($0.real) })
        leaves.append(#Predicate { $0.money <= money })
        leaves.append(#Predicate { $0.text == text })
        leaves.append(#Predicate { $0.text < text })
        leaves.append(#Predicate { $0.text.contains(text) })
        leaves.append(#Predicate { $0.text.starts(with: text) })
        leaves.append(#Predicate { $0.text.localizedStandardContains(text) })
        leaves.append(#Predicate { $0.text.count == int })
        leaves.append(#Predicate { texts.contains($0.text) })
        leaves.append(#Predicate { notes.contains($0.note) })
        leaves.append(#Predicate { $0.note != note })
        leaves.append(#Predicate { ($0.note ?? "a") == $0.text })
        leaves.append(#Predicate { $0.note?.isEmpty == true })
        leaves.append(#Predicate { $0.flag ? $0.int > 0 : $0.note == nil })
        leaves.append(#Predicate { $0.tags.contains(text) })
        leaves.append(#Predicate { $0.spot?.city == text })
        leaves.append(#Predicate { $0.parent == nil })
        leaves.append(#Predicate { $0.parent?.parent?.int == int })
        leaves.append(
            #Predicate { row in if let parent = row.parent { parent.int < row.int } else { false } })
        leaves.append(#Predicate { $0.children.isEmpty })
        leaves.append(#Predicate { $0.children.allSatisfy { $0.flag } })
        leaves.append(#Predicate { $0.children.filter { $0.int > int }.count == 1 })
        leaves.append(#Predicate { row in row.labels.contains { $0.text == row.text } })
        leaves.append(#Predicate { $0.labels.contains { $0.rows.count > int } })
        return dice.any(leaves)
    }

    func predicate(_ dice: Dice) -> Predicate<Row> {
        let int = dice.int
        let text = dice.text
        let flag = dice.any([true, false])
        var compounds: [Predicate<Row>] = []
        compounds.append(#Predicate { !($0.parent?.text == text) && $0.flag == flag })
        compounds.append(#Predicate { !($0.real < 1.0 || $0.note == text) })
        compounds.append(#Predicate { ($0.parent?.int ?? 0) > int || !$0.children.isEmpty })
        return dice.any([leaf(dice), leaf(dice), leaf(dice), dice.any(compounds)])
    }

    func sort(_ dice: Dice) -> SortDescriptor<Row> {
        let order = dice.any([SortOrder.forward, .reverse])
        return dice.any([
            SortDescriptor(\.int, order: order), SortDescriptor(\.huge, order: order),
            SortDescriptor(\.money, order: order),
            SortDescriptor(\.parent?.int, order: order), SortDescriptor(\.parent?.parent?.huge, order: order),
        ])
    }

    func edit(_ context: ModelContext, _ dice: Dice) throws {
        let row = dice.any(try context.all(Row.self) + [Row(), Row(), Row()])
        context.insert(row)
        row.int = dice.int
        row.huge = dice.huge
        row.real = dice.real
        row.money = dice.money
        row.text = dice.text
        row.note = dice.note
        row.flag = dice.any([true, false])
        row.tags = [dice.text]
        row.spot = dice.note.map { Spot(city: $0) }
        row.parent = dice.any(try context.all(Row.self) + [nil, nil])
        row.labels = [dice.any(try context.all(Label.self) + [Label()])]
        row.labels[0].text = dice.text
        if dice.int == 7 { context.delete(dice.any(try context.all(Row.self))) }
    }

    @Test(arguments: UInt64(0)..<4) func sqlAgreesWithEvaluation(seed: UInt64) throws {
        let context = try ModelContext.inMemory(Row.self)
        let dice = Dice(seed)
        for _ in 0..<100 { try edit(context, dice) }
        for step in 0..<rounds(400) {
            if step % 4 == 0 { try context.save() } else { try edit(context, dice) }
            var descriptor = FetchDescriptor(predicate: predicate(dice), sortBy: [sort(dice), sort(dice)])
            descriptor.fetchOffset = dice.any([nil, nil, 2])
            descriptor.fetchLimit = dice.any([nil, nil, 3])
            let matches = try context.all(Row.self).filter { try descriptor.predicate?.evaluate($0) ?? true }
            let ranked = matches.enumerated().sorted { left, right in
                let order = descriptor.sortBy.lazy.map { $0.compare(left.element, right.element) }.first {
                    $0 != .orderedSame
                }
                return order.map { $0 == .orderedAscending } ?? (left.offset < right.offset)
            }
            let expected = Array(
                ranked.map(\.element).dropFirst(descriptor.fetchOffset ?? 0).prefix(
                    descriptor.fetchLimit ?? .max))
            try #require(
                try context.fetch(descriptor) == expected,
                "step \(step): \(descriptor.predicate?.description ?? "")")
            try #require(try context.fetchCount(descriptor) == expected.count)
            try #require(try context.fetchIdentifiers(descriptor) == expected.map(\.id))
            try #require(Array(try context.fetch(descriptor, batchSize: 2)) == expected)
        }
    }
}
