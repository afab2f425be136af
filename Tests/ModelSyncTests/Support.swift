import Foundation
import ModelSync
import SwiftData
import TestSupport
import Testing

@Model final class Note {
    var title: String = ""
    var count: Int64 = 0
    var huge: UInt64 = 0
    var real: Double = 0
    @Attribute(.externalStorage) var file: Data?
    @Relationship(inverse: \Topic.notes) var topics: [Topic]? = []

    init(_ title: String) {
        self.title = title
    }
}

@Model final class Topic {
    var notes: [Note]? = []
    init() {}
}

/// A store in a file, with an engine.
struct Device {
    let store: TemporaryStore
    let context: ModelContext
    let engine: SyncEngine

    init(
        _ server: any SyncServer, store: TemporaryStore? = nil, model: any PersistentModel.Type = Note.self,
        pollInterval: Duration = .seconds(3_600)
    ) throws {
        var options = SyncEngine.Options()
        options.pollInterval = pollInterval
        options.longestPause = .milliseconds(300)
        self.store = try store ?? TemporaryStore()
        context = try self.store.open(model)
        engine = try SyncEngine(container: context.container, server: server, options: options)
    }

    /// Saves and syncs, and returns the records uploaded and downloaded.
    @discardableResult
    func sync() async throws -> [Int] {
        try context.save()
        let report = try await engine.sync()
        return [report.uploaded, report.downloaded]
    }

    func failure() async -> SyncError? {
        do {
            try await sync()
            return nil
        } catch {
            return error as? SyncError
        }
    }

    var titles: [String] {
        get throws { try context.all(Note.self).map(\.title).sorted() }
    }
}

/// A server whose uploads pass through a closure, which can fail before or after them.
struct Intercepted: SyncServer {
    let base: any SyncServer
    let intercept: @Sendable (() async throws -> [UploadResult]) async throws -> [UploadResult]

    func identity() async throws -> String { try await base.identity() }

    func upload(_ records: [SyncRecord]) async throws -> [UploadResult] {
        try await intercept { try await base.upload(records) }
    }

    func changes(since token: String?, limit: Int) async throws -> ChangePage {
        try await base.changes(since: token, limit: limit)
    }
}

extension Device {
    /// Runs `body` while some devices sync by themselves.
    static func running(_ devices: [Device], _ body: () async throws -> Void) async throws {
        let tasks = devices.map(\.engine).map { engine in Task { try await engine.run() } }
        defer { for task in tasks { task.cancel() } }
        try await body()
        for task in tasks {
            task.cancel()
            await #expect(throws: CancellationError.self) { try await task.value }
        }
    }

    /// Waits until a test holds, looking again whenever the engine's status changes.
    func until(orAChangeIn others: [Device] = [], _ test: () throws -> Bool) async throws {
        while true {
            let (changes, change) = AsyncStream<Void>.makeStream()
            withObservationTracking {
                _ = (others + [self]).map(\.engine.status)
            } onChange: {
                change.finish()
            }
            if try test() { return }
            for await _ in changes {}
            try Task.checkCancellation()
        }
    }
}

/// The tests that take long run only with `SYNC_SOAK=1`.
let soaks = ProcessInfo.processInfo.environment["SYNC_SOAK"] != nil

extension Device {
    init(store: TemporaryStore, context: ModelContext, engine: SyncEngine) {
        self.store = store
        self.context = context
        self.engine = engine
    }
}
