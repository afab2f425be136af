import Foundation
import ModelSync
import ModelSyncCouchDB
import ModelSyncTesting
import SwiftData
import Synchronization
import TestSupport
import Testing

/// The one suite that every server passes. CouchDB joins it when `COUCHDB_URL` names a server.
@Suite struct ServerTests {
    enum Kind: Sendable {
        case local, couchDB

        static let available: [Kind] = CouchDB.root == nil ? [.local] : [.local, .couchDB]

        func make() throws -> any SyncServer {
            self == .local ? try LocalSyncServer() : CouchDBSyncServer(url: try CouchDB.newDatabase())
        }
    }

    @Test(arguments: Kind.available) func itPassesTheChecks(kind: Kind) async throws {
        try await kind.make().checkConformance()
    }

    @Test(arguments: Kind.available) func existingDataArrivesExactly(kind: Kind) async throws {
        let server = try kind.make()
        let store = try TemporaryStore()
        let sent = Note("\u{301}\"\0\u{FFFF}🧭")
        sent.count = .min + 1
        sent.huge = .max
        sent.real = -0.0
        sent.file = Data([0, 255])
        sent.topics = [Topic()]
        try store.open(Note.self).saved(sent)
        #expect(try await Device(server, store: store).sync() == [3, 0])
        let other = try Device(server)
        #expect(try await other.sync() == [0, 3])
        let note = try other.context.only(Note.self)
        #expect(note.title == sent.title)
        #expect(note.count == .min + 1)
        #expect(note.huge == .max)
        #expect(note.real.sign == .minus)
        #expect(note.file == Data([0, 255]))
        #expect(note.topics?.first?.notes == [note])
        #expect(try await other.sync() == [0, 0])
    }

    func twoDevices(_ server: any SyncServer) async throws -> (Device, Note, Device, Note) {
        let one = try Device(server)
        let other = try Device(server)
        let note = try one.context.saved(Note("start"))
        try await one.sync()
        try await other.sync()
        return (one, note, other, try other.context.only(Note.self))
    }

    @Test(arguments: Kind.available) func editsMergeByFieldAndTheLaterEditWins(kind: Kind) async throws {
        let (one, ours, other, theirs) = try await twoDevices(kind.make())
        ours.title = "first"
        ours.count = 1
        theirs.title = "second"
        theirs.real = 2
        for device in [one, other] { try device.context.save() }
        for device in [other, one, other] { try await device.sync() }
        for note in [ours, theirs] {
            #expect(note.title == "second")
            #expect(note.count == 1)
            #expect(note.real == 2)
        }
    }

    @Test(arguments: Kind.available, [true, false]) func aDeletionWinsOverAnEdit(kind: Kind, isFirst: Bool)
        async throws
    {
        let (one, ours, other, theirs) = try await twoDevices(kind.make())
        one.context.delete(ours)
        theirs.title = "edited"
        for device in isFirst ? [one, other, one] : [other, one, other] { try await device.sync() }
        #expect(try one.titles + other.titles == [])
    }

    @Test(arguments: Kind.available) func aPairCanBeRemovedAndMadeAgain(kind: Kind) async throws {
        let (one, ours, other, theirs) = try await twoDevices(kind.make())
        let topic = try one.context.saved(Topic())
        for count in [1, 0, 1] {
            ours.topics = count == 1 ? [topic] : []
            for device in [one, other] { try await device.sync() }
            #expect(theirs.topics?.count == count)
        }
        one.context.delete(topic)
        for device in [one, other] { try await device.sync() }
        #expect(theirs.topics == [])
    }

    @Test(arguments: Kind.available) func aLostReplyDoublesNothingAndUndoesNothing(kind: Kind) async throws {
        let server = try kind.make()
        let store = try TemporaryStore()
        let lossy = Intercepted(base: server) { upload in
            _ = try await upload()
            throw SyncError(.unreachable, "lost")
        }
        let failing = try Device(lossy, store: store)
        failing.context.insert(Note("first"))
        #expect(await failing.failure()?.kind == .unreachable)
        let other = try Device(server)
        try await other.sync()
        try other.context.only(Note.self).title = "later"
        try await other.sync()
        let recovered = try Device(server, store: store)
        #expect(try await recovered.sync() == [0, 1])
        #expect(try recovered.titles == ["later"])
    }

    @Test(arguments: Kind.available) func badRecordsAreNamedAndBlockNothing(kind: Kind) async throws {
        let server = try kind.make()
        let one = try Device(server)
        let other = try Device(server)
        let big = try one.context.saved(Note(longText("x", count: SyncRecord.sizeLimit)))
        one.context.insert(Note("small"))
        #expect(await one.failure()?.description.contains("this Note is too large") == true)
        let body =
            #"{"format":1,"type":"Note","version":1,"isDeleted":false,"fields":{"count":"t:x"},"edited":{},"changes":[]}"#
        _ = try await server.upload([
            SyncRecord(name: "junk", revision: nil, body: Data("{}".utf8)),
            SyncRecord(name: "mistyped", revision: nil, body: Data(body.utf8)),
        ])
        let problems = await other.failure()?.recordProblems
        #expect(problems?["junk"]?.contains("malformed") == true)
        #expect(problems?["mistyped"]?.contains("Note.count") == true)
        #expect(try other.titles == ["small"])
        big.title = "shrunk"
        #expect(await one.failure()?.recordProblems.count == 2)
        #expect(try await other.sync() == [0, 1])
    }

    @Test(arguments: Kind.available) func anotherServerIsRefusedUntilTheDeviceRejoins(kind: Kind) async throws
    {
        let (one, _, other, theirs) = try await twoDevices(kind.make())
        theirs.title = "newer"
        try await other.sync()
        let fresh = try kind.make()
        let devices = try [one, other].map { try Device(fresh, store: $0.store) }
        for device in devices {
            #expect(await device.failure()?.kind == .wrongServer)
            try device.engine.rejoin()
            try await device.sync()
        }
        try await devices[0].sync()
        #expect(try devices.flatMap { try $0.titles } == ["newer", "newer"])
    }

    @Test(arguments: Kind.available) func aCancelledSyncIsFinishedByTheNext(kind: Kind) async throws {
        let server = try kind.make()
        let device = try Device(server)
        for number in 0..<900 { device.context.insert(Note("\(number)")) }
        try device.context.save()
        let task = Task { [engine = device.engine] in
            try await engine.sync {
                if $0.uploaded == 400 && $0.waiting == 500 { withUnsafeCurrentTask { $0?.cancel() } }
            }
        }
        await #expect(throws: CancellationError.self) { try await task.value }
        #expect(try await device.sync() == [500, 0])
        #expect(try await Device(server).sync() == [0, 900])
    }
}
