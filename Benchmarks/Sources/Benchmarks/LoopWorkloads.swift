import Foundation
import OrderedRelationship
import SwiftData

/// Calls on a loaded list, one after another, that must not each cost a pass over it.
enum LoopWorkloads<Owner: RawListOwner> {
    static func all() throws -> [Comparison] {
        try [
            appending("`$items.append`", limit: 3) { $0.list.append($1) },
            appending("`items.append`", limit: 10) { $0.items.append($1) },
            subscripting(), movingAndSaving(),
        ]
    }

    private static func appending(_ call: String, limit: Double, _ append: (Owner, Owner.Item) -> Void) throws
        -> Comparison
    {
        func fill(_ body: (Owner, [Owner.Item]) -> Void) throws -> Double {
            let context: ModelContext = try ScratchStore.inMemory(Owner.self)
            let owner: Owner = try Owner.filled(0, in: context)
            let seconds: Double = timed { body(owner, (0..<2_000).map(Owner.makeItem)) }.seconds
            try check(owner.items.map(Owner.name) == (0..<2_000).map(label), call)
            return withExtendedLifetime(context) { seconds }
        }
        let values: (ours: Double, baseline: Double) = try medianPair {
            try fill { owner, items in for item in items { append(owner, item) } }
        } _: {
            try fill { $0.list.append(contentsOf: $1) }
        }
        return Comparison(
            workload: "2,000 times \(call), \(Owner.form)", values: values, baseline: "one batch",
            limit: limit)
    }

    private static func subscripting() throws -> Comparison {
        let context: ModelContext = try ScratchStore.inMemory(Owner.self)
        let owners: [Owner] = try [100_000, 10_000].map { try Owner.filled($0, in: context) }
        func read(_ owner: Owner) throws -> Double {
            let expected: [Owner.Item] = owner.items
            let run: (seconds: Double, result: Bool) = timed {
                expected.indices.allSatisfy { owner.items[$0] === expected[$0] }
            }
            try check(run.result, "subscript")
            return withExtendedLifetime(context) { run.seconds }
        }
        return Comparison(
            workload: "`items[i]` over a \(Owner.form) list of 100,000",
            values: try medianPair {
                try read(owners[0])
            } _: {
                try read(owners[1])
            },
            baseline: "10,000", limit: 15)
    }

    private static func movingAndSaving() throws -> Comparison {
        let stores: [ScratchStore] = try (0..<2).map { _ in try ScratchStore(Owner.self) }
        defer { withExtendedLifetime(stores) {} }
        let context: ModelContext = try stores[0].open()
        let list: OrderedList<Owner.Item> = try Owner.filled(100_000, in: context).list
        _ = try Owner.filled(100_000, in: stores[1].open())
        let database = try RawDatabase(stores[1].url)
        let values: (ours: Double, baseline: Double) = try medianPair(runs: 501) {
            var seconds: Double = 0
            let rows: Int = try SQLiteSpy.rowsWritten {
                seconds = try timed {
                    list.move(fromOffsets: [.random(in: 0..<50_000)], toOffset: .random(in: 50_001...100_000))
                    try context.save()
                }.seconds
            }
            try check(rows == 1, "a move wrote \(rows) rows")
            return seconds
        } _: {
            let position = Position(order: .random(in: 0...1 << 50))
            return try timed {
                try database.run(Owner.rawMove, count: 1) { row, _ in
                    row.bind(position.key, 1)
                    row.bind(Int64.random(in: 1...100_000), 2)
                    row.bind(position.order, 3)
                }
            }.seconds
        }
        return Comparison(
            workload: "Move and save in a \(Owner.form) file of 100,000", values: values, baseline: "raw",
            limit: 2)
    }

    static func rereading() throws -> Comparison {
        let store = try ScratchStore(Owner.self)
        _ = try Owner.filled(100_000, in: store.open())
        let context: ModelContext = try store.open()
        func read(_ context: ModelContext) throws -> Double {
            let run: (seconds: Double, result: [Owner.Item]) = try timed {
                try context.fetch(FetchDescriptor<Owner>())[0].items
            }
            try check(run.result.count == 100_000, "read again")
            return run.seconds
        }
        _ = try read(context)
        let values: (ours: Double, baseline: Double) = try medianPair(runs: 9) {
            _ = try Owner.filled(0, in: store.open())
            return try read(context)
        } _: {
            try read(store.open())
        }
        return Comparison(
            workload: "Read a \(Owner.form) list of 100,000 again, after an outside save", values: values,
            baseline: "cold", limit: 1)
    }
}
