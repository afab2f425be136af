import Foundation
import ModelSync
import SwiftData
import SwiftDataSQLite
import Synchronization
import TestSupport
import Testing

/// A store syncs only with the server that it has joined.
@Suite(.timeLimit(.minutes(20))) struct AccountTests {
    let first: LocalSyncServer
    let second: LocalSyncServer

    init() throws {
        first = try LocalSyncServer()
        second = try LocalSyncServer()
    }

    func titles(on server: any SyncServer) async throws -> [String] {
        let newcomer = try Device(server)
        try await newcomer.sync()
        return try newcomer.titles
    }

    @Test(arguments: [true, false], [true, false]) func anEngineStopsOnceItsStoreIsAnotherAccounts(
        hasSynced: Bool, isErased: Bool
    ) async throws {
        let old = try Device(first)
        if hasSynced { try await old.sync() }
        if isErased { try old.store.open(Note.self).container.erase() }
        let new = try Device(second, store: old.store)
        if !isErased { try new.engine.rejoin() }
        try new.context.saved(Note("private"))
        let error = await #expect(throws: SyncError.self) { try await old.engine.run() }
        #expect(error?.kind == .unsupportedContainer)
        #expect(throws: SyncError.self) { try old.engine.rejoin() }
        try await new.sync()
        #expect(try await [titles(on: first), titles(on: second)] == [[], ["private"]])
    }

    @Test func aRunThatIsUnderWayStopsToo() async throws {
        let server = Switched(first)
        let old = try Device(server)
        let run = Task { [engine = old.engine] in try await engine.run() }
        for await _ in server.waits.stream { break }
        try old.store.open(Note.self).container.erase()
        let new = try Device(second, store: old.store)
        new.context.insert(Note("private"))
        try await new.sync()
        await #expect(throws: SyncError.self) { try await run.value }
        #expect(try await titles(on: first).isEmpty)
    }

    /// What is behind one address changes, as when another user signs in.
    final class Routed: SyncServer {
        let base: Mutex<any SyncServer>
        let waits = AsyncStream<Void>.makeStream()
        let resumptions = AsyncStream<Void>.makeStream()

        init(_ base: any SyncServer) {
            self.base = Mutex(base)
        }

        func identity() async throws -> String { try await base.withLock { $0 }.identity() }
        func upload(_ records: [SyncRecord]) async throws -> [UploadResult] {
            try await base.withLock { $0 }.upload(records)
        }

        func changes(since token: String?, limit: Int) async throws -> ChangePage {
            try await base.withLock { $0 }.changes(since: token, limit: limit)
        }

        func changes(_ request: ChangeRequest) async throws -> ChangePage {
            if request.pollInterval != nil {
                waits.continuation.yield()
                for await _ in resumptions.stream { break }
                try Task.checkCancellation()
            }
            return try await changes(since: request.token, limit: request.limit)
        }
    }

    @Test(arguments: [true, false]) func aRunEndsWhenAnotherServerTakesItsAddress(saves: Bool) async throws {
        let theirs = try Device(second)
        theirs.context.insert(Note("theirs"))
        try await theirs.sync()
        let server = Routed(first)
        let device = try Device(server)
        try await device.engine.reclaimSpace()
        let run = Task { [engine = device.engine] in try await engine.run() }
        for await _ in server.waits.stream { break }
        server.base.withLock { $0 = second }
        if saves { try device.context.saved(Note("ours")) } else { server.resumptions.continuation.yield() }
        #expect(await #expect(throws: SyncError.self) { try await run.value }?.kind == .wrongServer)
        #expect(try await titles(on: second) == ["theirs"])
        #expect(try !device.titles.contains("theirs"))
    }

    @Test func ofTwoEnginesThatJoinAtOnceOneIsRefused() async throws {
        let one = try Device(first)
        try one.context.saved(Note("a"))
        let other = try Device(second, store: one.store)
        let tasks = [one.engine, other.engine].map { engine in Task { try await engine.sync() } }
        var kinds: [SyncError.Kind?] = []
        for task in tasks {
            if case .failure(let error) = await task.result { kinds.append((error as? SyncError)?.kind) }
        }
        #expect(kinds == [.wrongServer])
        #expect(try await titles(on: first) + titles(on: second) == ["a"])
    }

    @Test(arguments: [true, false]) func anErasureDuringADownloadIsExplained(hasSuccessor: Bool) async throws
    {
        let writer = try Device(first)
        for number in 0...SyncRecord.batchLimit { writer.context.insert(Note("\(number)")) }
        try await writer.sync()
        let device = try Device(first)
        let error = await #expect(throws: SyncError.self) {
            try await device.engine.sync { [container = device.context.container] _ in
                try? container.erase()
                if hasSuccessor { _ = try? SyncEngine(container: container, server: second) }
            }
        }
        #expect(error?.description.contains("erased") == true)
        #expect(try device.titles.isEmpty)
    }

    @Test func aSyncRunsOnNoneOfThePoolsThreads() async throws {
        let device = try Device(first)
        try device.context.saved(Note("a"))
        let executors = Mutex<Set<Bool>>([])
        try await device.engine.sync { _ in
            let isOwn = withUnsafeCurrentTask { $0?.unownedTaskExecutor != nil }
            _ = executors.withLock { $0.insert(isOwn) }
        }
        #expect(executors.withLock { $0 } == [true])
    }
}
