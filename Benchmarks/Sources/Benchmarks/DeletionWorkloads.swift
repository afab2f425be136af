import Foundation
import SwiftData

/// Deleting an owner, whose cascade takes rows that are not loaded.
enum DeletionWorkloads {
    private static let count: Int = 100_000

    static func all() throws -> [Comparison] {
        try [
            deleting(
                Parent.self, of: "100,000 children", from: StoreWorkloads.filledStore,
                raw: [("Child", "parent = 1"), ("Parent", #""$id" = 1"#)]),
            deleting(
                Playlist.self, of: "a linked list of 100,000", from: Playlist.filledStore,
                raw: [
                    ("Song", #""$id" IN (SELECT item FROM OrderedSong WHERE container = 1)"#),
                    ("OrderedSong", "container = 1"), ("Playlist", #""$id" = 1"#),
                ]),
        ]
    }

    /// `raw` has one `DELETE` for each table, and none of them is left with a row.
    private static func deleting<Owner: PersistentModel>(
        _ type: Owner.Type, of rows: String, from makeStore: (Int) throws -> ScratchStore,
        raw: [(table: String, condition: String)]
    ) throws -> Comparison {
        func verified(_ store: ScratchStore, _ seconds: Double) throws -> Double {
            for (table, _) in raw {
                try check(RawDatabase(store.url).count(table) == 0, "delete from \(table)")
            }
            return seconds
        }
        let values: (ours: Double, baseline: Double) = try medianPair(runs: 9) {
            let store: ScratchStore = try makeStore(count)
            let context: ModelContext = try store.open()
            let owner: Owner = try context.fetch(FetchDescriptor())[0]
            let seconds: Double = try timed {
                context.delete(owner)
                try context.save()
            }.seconds
            return try verified(store, seconds)
        } _: {
            let store: ScratchStore = try makeStore(count)
            let database = try RawDatabase(store.url)
            let seconds: Double = try timed {
                try database.transaction {
                    for (table, condition) in raw {
                        try database.execute("DELETE FROM \(table) WHERE \(condition)")
                    }
                }
            }.seconds
            return try verified(store, seconds)
        }
        return Comparison(workload: "Delete the owner of \(rows)", values: values, baseline: "raw", limit: 3)
    }
}
