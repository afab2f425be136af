import Foundation
import ModelSync
import ModelSyncTesting
import TestSupport
import Testing

/// A server that an app writes.
@Suite struct OwnServerTests {
    /// The embedded server, with JSON between it and the engine.
    struct Relayed: SyncServer {
        let base: any SyncServer
        var alter: @Sendable ([SyncRecord]) -> [SyncRecord] = { $0 }

        func sent<Message: Codable>(_ message: Message) throws -> Message {
            try JSONDecoder().decode(Message.self, from: JSONEncoder().encode(message))
        }

        func identity() async throws -> String { try await base.identity() }

        func upload(_ records: [SyncRecord]) async throws -> [UploadResult] {
            try await sent(base.upload(sent(alter(records))))
        }

        func changes(since token: String?, limit: Int) async throws -> ChangePage {
            try await changes(ChangeRequest(token: token, limit: limit))
        }

        func changes(_ request: ChangeRequest) async throws -> ChangePage {
            do {
                return try await sent(base.changes(sent(request)))
            } catch let error as SyncError {
                throw try sent(error)
            }
        }
    }

    @Test func theEmbeddedServerPassesTheChecksThroughJSON() async throws {
        try await Relayed(base: LocalSyncServer()).checkConformance()
    }

    @Test func aRestoreIsNoticedThroughJSON() async throws {
        let home = try TemporaryStore()
        let device = try Device(Relayed(base: LocalSyncServer(url: home.url)))
        try await device.sync()
        let restored = Relayed(base: try LocalSyncServer(url: home.copy().url))
        device.context.insert(Note("lost"))
        try await device.sync()
        #expect(try await Device(restored, store: device.store).sync() == [1, 0])
    }

    @Test(arguments: 0..<4) func theChecksFindAFault(fault: Int) async throws {
        let server = Relayed(base: try LocalSyncServer()) { records in
            switch fault {
            case 0: records.reversed()
            case 1: Array(records.prefix(100))
            case 2:
                records.map {
                    SyncRecord(name: $0.name, revision: $0.revision, body: $0.body.prefix(1 << 20))
                }
            default:
                records.map { SyncRecord(name: $0.name.uppercased(), revision: $0.revision, body: $0.body) }
            }
        }
        await #expect(throws: ConformanceFailure.self) { try await server.checkConformance() }
    }

    @Test func theChecksWriteNothingToAServerThatIsInUse() async throws {
        let server = try LocalSyncServer()
        let device = try Device(server)
        device.context.insert(Note("real"))
        try await device.sync()
        await #expect(throws: ConformanceFailure.self) { try await server.checkConformance() }
        #expect(try await device.sync() == [0, 0])
    }

    @Test func aClientCannotAskForTooMuch() throws {
        let request = try JSONDecoder().decode(
            ChangeRequest.self, from: Data(#"{"limit":9999999,"pollInterval":1e300}"#.utf8))
        #expect(request.limit == SyncRecord.batchLimit)
        #expect(request.pollInterval == .seconds(60))
    }
}
