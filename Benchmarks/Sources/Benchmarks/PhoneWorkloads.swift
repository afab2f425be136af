import Observation
import OrderedRelationship
@_spi(Benchmarks) import SwiftData

/// The code that a phone runs for one drag: the move, a save, and the view's next read. The store imitates Apple's.
enum PhoneWorkloads<Owner: RawListOwner> {
    static func all() throws -> [Comparison] {
        try [100, 2_000].flatMap { count in
            let numbers: [Double] = try Probe.run(Owner.form, "\(count)", imitating: "ios18")
            let list: String = "a \(Owner.form) list of \(count.formatted())"
            return [
                Comparison(
                    workload: "Phone's path: drag, save and draw \(list)", values: (numbers[0], numbers[1]),
                    baseline: "`sortIndex`", limit: Owner.self == Playlist.self ? 0.5 : 0.3),
                Comparison(
                    workload: "Phone's path: properties read for each row of \(list)",
                    values: (numbers[2], numbers[3]), baseline: "`sortIndex`", limit: nil, unit: .count),
            ]
        }
    }

    /// Returns the list's seconds and the `sortIndex`'s, and then the reads for each row of both.
    static func measure(count: Int) throws -> [Double] {
        let indexed: ModelContext = try ScratchStore.inMemory(Parent.self)
        let parent: Parent = try Parent.filled(count, in: indexed)
        let context: ModelContext = try ScratchStore.inMemory(Owner.self)
        let owner: Owner = try Owner.filled(count, in: context)
        var from: Int = 0
        func dragList() throws {
            from = .random(in: 0..<count * 2 / 3)
            owner.list.move(fromOffsets: [from], toOffset: from + count / 3 + 1)
            try context.save()
            draw { owner.items }
        }
        func dragIndexed() throws {
            parent.move(from, to: from + count / 3)
            try indexed.save()
            draw { parent.sortedChildren }
        }
        let seconds: (ours: Double, baseline: Double) = try medianPair(runs: 101) {
            try timed(dragList).seconds
        } _: {
            try timed(dragIndexed).seconds
        }
        let reads: [Double] = try [(context, dragList), (indexed, dragIndexed)].map { context, drag in
            let before: Int = context.observedReadCount
            try drag()
            return Double(context.observedReadCount - before) / Double(count)
        }
        try check(owner.items.map(Owner.name) == parent.sortedChildren.map(\.name), "drag")
        return [seconds.ours, seconds.baseline] + reads
    }

    private static func draw<Item>(_ body: () -> [Item]) {
        _ = withObservationTracking(body) {}
    }
}
