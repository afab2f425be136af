import Foundation
import ModelSync
import RowStore
import SwiftData
import TestSupport
import Testing
import WorkerSupport

/// The files of a store that syncs, and of the embedded server.
@Suite struct SyncFileTests {
    func modes(in folder: URL) throws -> [String: String] {
        let paths = try FileManager.default.subpathsOfDirectory(atPath: folder.path)
        return Dictionary(
            uniqueKeysWithValues: paths.map { path in
                var status = stat()
                stat(folder.appending(path: path).path, &status)
                return (path, String(status.st_mode & 0o777, radix: 8))
            })
    }

    @Test func aNewServersFilesAreItsOwnersAlone() async throws {
        let folder = try TemporaryStore().folder
        let server = try LocalSyncServer(url: folder.appending(path: "new/test.server"))
        _ = try await server.upload([SyncRecord(name: "a", revision: nil, body: Data("{}".utf8))])
        _ = try await server.changes(ChangeRequest(token: nil, limit: 1, pollInterval: .seconds(1)))
        #expect(try modes(in: folder)["new/test.server-signal"] == "600")
        #expect(try Set(modes(in: folder).values) == ["600", "700"])
    }

    @Test(arguments: [("600", "700"), ("660", "770")])
    func downloadedValuesFollowTheirStoresMode(file: String, folder: String) async throws {
        let server = try Metered(.local)
        let sender = try Device(server, model: Clip.self)
        sender.context.insert(Clip("a", video: Data(count: 2 * LargeValue.pieceSize, seed: 1)))
        try await sender.sync()
        let store = try TemporaryStore()
        _ = try store.open(Clip.self)
        chmod(store.url.path, try #require(mode_t(file, radix: 8)))
        let receiver = try Device(server, store: store, model: Clip.self)
        server.allowedPieces.store(1, ordering: .relaxed)
        #expect(await receiver.failure() != nil)
        #expect(try modes(in: store.folder).contains { $0.key.hasSuffix(".part") })
        #expect(try Set(modes(in: store.folder).values) == [file, folder])
        server.allowedPieces.store(.max, ordering: .relaxed)
        try await receiver.sync()
        #expect(try modes(in: store.folder).contains { $0.key.contains("-external/") })
        #expect(try Set(modes(in: store.folder).values) == [file, folder])
    }

    @Test func aCopyOfAStoreSendsWhatWasUnsentAndNothingTwice() async throws {
        let server = try LocalSyncServer()
        let original = try Device(server)
        original.context.insert(Note("sent"))
        try await original.sync()
        try original.context.saved(Note("unsent"))
        let store = try TemporaryStore()
        let source = try #require(try Store.source(at: original.store.url))
        try StoreCopy(at: store.url).withLock { try $0.make(from: source) }
        #expect(try await Device(server, store: store).sync()[0] == 1)
        try await original.sync()
        let newcomer = try Device(server)
        try await newcomer.sync()
        #expect(try newcomer.titles == ["sent", "unsent"])
    }
}
