import Foundation
import ModelSync
import SwiftData

/// Sync of a direct list through the embedded server, all in files.
enum SyncWorkloads {
    /// In seconds.
    private struct Sample {
        let create: Double
        let upload: Double
        let download: Double
        let move: Double
        /// Deleting the list, and syncing that to the second device.
        let deletion: Double
    }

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
                workload: "First upload of 100,000 records",
                values: (result(100_000, \.upload), result(10_000, \.upload)),
                baseline: "10,000", limit: 15),
            Comparison(
                workload: "First upload of 100,000 records",
                values: (result(100_000, \.upload), result(100_000, \.create)),
                baseline: "creating and saving them", limit: 8),
            Comparison(
                workload: "First download of 100,000 records",
                values: (result(100_000, \.download), result(100_000, \.create)),
                baseline: "creating and saving them", limit: 8),
            Comparison(
                workload: "Sync one move among 100,000 records",
                values: (result(100_000, \.move), result(1_000, \.move)),
                baseline: "among 1,000", limit: 2),
            Comparison(
                workload: "Delete a list of 10,000, on two devices",
                values: (result(10_000, \.deletion), result(10_000, \.create)),
                baseline: "creating and saving them", limit: nil),
        ]
    }

    private static func seconds(_ work: () async throws -> Void) async rethrows -> Double {
        let start: ContinuousClock.Instant = .now
        try await work()
        return start.duration(to: .now) / .seconds(1)
    }

    private static func measure(_ count: Int) async throws -> Sample {
        let stores: [ScratchStore] = try (0..<2).map { _ in try ScratchStore(Recipe.self) }
        defer { extendLifetime(stores) }
        let contexts: [ModelContext] = try stores.map { try $0.open() }
        let (create, recipe): (Double, Recipe) = try timed { try Recipe.filled(count - 1, in: contexts[0]) }
        let server = try LocalSyncServer(url: stores[0].url.appendingPathExtension("server"))
        var engines: [SyncEngine] = []
        let upload: Double = try await seconds {
            engines.append(try SyncEngine(container: contexts[0].container, server: server))
            try check(await engines[0].sync().uploaded == count, "a first upload")
        }
        let download: Double = try await seconds {
            engines.append(try SyncEngine(container: contexts[1].container, server: server))
            try check(await engines[1].sync().downloaded == count, "a first download")
        }
        var moves: [Double] = []
        for _ in 0..<9 {
            recipe.list.move(fromOffsets: [0], toOffset: count / 2)
            try contexts[0].save()
            moves.append(try await seconds { try check(await engines[0].sync().uploaded == 1, "a move") })
        }
        let deletion: Double = try await seconds {
            guard count == 10_000 else { return }
            contexts[0].delete(recipe)
            try contexts[0].save()
            for engine in engines { try await engine.sync() }
            try check(contexts[1].fetchCount(FetchDescriptor<Step>()) == 0, "a deletion")
        }
        return Sample(
            create: create, upload: upload, download: download, move: median(moves), deletion: deletion)
    }
}
