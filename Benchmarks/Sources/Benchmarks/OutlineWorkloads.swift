import Observation
import OrderedRelationship
import SwiftData

/// What an outliner does at each keystroke, among many nodes and among few.
enum OutlineWorkloads {
    /// Ten roots, of which the first two are open and have ten children each. The other nodes are below those.
    private struct Tree {
        let context: ModelContext
        let open: [Topic]

        init(count: Int) throws {
            context = try ScratchStore.inMemory(Topic.self)
            let topics: [Topic] = (0..<count).map { _ in Topic() }
            for (offset, topic) in topics.enumerated() {
                context.insert(topic)
                topic.position = Position(order: Int64(offset)).key
                topic.parent = offset < 10 ? nil : topics[offset / 10 - 1]
            }
            try context.save()
            open = Array(topics.prefix(2))
            _ = outline.rows()
        }

        var outline: OrderedOutline<Topic> { OrderedOutline(in: context, parent: \.parent, by: \.position) }

        func draw() throws -> Double {
            outline.children(of: open[0]).move(fromOffsets: [0], toOffset: 5)
            try context.save()
            let run = timed {
                withObservationTracking {
                    outline.rows(isExpanded: open.contains)
                } onChange: {
                }
            }
            try check(run.result.count == 30, "the visible rows")
            return run.seconds
        }

        func appendRoot() throws -> Double {
            let topic = Topic()
            let seconds: Double = timed { outline.roots.append(topic) }.seconds
            try check(outline.roots.last === topic, "the last root")
            try context.save()
            return seconds
        }
    }

    static func all() throws -> [Comparison] {
        let large = try Tree(count: 100_000)
        let small = try Tree(count: 1_000)
        let phone: [Double] = try Probe.run("outline", "", imitating: "ios18")
        return try [
            Comparison(
                workload: "Make an outline of 100,000 and read 30 rows, observed",
                values: medianPair(large.draw, small.draw), baseline: "1,000", limit: 3),
            Comparison(
                workload: "Append a root to an outline of 100,000",
                values: medianPair(large.appendRoot, small.appendRoot), baseline: "1,000", limit: 3),
            Comparison(
                workload: "Phone's path: make an outline of 100,000 and read 30 rows",
                values: (phone[0], phone[1]),
                baseline: "1,000", limit: nil),
        ]
    }

    /// The seconds of one drawing among many nodes, and among few.
    static func measure() throws -> [Double] {
        let values: (ours: Double, baseline: Double) = try medianPair(
            runs: 5, Tree(count: 100_000).draw, Tree(count: 1_000).draw)
        return [values.ours, values.baseline]
    }
}
