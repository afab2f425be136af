import Foundation
import ModelSync
import SwiftData

/// Sync of a direct list through the embedded server, all in files.
enum SyncWorkloads {
    /// The seconds to create and save a list, to sync it for the first time, to sync one move, and for ``RawSync``.
    private typealias Sample = (create: Double, first: Double, move: Double, raw: Double)

    static func run() async throws -> [Comparison] {
        var samples: [Int: [Sample]] = [:]
        for _ in 0..<3 {
            for count in [1_000, 10_000, 100_000] {
                samples[count, default: []].append(try await measure(count))
            }
        }
        func result(_ count: Int, _ part: KeyPath<Sample, Double>) -> Double {
            median(samples[count, default: []].map { $0[keyPath: part] })
        }
        return [
            Comparison(
                workload: "First sync of 100,000 records",
                values: (result(100_000, \.first), result(10_000, \.first)),
                baseline: "10,000", limit: 15),
            Comparison(
                workload: "First sync of 100,000 records",
                values: (result(100_000, \.first), result(100_000, \.create)),
                baseline: "creating and saving them", limit: 10),
            Comparison(
                workload: "Raw SQLite's writes alone, of that first sync",
                values: (result(100_000, \.raw), result(100_000, \.create)),
                baseline: "creating and saving them", limit: nil),
            Comparison(
                workload: "Sync one move among 100,000 records",
                values: (result(100_000, \.move), result(1_000, \.move)),
                baseline: "among 1,000", limit: 2),
        ]
    }

    private static func measure(_ count: Int) async throws -> Sample {
        let store: ScratchStore = try ScratchStore(Recipe.self)
        let context: ModelContext = try store.open()
        let (create, recipe): (Double, Recipe) = try timed { try Recipe.filled(count - 1, in: context) }
        let serverURL: URL = store.url.appendingPathExtension("server")
        let server: LocalSyncServer = try LocalSyncServer(url: serverURL)
        var start: ContinuousClock.Instant = .now
        let engine: SyncEngine = try SyncEngine(container: context.container, server: server)
        try check(await engine.sync().uploaded == count, "first sync")
        let first: Double = start.duration(to: .now) / .seconds(1)
        var moves: [Double] = []
        for _ in 0..<9 {
            recipe.list.move(fromOffsets: [0], toOffset: count / 2)
            try context.save()
            start = .now
            try check(await engine.sync().uploaded == 1, "a move's sync")
            moves.append(start.duration(to: .now) / .seconds(1))
        }
        let raw: Double = try RawSync.replay(store: store.url, server: serverURL)
        return withExtendedLifetime(store) { (create, first, median(moves), raw) }
    }
}
