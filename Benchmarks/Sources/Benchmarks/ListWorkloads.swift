import Foundation
import OrderedRelationship
import SwiftData

/// An ordered list in one form.
enum ListWorkloads<Owner: RawListOwner> {
    private static var names: [String] { (0..<10_000).map(label) }

    static func filling() throws -> [Comparison] {
        var generator = PositionGenerator()
        let keys: [Position] = generator.positions(10_000, between: nil, and: nil)
        func verified(_ store: ScratchStore, _ seconds: Double) throws -> Double {
            try check(RawDatabase(store.url).query(Owner.rawQuery) { $0.text(0) } == names, "fill")
            return seconds
        }
        let values: (ours: Double, baseline: Double) = try medianPair {
            let store = try ScratchStore(Owner.self)
            let context: ModelContext = try store.open()
            return try verified(store, timed { try Owner.filled(keys.count, in: context) }.seconds)
        } _: {
            let store = try ScratchStore(Owner.self)
            let database = try RawDatabase(store.url)
            return try verified(
                store, timed { try database.transaction { try Owner.rawFill(keys, in: database) } }.seconds)
        }
        return [
            Comparison(
                workload: "Fill a \(Owner.form) list of 10,000 and save", values: values, baseline: "raw",
                limit: 4)
        ]
    }

    static func reading() throws -> [Comparison] {
        func read(_ context: ModelContext) throws -> (owners: [Owner], names: [String]) {
            let owners: [Owner] = try context.fetch(FetchDescriptor())
            return (owners, owners[0].items.map(Owner.name))
        }
        let stores: [ScratchStore] = try [1_000, 10_000].map { count in
            let store = try ScratchStore(Owner.self)
            _ = try Owner.filled(count, in: store.open())
            return store
        }
        let statements: [Int] = try stores.map { store in
            let context: ModelContext = try store.open()
            return try SQLiteSpy.statementsRun { _ = try read(context) }
        }
        try check(statements[0] == statements[1], "the statements grow with the list")
        let values: (ours: Double, baseline: Double) = try medianPair {
            let run: (seconds: Double, result: (ModelContext, (owners: [Owner], names: [String]))) = try timed
            {
                let context: ModelContext = try stores[1].open()
                return (context, try read(context))
            }
            try check(run.result.1.names == names, "read")
            return run.seconds
        } _: {
            let run: (seconds: Double, result: (RawDatabase, [String])) = try timed {
                let database = try RawDatabase(stores[1].url)
                return (database, try database.query(Owner.rawQuery) { $0.text(0) })
            }
            try check(run.result.1 == names, "raw read")
            return run.seconds
        }
        let workload: String = "Open and read a \(Owner.form) list of 10,000 (\(statements[1]) statements)"
        return [Comparison(workload: workload, values: values, baseline: "raw", limit: 2.7)]
    }

    static func moving() throws -> [Comparison] {
        try [1_000, 10_000].map { count in
            let indexed: ModelContext = try ScratchStore.inMemory(Parent.self)
            let parent: Parent = try Parent.filled(count, in: indexed)
            let context: ModelContext = try ScratchStore.inMemory(Owner.self)
            let owner: Owner = try Owner.filled(count, in: context)
            var move: (from: Int, to: Int) = (0, 0)
            let values: (ours: Double, baseline: Double) = try medianPair(runs: 101) {
                repeat { move = (.random(in: 0..<count), .random(in: 0..<count)) } while move.from == move.to
                let run: (seconds: Double, result: Int) = try timed {
                    try SQLiteSpy.rowsWritten {
                        owner.list.move(
                            fromOffsets: [move.from], toOffset: move.to + (move.to > move.from ? 1 : 0))
                        try context.save()
                    }
                }
                try check(run.result == 1, "a move wrote \(run.result) rows")
                return run.seconds
            } _: {
                try timed {
                    parent.move(move.from, to: move.to)
                    try indexed.save()
                }.seconds
            }
            try check(owner.items.map(Owner.name) == parent.sortedChildren.map(\.name), "move")
            return Comparison(
                workload: "Move and save in a \(Owner.form) list of \(count / 1_000),000 (1 row)",
                values: values,
                baseline: "`sortIndex`", limit: 1 / 3)
        }
    }

    static func shuffling() throws -> [Comparison] {
        func assign(_ count: Int) throws -> Double {
            let context: ModelContext = try ScratchStore.inMemory(Owner.self)
            let owner: Owner = try Owner.filled(count, in: context)
            let shuffled: [Owner.Item] = owner.items.shuffled()
            let seconds: Double = timed { owner.items = shuffled }.seconds
            try check(owner.items == shuffled, "shuffle")
            return withExtendedLifetime(context) { seconds }
        }
        let values: (ours: Double, baseline: Double) = try medianPair(runs: 9) {
            try assign(100_000)
        } _: {
            try assign(10_000)
        }
        return [
            Comparison(
                workload: "Assign a shuffled \(Owner.form) array of 100,000", values: values,
                baseline: "10,000", limit: 15)
        ]
    }

    static func differences() throws -> [Comparison] {
        func measurement(_ count: Int) throws -> () throws -> Double {
            let context: ModelContext = try ScratchStore.inMemory(Owner.self)
            let owner: Owner = try Owner.filled(count, in: context)
            let present: [OrderedList<Owner.Item>.Entry.ID] = owner.list.entries.map(\.id)
            return {
                let shown: [OrderedList<Owner.Item>.Entry.ID] = present.shuffled()
                let run = timed { owner.list.difference(from: shown) }
                try check(shown.applying(run.result) == present, "difference")
                return withExtendedLifetime(context) { run.seconds }
            }
        }
        return [
            Comparison(
                workload: "Find what moved in a shuffled \(Owner.form) list of 100,000",
                values: try medianPair(runs: 9, measurement(100_000), measurement(10_000)),
                baseline: "10,000",
                limit: 15)
        ]
    }
}
