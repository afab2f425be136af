import Foundation
import SwiftData

@Model class Block {
    var name: String = "a block"
    var number: Int = 1_000
    var score: Double = 0.5
    init() {}
}

@Model final class Heading: Block {
    var level: Int = 1
    override init() { super.init() }
}

@Model final class Picture: Block {
    var width: Int = 1
    override init() { super.init() }
}

/// What a `Heading` has, in a class that inherits nothing.
@Model final class PlainHeading {
    var name: String = "a block"
    var number: Int = 1_000
    var score: Double = 0.5
    var level: Int = 1
    init() {}
}

/// Fetching 100,000 plain models.
enum FetchWorkloads {
    private static let count: Int = 100_000

    static func all() throws -> [Comparison] {
        try [
            Comparison(
                workload: "Fetch 100,000 models and read every attribute", values: besideLeanTable(),
                baseline: "lean", limit: 1.9),
            Comparison(
                workload: "Fetch 100,000 models of mixed subclasses", values: mixedBesideOneClass(),
                baseline: "one class", limit: 1.3),
        ]
    }

    private static func besideLeanTable() throws -> (ours: Double, baseline: Double) {
        let store: ScratchStore = try StoreWorkloads.filledStore(count)
        let lean: URL = store.url.appendingPathExtension("lean")
        try RawDatabase(lean).execute(
            """
            ATTACH '\(store.url.path)' AS store;
            CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT, number INTEGER, score REAL, owner INTEGER);
            INSERT INTO t SELECT "$id", name, number, score, parent FROM Child
            """)
        var sums: Set<Double> = []
        let values: (ours: Double, baseline: Double) = try medianPair {
            let context: ModelContext = try store.open()
            return try timed {
                let children: [Child] = try context.fetch(FetchDescriptor())
                sums.insert(children.reduce(0) { $0 + StoreWorkloads.weight($1) })
                return children
            }.seconds
        } _: {
            let database = try RawDatabase(lean)
            return try timed {
                let rows: [(id: Int, name: String, number: Int, score: Double, parent: Int)] =
                    try database.query("SELECT * FROM t") {
                        ($0.integer(0), $0.text(1), $0.integer(2), $0.real(3), $0.integer(4))
                    }
                sums.insert(rows.reduce(0) { $0 + Double($1.name.utf8.count + $1.number) + $1.score })
                return rows
            }.seconds
        }
        try check(sums.count == 1, "fetch")
        return values
    }

    private static func mixedBesideOneClass() throws -> (ours: Double, baseline: Double) {
        let mixed = try ScratchStore(Block.self, Heading.self, Picture.self)
        let plain = try ScratchStore(PlainHeading.self)
        try fill(mixed) { $0.isMultiple(of: 2) ? Heading() : Picture() as Block }
        try fill(plain) { _ in PlainHeading() }
        return try medianPair {
            try fetch(from: mixed) { (block: Block) in block.name }
        } _: {
            try fetch(from: plain) { (heading: PlainHeading) in heading.name }
        }
    }

    private static func fill(_ store: ScratchStore, with make: (Int) -> some PersistentModel) throws {
        let context: ModelContext = try store.open()
        for number in 0..<count { context.insert(make(number)) }
        try context.save()
    }

    private static func fetch<Model: PersistentModel>(from store: ScratchStore, name: (Model) -> String)
        throws -> Double
    {
        let context: ModelContext = try store.open()
        let run: (seconds: Double, result: [Model]) = try timed {
            try context.fetch(FetchDescriptor<Model>()).filter { !name($0).isEmpty }
        }
        try check(run.result.count == count, "fetch of \(Model.self)")
        return run.seconds
    }
}
