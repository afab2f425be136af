import Foundation
import ModelSync
import ModelSyncCouchDB
import SwiftData
import Synchronization
import TestSupport
import Testing
import WorkerSupport

/// A server that counts its calls, and can be switched off.
final class Switched: SyncServer {
    let base: any SyncServer
    let failure = Mutex<SyncError.Kind?>(nil)
    let calls = Atomic(0)
    let waits = AsyncStream<Void>.makeStream()

    init(_ base: any SyncServer) {
        self.base = base
    }

    func check() throws {
        calls.add(1, ordering: .relaxed)
        if let kind = failure.withLock({ $0 }) { throw SyncError(kind, "switched off") }
    }

    func identity() async throws -> String {
        try check()
        return try await base.identity()
    }

    func upload(_ records: [SyncRecord]) async throws -> [UploadResult] {
        try check()
        return try await base.upload(records)
    }

    func changes(since token: String?, limit: Int) async throws -> ChangePage {
        try await changes(ChangeRequest(token: token, limit: limit))
    }

    func changes(_ request: ChangeRequest) async throws -> ChangePage {
        try check()
        if request.pollInterval != nil { waits.continuation.yield() }
        return try await base.changes(request)
    }
}

@Suite(.timeLimit(.minutes(20))) struct LiveSyncTests {
    typealias Kind = ServerTests.Kind

    @Test(arguments: Kind.available) func savesTravelByThemselvesAndAreAnnounced(kind: Kind) async throws {
        let server = try kind.make()
        let one = try Device(server)
        let other = try Device(server)
        var events = other.engine.events.makeAsyncIterator()
        try await Device.running([one, other]) {
            let ours = try one.context.saved(Note("first"))
            let insertion = await events.next()
            let theirs = try other.context.only(Note.self)
            let id = theirs.persistentModelID
            #expect(insertion?.inserted == [id])
            ours.title = "second"
            try one.context.save()
            #expect(await events.next()?.updated == [id])
            #expect(theirs.title == "second")
            one.context.delete(ours)
            try one.context.save()
            #expect(await events.next()?.deleted == [id])
        }
    }

    @Test func anotherProcessesSaveAndUploadAreNoticed() async throws {
        let file = try TemporaryStore().url
        let one = try Device(LocalSyncServer(url: file), model: Clip.self)
        let other = try Device(LocalSyncServer(url: file), model: Clip.self)
        try await Device.running([one, other]) {
            for count in 1...2 {
                _ = try Worker("clip", one.store.url.path, "\(count)").finish()
                try await other.until { try other.context.all(Clip.self).count == count }
            }
        }
    }

    @Test func aServerWithOnlyTheRequiredMethodsIsPolled() async throws {
        let server = Intercepted(base: try LocalSyncServer()) { try await $0() }
        let one = try Device(server)
        let other = try Device(server, pollInterval: .milliseconds(20))
        try await Device.running([other]) {
            for count in 1...2 {
                one.context.insert(Note("polled"))
                try await one.sync()
                try await other.until { try other.titles.count == count }
            }
        }
    }

    @Test(arguments: Kind.available) func anIdleEngineMakesNoCalls(kind: Kind) async throws {
        let server = Switched(try kind.make())
        let idle = try Device(server)
        let busy = try Device(kind.make())
        let start = ContinuousClock.now
        try await Device.running([idle]) {
            for await _ in server.waits.stream { break }
            let calls = server.calls.load(ordering: .relaxed)
            for _ in 0..<10 {
                busy.context.insert(Note("elsewhere"))
                try await busy.sync()
            }
            // A server ends a wait after 25 seconds, and the next one takes two calls.
            let later = server.calls.load(ordering: .relaxed) - calls
            #expect(later <= 2 * Int(start.duration(to: .now) / .seconds(25)))
            #expect(idle.engine.status.phase == .idle)
        }
    }

    @Test(arguments: [(SyncError.Kind.unreachable, SyncStatus.Phase.offline), (.serverFailure, .failed)])
    func anOutageIsShownAndRiddenOut(kind: SyncError.Kind, phase: SyncStatus.Phase) async throws {
        let server = Switched(try LocalSyncServer())
        let device = try Device(server)
        server.failure.withLock { $0 = kind }
        try await Device.running([device]) {
            try device.context.saved(Note("waits"))
            try await device.until {
                let status = device.engine.status
                return status.phase == phase && status.waiting == 1
                    && (status.error as? SyncError)?.kind == kind
            }
            server.failure.withLock { $0 = nil }
            try await device.until {
                device.engine.status.phase == .idle && device.engine.status.waiting == 0
            }
        }
        #expect(try await Device(server).sync() == [0, 1])
    }

    @Test func aWrongPasswordOrAnotherServerEndsTheRun() async throws {
        let server = Switched(try LocalSyncServer())
        let device = try Device(server)
        try await device.sync()
        server.failure.withLock { $0 = .unauthorized }
        for (device, kind) in [
            (device, SyncError.Kind.unauthorized),
            (try Device(LocalSyncServer(), store: device.store), .wrongServer),
        ] {
            #expect(await #expect(throws: SyncError.self) { try await device.engine.run() }?.kind == kind)
            #expect(device.engine.status.phase == .failed)
        }
    }

    @Test func aRunMendsARestoredServer() async throws {
        let home = try TemporaryStore()
        let first = try Device(LocalSyncServer(url: home.url))
        try await first.sync()
        let restored = try LocalSyncServer(url: home.copy().url)
        first.context.insert(Note("lost"))
        try await first.sync()
        let other = try Device(restored)
        try await Device.running([Device(restored, store: first.store), other]) {
            try await other.until { try other.titles == ["lost"] }
        }
    }

    @Test func aBadRecordIsListedAndStopsNothing() async throws {
        let server = try LocalSyncServer()
        let one = try Device(server)
        let other = try Device(server)
        try await Device.running([one, other]) {
            let big = try one.context.saved(Note(longText("x", count: SyncRecord.sizeLimit)))
            try await one.until { one.engine.status.problems.map(\.property) == ["title"] }
            #expect(one.engine.status.problems.first?.identifier == big.persistentModelID)
            try one.context.saved(Note("small"))
            try await other.until { try other.titles == ["small"] }
        }
    }

    @Test(arguments: Kind.available) func progressHasATotalInBothDirections(kind: Kind) async throws {
        let server = try kind.make()
        let one = try Device(server)
        let other = try Device(server)
        for _ in 0..<450 { one.context.insert(Note("")) }
        try one.context.save()
        let seen = Mutex<[Int]>([])
        for (engine, isUpload) in [(one.engine, true), (other.engine, false)] {
            try await engine.sync { _ in
                let progress = isUpload ? engine.status.upload : engine.status.download
                if (390...400).contains(progress.completed) {
                    seen.withLock { $0.append(progress.total / 10) }
                }
            }
        }
        #expect(seen.withLock { $0 } == [45, 45])
    }
}
