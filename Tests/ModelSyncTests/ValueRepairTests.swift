import Foundation
import ModelSync
import OrderingCore
import SwiftData
import SwiftDataSQLite
import Synchronization
import TestSupport
import Testing
import WorkerSupport

extension Device {
    /// Takes away the files of the store's external values, or puts them back.
    func hideFiles(_ isHidden: Bool) throws {
        let folders = ["-external", "-hidden"].map { URL(filePath: store.url.path + $0) }
        let (source, destination) = isHidden ? (folders[0], folders[1]) : (folders[1], folders[0])
        for name in (try? FileManager.default.contentsOfDirectory(atPath: source.path)) ?? [] {
            try FileManager.default.createDirectory(at: destination, withIntermediateDirectories: true)
            try FileManager.default.moveItem(
                at: source.appending(path: name), to: destination.appending(path: name))
        }
    }

    /// Each clip's caption, with the hash of its video.
    var clips: [String] {
        get throws {
            try ModelContext(context.container).all(Clip.self).map {
                "\($0.caption) \($0.video.map(Digest.of) ?? "none")"
            }.sorted()
        }
    }
}

/// If a device reports nothing waiting and no problem, a new device gets all that it has.
@Suite(.timeLimit(.minutes(20))) struct ValueRepairTests {
    typealias Kind = ServerTests.Kind

    let video = Data(count: 2_300_000, seed: 1)

    func newcomersClips(_ server: any SyncServer) async throws -> [String] {
        let newcomer = try Device(server, model: Clip.self)
        try await newcomer.sync()
        return try newcomer.clips
    }

    @Test(arguments: [true, false]) func aFileThatIsMissingForOneSyncFollowsLater(isHashed: Bool) async throws
    {
        let server = try Metered(.local)
        let (one, other) = try LargeValueTests().devices(server)
        let clip = try one.context.saved(Clip("a", video: video))
        if isHashed {
            server.allowedPieces.store(0, ordering: .relaxed)
            #expect(await one.failure()?.kind == .unreachable)
            server.allowedPieces.store(.max, ordering: .relaxed)
        }
        try one.hideFiles(true)
        #expect(await one.failure()?.problems.map(\.property) == ["video"])
        try await other.sync()
        for copy in try other.context.all(Clip.self) { copy.caption = "b" }
        try await other.sync()
        try one.hideFiles(false)
        for device in [one, other] { try await device.sync() }
        #expect(clip.video == video)
        #expect(try other.clips == one.clips)
        #expect(one.engine.status.problems.isEmpty)
    }

    @Test(arguments: [true, false]) func aSaveDuringAnUploadLeavesNoHalfValue(deletesTwin: Bool) async throws
    {
        let server = try Metered(.local)
        let one = try Device(server, model: Clip.self)
        for caption in ["a", "b"] { one.context.insert(Clip(caption, video: video)) }
        try one.context.save()
        let isDone = Atomic(false)
        try await one.engine.sync { [container = one.context.container] _ in
            guard !isDone.exchange(true, ordering: .relaxed) else { return }
            let context = ModelContext(container)
            #expect(throws: Never.self) {
                for clip in try context.all(Clip.self) {
                    if deletesTwin && clip.caption == "a" { context.delete(clip) } else { clip.video = nil }
                }
                try context.save()
                for clip in try context.all(Clip.self) { clip.video = video }
                try context.save()
            }
        }
        #expect(Set(try await newcomersClips(server).map { $0.hasSuffix(Digest.of(video)) }) == [true])
        try await one.sync()
        #expect(try await newcomersClips(server) == one.clips)
    }

    @Test func aServerThatTakesNoLargeValuesIsAProblem() async throws {
        let one = try Device(LocalSyncServer(), model: Clip.self)
        one.context.insert(Clip("a", video: Data(count: 5_000)))
        try await one.sync()
        let moved = try Device(Switched(LocalSyncServer()), store: one.store, model: Clip.self)
        try moved.engine.rejoin()
        #expect(await moved.failure()?.problems.map(\.property) == ["video"])
    }

    @Test func aValueThatWasTooLargeForOneServerGoesToTheNext() async throws {
        let one = try Device(Switched(LocalSyncServer()), model: Clip.self)
        one.context.insert(Clip("a", video: Data(count: 3_500_000)))
        #expect(await one.failure()?.problems.map(\.property) == ["video"])
        let server = try LocalSyncServer()
        let moved = try Device(server, store: one.store, model: Clip.self)
        try moved.engine.rejoin()
        try await moved.sync()
        #expect(moved.engine.status.problems.isEmpty)
        #expect(try await newcomersClips(server) == one.clips)
    }

    @Test func aDamagedFileIsNotCopiedToANewRow() async throws {
        let (one, other) = try LargeValueTests().devices(LocalSyncServer())
        one.context.insert(Clip("a", video: Data(count: 5_000)))
        try await one.sync()
        let folder = URL(filePath: one.store.url.path + "-external")
        for name in try FileManager.default.contentsOfDirectory(atPath: folder.path) {
            try Data(repeating: 1, count: 5_000).write(to: folder.appending(path: name))
        }
        other.context.insert(Clip("b", video: Data(count: 5_000)))
        for device in [other, one] { try await device.sync() }
        #expect(try one.clips.last == other.clips.last)
    }

    @Test func anEditSendsAValueThatTheServerHasLost() async throws {
        let server = try LocalSyncServer()
        let one = try Device(server, model: Clip.self)
        let clip = try one.context.saved(Clip("a", video: video))
        try await one.sync()
        for value in try await server.largeValues() { try await server.remove(value) }
        clip.caption = "b"
        try await one.sync()
        #expect(try await newcomersClips(server) == one.clips)
    }

    @Test(arguments: Kind.available) func aDamagedPieceIsMendedByADeviceThatHasIt(kind: Kind) async throws {
        let server = try Metered(kind)
        let (one, other) = try LargeValueTests().devices(server)
        one.context.insert(Clip("a", video: video))
        try await one.sync()
        try await server.store(
            Data(count: LargeValue.pieceSize), at: 1, of: #require(server.largeValues().first))
        #expect(
            await other.failure()?.problems.map(\.reason) == [
                "the server has a damaged copy of its Clip.video"
            ])
        _ = server.takeBytes()
        for device in [other, try Device(server, model: Clip.self)] {
            #expect(await device.failure()?.problems.map(\.property) == ["video"])
            #expect(try device.clips.isEmpty)
        }
        #expect(server.takeBytes() < 5_000)
        #expect(try await one.engine.sync().largeValueBytes == LargeValue.pieceSize)
        try await other.sync()
        #expect(try other.clips == one.clips)
        #expect(other.engine.status.problems.isEmpty)
    }

    @Test(arguments: Kind.available) func runningDevicesMendALostValue(kind: Kind) async throws {
        let server = try #require(kind.make() as? any LargeValueServer)
        let (one, other) = try LargeValueTests().devices(server)
        one.context.insert(Clip("a", video: Data(count: 5_000)))
        try await one.sync()
        try await one.engine.reclaimSpace()
        for value in try await server.largeValues() { try await server.remove(value) }
        try await Device.running([one, other]) { try await other.until { try other.clips == one.clips } }
    }

    @Test func damageThatComesBackEveryTimeEndsTheTraffic() async throws {
        let server = try Metered(.local)
        let (one, other) = try LargeValueTests().devices(server)
        one.context.insert(Clip("a", video: Data(count: 5_000)))
        var bytes: [Int] = []
        for _ in 0..<12 {
            try await one.sync()
            try await server.base.store(
                Data(repeating: 1, count: 5_000), at: 0, of: #require(server.largeValues().first))
            #expect(await other.failure()?.kind == .badRecords)
            bytes.append(server.takeBytes())
        }
        #expect(bytes.last == 0)
    }

    @Test func randomFaultsLeaveNothingOutUnreported() async throws {
        var checks = 0
        for seed in ConvergenceTests.range(share: 16) {
            checks += try await TransportHistory(seed: seed).play()
        }
        #expect(checks > 0)
    }
}
