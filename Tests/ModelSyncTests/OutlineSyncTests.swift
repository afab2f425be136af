import ModelSyncTesting
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

@MainActor @Suite struct OutlineSyncTests {
    func makeDevices(_ count: Int, in cloud: SimulatedCloud, seed: UInt64, names: [String]) async throws
        -> [SimulatedDevice]
    {
        let devices = try (0..<count).map { _ in try cloud.makeDevice(for: Folder.self) }
        for (offset, device) in devices.enumerated() {
            device.context.container.seedPositions(8 * seed + UInt64(offset))
        }
        OrderedList(in: devices[0].context, by: \Folder.position).append(contentsOf: names.map(Folder.init))
        try await cloud.settle()
        return devices
    }

    @Test(arguments: Rule.allCases) func nestingEachInTheOtherLosesNeither(rule: Rule) async throws {
        let cloud = rule.cloud(seed: 1)
        let devices = try await makeDevices(2, in: cloud, seed: 1, names: ["A", "B"])
        for (offset, device) in devices.enumerated() {
            let outline = try device.context.outline()
            let roots = outline.roots.elements
            outline.move([roots[offset]], under: roots[1 - offset], before: nil)
        }
        try await cloud.settle()
        let shown = try devices[0].context.outline().text
        #expect(["A -B", "B -A"].contains(shown))
        for device in devices { #expect(try device.context.outline().repair().count == 1) }
        try await cloud.settle()
        #expect(try devices.map { try $0.context.outline().text } == [shown, shown])
    }

    @Test(arguments: Rule.allCases) func aNewRowFollowsItsDraggedHeading(rule: Rule) async throws {
        let cloud = rule.cloud(seed: 1)
        let devices = try await makeDevices(2, in: cloud, seed: 1, names: ["A", "B"])
        let sections = devices.map {
            OrderedSections(OrderedList(in: $0.context, by: \Folder.position).filter { $0.superitem == nil })
            { $0.$links }
        }
        sections[0].move(fromOffsets: [0], toOffset: 2, in: sections[0].rows())
        sections[1].headings[0].$links.append(Folder("n"))
        try await cloud.settle()
        #expect(
            sections.map { $0.headings.map { $0.name + $0.links.map(\.name).joined() } } == [
                ["B", "An"], ["B", "An"],
            ])
    }

    @Test func everyNodeShowsOnceAtTheSamePlaceOnEveryDevice() async throws {
        var cycles = 0
        for seed in 0..<max(16, ConvergenceTests.seeds / 8) {
            var random = SplitMix64(seed: seed)
            let cloud = Rule.allCases[Int(seed % 3)].cloud(seed: seed)
            var names = (0..<5).map { "old\($0)" }
            let devices = try await makeDevices(3, in: cloud, seed: seed, names: names)
            for step in 0..<50 {
                let device = devices[Int(random.next() % 3)]
                let outline = try seed % 2 == 0 ? device.context.storedOutline() : device.context.outline()
                let rows = outline.rows()
                try #require(try rows.count == device.context.all(Folder.self).count, "seed \(seed)")
                let picks = (0..<2).map { _ in Int(random.next() % UInt64(rows.count)) }
                let node = rows[picks[0]].element
                let other = rows[picks[1]].element
                switch random.next() % 12 {
                case 0: try await device.push()
                case 1: try await device.pull(limit: 3)
                case 2: outline.indent(node)
                case 3: outline.outdent(node)
                case 4: outline.move(fromOffsets: [picks[0]], toOffset: picks[1], in: rows)
                case 5: outline.repair()
                case 6:
                    names.append("new\(step)")
                    outline.children(of: node).append(Folder("new\(step)"))
                default: outline.move([node], under: other, after: nil)
                }
            }
            try await cloud.settle()
            let outlines = try devices.map { try $0.context.outline() }
            let texts = outlines.map(\.text) + devices.map { $0.context.storedOutline().text }
            try #require(Set(texts).count == 1, "seed \(seed): the devices disagree")
            try #require(outlines[0].rows().map(\.element.name).sorted() == names.sorted(), "seed \(seed)")
            cycles += outlines[0].repair().count
        }
        #expect(cycles > 0)
    }

    @Test(arguments: Rule.allCases) func aRowDraggedToTheTopAndUnderAHeadingShowsOnce(rule: Rule) async throws
    {
        let cloud = rule.cloud(seed: 1)
        let devices = try await makeDevices(2, in: cloud, seed: 1, names: ["top", "A", "B"])
        let sections = devices.map {
            let headings = OrderedList(in: $0.context, by: \Folder.position).filter { $0.superitem == nil }
            return OrderedSections(headings, leading: headings.first) { $0.$links }
        }
        sections[0].headings[0].$links.append(Folder("n"))
        try await cloud.settle()
        sections[0].move(fromOffsets: [1], toOffset: 0, in: sections[0].rows())
        sections[1].move(fromOffsets: [1], toOffset: 3, in: sections[1].rows())
        try await cloud.settle()
        #expect(sections.map { $0.rows().count } == [3, 3])
    }
}
