import Foundation
import ModelSync
import ModelSyncCouchDB
import Observation
import SwiftData

/// Engines that run by themselves, through the CouchDB that `COUCHDB_URL` names.
@MainActor struct LiveWorkloads {
    private struct Device {
        let store: ScratchStore
        let context: ModelContext
        let engine: SyncEngine
        let recipe: Recipe
    }

    let root: URL

    func run() async throws -> [Comparison] {
        [try await latency(), try await crowd()]
    }

    private func latency() async throws -> Comparison {
        let devices: [Device] = try await makeDevices(2)
        let tasks: [Task<Void, any Error>] = devices.map(\.engine).map { engine in
            Task { try await engine.run() }
        }
        defer { for task in tasks { task.cancel() } }
        let raw = try await RawCouchDB(newDatabase())
        var samples: [(Double, Double)] = []
        for _ in 0..<51 {
            // Both sides get time to be waiting again.
            try await Task.sleep(for: .milliseconds(60))
            let (changes, change) = AsyncStream<Void>.makeStream()
            withObservationTracking {
                _ = devices[1].recipe.steps
            } onChange: {
                change.finish()
            }
            devices[0].recipe.list.move(fromOffsets: [0], toOffset: 5)
            let start: ContinuousClock.Instant = .now
            try devices[0].context.save()
            for await _ in changes {}
            let ours: Double = start.duration(to: .now) / .seconds(1)
            try check(
                devices[1].recipe.steps.map(\.name) == devices[0].recipe.steps.map(\.name), "a live move")
            samples.append((ours, try await raw.timeWriteAndLongPoll()))
        }
        return Comparison(
            workload: "From a save to Observation on another device",
            values: samples.sorted { $0.0 / $0.1 < $1.0 / $1.1 }[25],
            baseline: "a raw write and long poll", limit: 2)
    }

    /// Each device adds rows and moves others. The baseline has the same documents written and read with no engine.
    private func crowd() async throws -> Comparison {
        let count: Int = 50
        let rounds: Int = 10
        let devices: [Device] = try await makeDevices(count)
        let tasks: [Task<Void, any Error>] = devices.map(\.engine).map { engine in
            Task { try await engine.run() }
        }
        defer { for task in tasks { task.cancel() } }
        let start: ContinuousClock.Instant = .now
        for round in 0..<rounds {
            for (index, device) in devices.enumerated() {
                device.recipe.list.insert(Step(100 + round * count + index), at: index % 10)
                device.recipe.list.move(fromOffsets: [(index + round) % 10], toOffset: index % 7)
                try device.context.save()
            }
            await Task.yield()
        }
        func isSettled() -> Bool {
            guard devices.allSatisfy({ $0.engine.status.phase == .idle && $0.engine.status.waiting == 0 })
            else { return false }
            let first: [String] = devices[0].recipe.steps.map(\.name)
            return Set(first).count == 10 + count * rounds
                && devices.allSatisfy { $0.recipe.steps.map(\.name) == first }
        }
        while !isSettled() {
            try check(start.duration(to: .now) < .seconds(600), "50 devices agree")
            try await Task.sleep(for: .milliseconds(50))
        }
        let seconds: Double = start.duration(to: .now) / .seconds(1)
        let raw: Double = try await RawCouchDB(newDatabase()).timeCrowd(of: count, rounds: rounds)
        let edits: Int = 2 * count * rounds
        return Comparison(
            workload:
                "50 devices make \(edits) edits of one list, until all show the same (\(Int(Double(edits) / seconds)) a second)",
            values: (seconds, raw), baseline: "raw writes and long polls", limit: nil)
    }

    private func newDatabase() -> URL {
        root.appending(path: "bench-\(UUID().uuidString.lowercased())")
    }

    private func makeDevices(_ count: Int) async throws -> [Device] {
        let server = CouchDBSyncServer(url: newDatabase())
        var devices: [Device] = []
        for index in 0..<count {
            let store = try ScratchStore(Recipe.self)
            let context: ModelContext = try store.open()
            if index == 0 { _ = try Recipe.filled(10, in: context) }
            let engine = try SyncEngine(container: context.container, server: server)
            try await engine.sync()
            devices.append(
                Device(
                    store: store, context: context, engine: engine,
                    recipe: try context.fetch(FetchDescriptor<Recipe>())[0]))
        }
        return devices
    }
}
