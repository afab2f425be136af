import Foundation
import SwiftData

/// Creating plain models.
enum StoreWorkloads {
    static func creation() throws -> [Comparison] {
        let ways: [(name: String, limits: (lean: Double, raw: Double), relate: (Parent, [Child]) -> Void)] = [
            ("one `append(contentsOf:)`", (2.25, 3), { $0.children.append(contentsOf: $1) }),
            ("setting each to-one", (2.25, 3), { for child in $1 { child.parent = $0 } }),
            ("single `append`s", (3.75, 5), { for child in $1 { $0.children.append(child) } }),
        ]
        let count: Int = 10_000
        return try ways.map { way in
            Comparison(
                workload: "Create 10,000 children by \(way.name)",
                values: try medianPair {
                    try create(count, way.relate)
                } _: {
                    try createLean(count)
                },
                baseline: "lean", limit: way.limits.lean)
        }
            + ways.map { way in
                Comparison(
                    workload: "Create 10,000 children by \(way.name)",
                    values: try medianPair {
                        try create(count, way.relate)
                    } _: {
                        try createRaw(count)
                    },
                    baseline: "raw", limit: way.limits.raw)
            }
    }

    static func weight(_ child: Child) -> Double {
        Double(child.name.utf8.count + child.number) + child.score
    }

    static func filledStore(_ count: Int) throws -> ScratchStore {
        let store = try ScratchStore(Parent.self)
        try fill(RawDatabase(store.url), count: count)
        return store
    }

    private static func create(_ count: Int, _ relate: (Parent, [Child]) -> Void) throws -> Double {
        let store = try ScratchStore(Parent.self)
        let context: ModelContext = try store.open()
        let run: (seconds: Double, result: Parent) = try timed {
            let parent = Parent()
            context.insert(parent)
            relate(parent, (0..<count).map(Child.init))
            try context.save()
            return parent
        }
        try check(RawDatabase(store.url).count("Child WHERE parent = 1") == count, "create")
        return run.seconds
    }

    private static func createRaw(_ count: Int) throws -> Double {
        let store = try ScratchStore(Parent.self)
        let database = try RawDatabase(store.url)
        return try withExtendedLifetime(store) { try timed { try fill(database, count: count) }.seconds }
    }

    /// What someone would write by hand: a narrower table than the store's, with no `AUTOINCREMENT`.
    private static func createLean(_ count: Int) throws -> Double {
        let store = try ScratchStore(Parent.self)
        let database = try RawDatabase(store.url.appendingPathExtension("lean"))
        try database.execute(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT, owner INTEGER); CREATE INDEX i ON t (owner)")
        let seconds: Double = try timed {
            try database.transaction {
                try database.insert("t (name, owner) VALUES (?, 1)", count: count) { $0.bind(label($1), 1) }
            }
        }.seconds
        try check(database.count("t WHERE owner = 1") == count, "lean")
        return withExtendedLifetime(store) { seconds }
    }

    private static func fill(_ database: RawDatabase, count: Int) throws {
        try database.transaction {
            try database.execute("INSERT INTO Parent DEFAULT VALUES")
            try database.insert("Child (name, number, score, parent) VALUES (?, ?, ?, 1)", count: count) {
                row, number in
                row.bind(label(number), 1)
                row.bind(Int64(number), 2)
                row.bind(Double(number) / 2, 3)
            }
        }
    }
}
