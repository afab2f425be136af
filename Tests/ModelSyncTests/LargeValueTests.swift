import Foundation
import ModelSync
import ModelSyncTesting
import OrderingCore
import SwiftData
import Synchronization
import TestSupport
import Testing
import WorkerSupport

/// A server that counts the bytes that pass, and fails after some pieces.
final class Metered: LargeValueServer {
    let base: any LargeValueServer
    let bytes = Atomic(0)
    let allowedPieces = Atomic(Int.max)

    init(_ kind: ServerTests.Kind) throws {
        base = try #require(kind.make() as? any LargeValueServer)
    }

    func takeBytes() -> Int { bytes.exchange(0, ordering: .relaxed) }

    func count(_ piece: Data?) throws {
        guard allowedPieces.subtract(1, ordering: .relaxed).oldValue > 0 else {
            throw SyncError(.unreachable, "cut")
        }
        bytes.add(piece?.count ?? 0, ordering: .relaxed)
    }

    func identity() async throws -> String { try await base.identity() }

    func upload(_ records: [SyncRecord]) async throws -> [UploadResult] {
        bytes.add(records.map(\.body.count).reduce(0, +), ordering: .relaxed)
        return try await base.upload(records)
    }

    func changes(since token: String?, limit: Int) async throws -> ChangePage {
        let page = try await base.changes(since: token, limit: limit)
        bytes.add(page.records.map(\.body.count).reduce(0, +), ordering: .relaxed)
        return page
    }

    func missingPieces(of value: LargeValue) async throws -> [Int] { try await base.missingPieces(of: value) }
    func largeValues() async throws -> Set<LargeValue> { try await base.largeValues() }
    func remove(_ value: LargeValue) async throws { try await base.remove(value) }

    func store(_ piece: Data, at index: Int, of value: LargeValue) async throws {
        try count(piece)
        try await base.store(piece, at: index, of: value)
    }

    func piece(at index: Int, of value: LargeValue) async throws -> Data? {
        let piece = try await base.piece(at: index, of: value)
        try count(piece)
        return piece
    }
}

@Suite struct LargeValueTests {
    typealias Kind = ServerTests.Kind

    let video = Data(count: 3_300_000, seed: 1)

    func devices(_ server: any SyncServer) throws -> (Device, Device) {
        (try Device(server, model: Clip.self), try Device(server, model: Clip.self))
    }

    @Test(arguments: Kind.available) func aValueTravelsOnce(kind: Kind) async throws {
        let server = try Metered(kind)
        let (one, other) = try devices(server)
        let clip = try one.context.saved(Clip("a", video: video))
        for device in [one, other] { try await device.sync() }
        #expect(server.takeBytes() / video.count == 2)
        clip.caption = "b"
        for device in [one, other] { try await device.sync() }
        #expect(server.takeBytes() < 2_000)
        one.context.insert(Clip("same", video: video))
        for device in [one, other] { try await device.sync() }
        #expect(server.takeBytes() < 2_000)
        #expect(try other.context.all(Clip.self).map { $0.video == video } == [true, true])
    }

    @Test(arguments: Kind.available) func aTransferResumesAndNoRowShowsHalfAValue(kind: Kind) async throws {
        let server = try Metered(kind)
        let (one, other) = try devices(server)
        let clip = try one.context.saved(Clip("a"))
        var shown: [Data?] = []
        for value in [video, Data(count: 3_300_000, seed: 2)] {
            clip.video = value
            for device in [one, other] {
                server.allowedPieces.store(2, ordering: .relaxed)
                #expect(await device.failure()?.kind == .unreachable)
                #expect(try other.context.all(Clip.self).map(\.video) == shown)
                server.allowedPieces.store(2, ordering: .relaxed)
                try await device.sync()
            }
            shown = [value]
            #expect(try other.context.all(Clip.self).map(\.video) == shown)
        }
        #expect(!FileManager.default.fileExists(atPath: other.store.url.path + "-incoming"))
    }

    @Test func aValueOverTheLimitIsNamedAndBlocksNothing() async throws {
        let server = try LocalSyncServer()
        let store = try TemporaryStore()
        let context = try store.open(Clip.self)
        try context.saved(Clip("huge", video: Data([1])))
        let folder = URL(fileURLWithPath: store.url.path + "-external")
        let file = try #require(
            FileManager.default.contentsOfDirectory(at: folder, includingPropertiesForKeys: nil).first)
        try FileHandle(forWritingTo: file).truncate(atOffset: UInt64(LargeValue.sizeLimit + 1))
        try context.saved(Clip("small"))
        let problem = try await Device(server, store: store, model: Clip.self).failure()?.problems.first
        #expect(problem?.property == "video")
        #expect(problem?.reason.contains("over the limit of \(LargeValue.sizeLimit)") == true)
        #expect(try await Device(server, model: Clip.self).sync() == [0, 1])
    }

    @Test(arguments: Kind.available) func unusedValuesAreReclaimedAndMissingOnesSentAgain(kind: Kind)
        async throws
    {
        let server = try Metered(kind)
        let (one, other) = try devices(server)
        let clips = try (1...3).map {
            try one.context.saved(Clip("", video: Data(count: 2_000 * $0, seed: $0)))
        }
        try await one.sync()
        one.context.delete(clips[0])
        clips[1].video = nil
        try await one.sync()
        #expect(try await other.engine.reclaimSpace() == 0)
        #expect(try await other.engine.reclaimSpace(unusedFor: .zero) == 6_000)
        let left = try await server.largeValues()
        #expect(left.map(\.size) == [6_000])
        for value in left { try await server.remove(value) }
        #expect(await other.failure()?.problems.map(\.property) == ["video"])
        try await one.engine.reclaimSpace()
        try await other.sync()
        #expect(try other.context.all(Clip.self).compactMap(\.video?.count) == [6_000])
    }

    @MainActor @Test func storesInMemoryTakeLargeValuesToo() async throws {
        let cloud = SimulatedCloud(seed: 1)
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Clip.self) }
        devices[0].context.insert(Clip("a", video: video))
        try await cloud.settle()
        #expect(try devices[1].context.only(Clip.self).video == video)
    }

    func address(_ kind: Kind) throws -> String {
        try kind == .local ? TemporaryStore().url.path : CouchDB.newDatabase().absoluteString
    }

    @Test(.enabled(if: soaks), arguments: Kind.available) func theLargestValueNeedsLittleMemory(kind: Kind)
        throws
    {
        let source = try TemporaryStore()
        let copy = try TemporaryStore()
        let server = try address(kind)
        let largest = Data(count: LargeValue.sizeLimit, seed: 1)
        try source.open(Clip.self).saved(Clip("a", video: largest))
        for store in [source, copy] {
            let kilobytes = try #require(
                Worker("clips", store.url.path, server).finish().last.flatMap { Int($0) })
            print("Syncing 250 MiB through \(kind) added \(kilobytes / 1_024) MiB to the peak.")
            #expect(kilobytes < 64_000)
        }
        let isWhole = try copy.open(Clip.self).only(Clip.self).video == largest
        #expect(isWhole)
    }

    @Test func killsInFlightLoseAndBreakNothing() throws {
        let stores = [try TemporaryStore(), try TemporaryStore()]
        let server = try address(.local)
        let contexts = try stores.map { try $0.open(Clip.self) }
        var random = SplitMix64(seed: 1)
        var made = 0
        var kills = 0
        func video(_ number: Int) -> Data { Data(count: 2_200_000, seed: number) }
        var checked: [Set<String>] = [[], []]
        func check(_ side: Int) throws {
            for clip in try stores[side].open(Clip.self).all(Clip.self)
            where checked[side].insert(clip.caption).inserted {
                let isWhole = clip.video == Int(clip.caption).map(video)
                try #require(isWhole, "clip \(clip.caption)")
            }
        }
        while kills < (soaks ? 200 : 6) {
            let side = Int(random.next() % 2)
            let worker = try Worker("clips", stores[side].url.path, server)
            // The clock starts at the first piece. A run that had none to move gets a new clip.
            let isMoving = try worker.awaitOutput()
            let lines = try worker.kill(after: .microseconds(random.next() % 40_000))
            if isMoving && lines.last?.hasSuffix("oving") == true {
                kills += 1
            } else {
                try contexts[side].saved(Clip("\(made)", video: video(made)))
                made += 1
            }
            try check(side)
        }
        for side in [0, 1, 0] { _ = try Worker("clips", stores[side].url.path, server).finish() }
        for side in [0, 1] {
            try check(side)
            #expect(try stores[side].open(Clip.self).all(Clip.self).count == made)
        }
    }
}
