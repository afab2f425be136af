import Foundation
import ModelSync
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing

extension TemporaryStore {
    /// A copy of a database in this folder, as a backup would make it.
    func copy(of name: String = "test.store") throws -> TemporaryStore {
        let copy = try TemporaryStore()
        try Connection(path: folder.appending(path: name).path).run("VACUUM INTO ?1", [.text(copy.url.path)])
        return copy
    }
}

extension SyncServer {
    /// Rewrites the text of the one record whose body has some text.
    func tamper(_ old: String, _ new: String, unsealing: Bool = false) async throws {
        let records = try await changes(since: nil, limit: 99).records
        let record = try #require(records.first { String(decoding: $0.body, as: UTF8.self).contains(old) })
        var text = String(decoding: record.body, as: UTF8.self).replacing(old, with: new)
        if unsealing { text = text.replacing(#""sum""#, with: #""note""#) }
        _ = try await upload([SyncRecord(name: record.name, revision: record.revision, body: Data(text.utf8))]
        )
    }
}

/// A server that damages one text whenever it is sent.
private struct Damaging: SyncServer {
    let base: any SyncServer

    func identity() async throws -> String { try await base.identity() }

    func upload(_ records: [SyncRecord]) async throws -> [UploadResult] {
        try await base.upload(
            records.map {
                SyncRecord(
                    name: $0.name, revision: $0.revision,
                    body: $0.body.replacing("la la".utf8, with: "la lo".utf8))
            })
    }

    func changes(since token: String?, limit: Int) async throws -> ChangePage {
        try await base.changes(since: token, limit: limit)
    }
}

/// Copied stores, restored servers and damaged records.
@Suite struct RecoveryTests {
    typealias Kind = ServerTests.Kind

    @Test(arguments: [true, false], [1, 20]) func aCopiedStoreDoublesNothingAndRevertsNothing(
        hasEngine: Bool, edits: Int
    ) async throws {
        let server = try LocalSyncServer()
        let store = try TemporaryStore()
        var context = try store.open(Note.self)
        if hasEngine {
            let device = try Device(server, store: store)
            context = device.context
            context.insert(Note("synced"))
            try await device.sync()
            try context.only(Note.self).title = "a"
        } else {
            context.insert(Note("a"))
        }
        try context.saved(Note("b"))
        let copy = try store.copy()
        let original = try Device(server, store: store)
        try await original.sync()
        for number in 1...edits {
            for note in try original.context.all(Note.self) {
                note.title = note.title.prefix(1) + "\(number)"
            }
            try await original.sync()
        }
        let restored = try Device(server, store: copy)
        for device in [restored, original] { try await device.sync() }
        for device in [restored, original] { #expect(try device.titles == ["a\(edits)", "b\(edits)"]) }
    }

    @Test func aCopyAndItsOriginalKeepTheirOwnLaterWork() async throws {
        let server = try LocalSyncServer()
        let original = try Device(server)
        let note = try original.context.saved(Note("start"))
        try await original.sync()
        note.title = "shared"
        try original.context.save()
        let restored = try Device(server, store: original.store.copy())
        note.title = "original's"
        try restored.context.only(Note.self).count = 5
        for (device, title) in [(original, "x"), (restored, "y")] { device.context.insert(Note(title)) }
        for device in [original, restored, original] { try await device.sync() }
        for device in [restored, original] { #expect(try device.titles == ["original's", "x", "y"]) }
        #expect(note.count == 5)
    }

    @Test func aRestoredServerIsFoundAndALateDeviceRevertsNothing() async throws {
        let home = try TemporaryStore()
        let server = try LocalSyncServer(url: home.folder.appending(path: "server"))
        let early = try Device(server)
        let late = try Device(server)
        let note = try early.context.saved(Note("start"))
        try await early.sync()
        let backup = try home.copy(of: "server")
        for title in ["lost", "lost too"] {
            note.title = title
            note.count = 7
            for device in [early, late] { try await device.sync() }
        }
        // A new device writes past the lost changes, so that their numbers are in use again.
        let restored = try LocalSyncServer(url: backup.url)
        let newcomer = try Device(restored)
        try await newcomer.sync()
        try newcomer.context.only(Note.self).title = "newest"
        for title in ["x", "y", "z"] { newcomer.context.insert(Note(title)) }
        try await newcomer.sync()
        for store in [late.store, early.store] {
            let device = try Device(restored, store: store)
            for each in [device, newcomer] { try await each.sync() }
            for each in [device, newcomer] { #expect(try each.titles == ["newest", "x", "y", "z"]) }
        }
        #expect(try newcomer.context.all(Note.self).map(\.count).max() == 7)
    }

    @Test(arguments: Kind.available) func damageIsNeverStoredAndItsWriterMendsIt(kind: Kind) async throws {
        let server = try kind.make()
        let (one, ours, other, theirs) = try await ServerTests().twoDevices(server)
        let text = String(repeating: "la la ", count: 20)
        ours.title = text
        try await one.sync()
        try await server.tamper("t:la la la", "t:la lo la")
        let error = await other.failure()
        #expect(error?.problems.map(\.identifier) == [theirs.persistentModelID])
        #expect(error?.description.contains("checksum") == true)
        #expect(theirs.title == "start")
        for device in [one, other] { try await device.sync() }
        #expect([ours.title, theirs.title] == [text, text])
        #expect(other.engine.status.problems.isEmpty)
    }

    @Test func damageThatComesBackEveryTimeEndsTheTraffic() async throws {
        let server = try LocalSyncServer()
        let (one, ours, other, _) = try await ServerTests().twoDevices(server)
        let damaging = try Device(Damaging(base: server), store: one.store)
        let third = try Device(server)
        try await third.sync()
        ours.title = "la la la"
        try one.context.save()
        var tokens: [String] = []
        for _ in 0..<5 {
            for device in [damaging, other, third] { _ = await device.failure() }
            tokens.append(try await server.changes(since: nil, limit: 9).token)
        }
        #expect(tokens[3] == tokens[4])
        #expect(try [one, other, third].flatMap { try $0.titles } == ["la la la", "start", "start"])
        #expect(third.engine.status.problems.count == 1)
    }

    @Test func aCascadeReachesARecordThatIsTooLargeToSend() async throws {
        let server = try LocalSyncServer()
        let one = try Device(server, model: Board.self)
        let other = try Device(server, model: Board.self)
        let board = try one.context.saved(Board())
        board.children = [Card("small")]
        for device in [one, other] { try await device.sync() }
        board.children[0].name = longText("x", count: SyncRecord.sizeLimit)
        #expect(await one.failure()?.kind == .badRecords)
        one.context.delete(board)
        for device in [one, other] { try await device.sync() }
        #expect(try other.context.all(Card.self).isEmpty)
    }

    @Test func anErasedStoreNeedsANewEngineAndDeletesNothingElsewhere() async throws {
        let server = try LocalSyncServer()
        let (one, _, other, _) = try await ServerTests().twoDevices(server)
        try one.context.container.erase()
        #expect(await one.failure()?.description.contains("erased") == true)
        try await SyncEngine(container: one.context.container, server: server).sync()
        try await other.sync()
        #expect(try one.titles + other.titles == ["start", "start"])
    }

    @Test(arguments: Kind.available) func anEditRepairsAValueOfTheWrongType(kind: Kind) async throws {
        let server = try kind.make()
        let (one, ours, other, theirs) = try await ServerTests().twoDevices(server)
        try await server.tamper(#""count":"i:0""#, #""count":"t:many""#, unsealing: true)
        let problem = await one.failure()?.problems.first
        #expect([problem?.model, problem?.property] == ["Note", "count"])
        #expect(problem?.identifier == ours.persistentModelID)
        ours.title = "edited"
        for device in [one, other] { try await device.sync() }
        #expect("\(theirs.title) \(theirs.count)" == "edited 0")
        #expect(one.engine.status.problems.isEmpty)
        #expect(try await Device(server).sync() == [0, 1])
    }

    @Test(arguments: Kind.available) func aDeeplyNestedDocumentAloneIsReported(kind: Kind) async throws {
        let server = try kind.make()
        let device = try Device(server)
        try await device.sync()
        let body = #"{"a":"# + String(repeating: "[", count: 60) + String(repeating: "]", count: 60) + "}"
        _ = try await server.upload([SyncRecord(name: "deep", revision: nil, body: Data(body.utf8))])
        device.context.insert(Note("mine"))
        #expect(await device.failure()?.problems.map(\.record) == ["deep"])
        let other = try Device(server)
        #expect(await other.failure()?.problems.map(\.record) == ["deep"])
        #expect(try other.titles == ["mine"])
    }

    @Test func aDamagedLocalCopyIsFilledAgain() async throws {
        let (one, ours, other, theirs) = try await ServerTests().twoDevices(LocalSyncServer())
        try Connection(path: one.store.url.path).run(#"UPDATE "$sync.records" SET body = x'00'"#)
        ours.count = 3
        for device in [one, other] { try await device.sync() }
        #expect("\(theirs.title) \(theirs.count)" == "start 3")
    }

    @Test(arguments: [Int64.max, .min]) func aDamagedRowNumberOrTimeStillSyncs(number: Int64) async throws {
        let (one, ours, other, _) = try await ServerTests().twoDevices(LocalSyncServer())
        one.context.delete(ours)
        try one.context.saved(Note("new"))
        let file = try Connection(path: one.store.url.path)
        try file.run(#"UPDATE Note SET "$id" = ?1"#, [.integer(number)])
        try file.run(
            #"UPDATE "$edits" SET firstTime = ?1, time = ?1, row = iif(row = 2, ?1, row)"#, [.integer(number)]
        )
        for device in [one, other] { try await device.sync() }
        #expect(try other.titles == ["new"])
    }

    @Test(arguments: Kind.available) func pagesAreCappedInBytes(kind: Kind) async throws {
        let server = try kind.make()
        _ = try await server.identity()
        let body = Data(#"{"a":"\#(longText("x", count: 1 << 20))"}"#.utf8)
        _ = try await server.upload((0..<8).map { SyncRecord(name: "\($0)", revision: nil, body: body) })
        let first = try await server.changes(since: nil, limit: 400)
        let second = try await server.changes(since: first.token, limit: 400)
        #expect((4...6).contains(first.records.count))
        #expect(first.hasMore)
        #expect(Set((first.records + second.records).map(\.name)).count == 8)
    }

    @Test(arguments: Kind.available) func aNewDeviceSkipsTheDeletedPast(kind: Kind) async throws {
        let server = try kind.make()
        let one = try Device(server, model: Board.self)
        let gone = try one.context.saved(Board("gone"))
        let kept = try one.context.saved(Board("kept"))
        gone.cards = (0..<30).map { Card("\($0)") }
        try await one.sync()
        one.context.delete(gone)
        #expect(try await one.sync() == [61, 0])
        let other = try Device(server, model: Board.self)
        #expect(try await other.sync() == [0, 1])
        one.context.delete(kept)
        for device in [one, other] { try await device.sync() }
        #expect(try other.context.all(Board.self).isEmpty)
    }

    @Test(arguments: Kind.available) func aDeletionDuringAFirstDownloadIsNotSkipped(kind: Kind) async throws {
        let server = try kind.make()
        let one = try Device(server)
        for title in ["a", "b", "c"] { one.context.insert(Note(title)) }
        try await one.sync()
        var page = try await server.changes(ChangeRequest(token: nil, limit: 1, skipsDeletions: true))
        while page.records.isEmpty { page = try await server.changes(since: page.token, limit: 1) }
        let name = try #require(page.records.first?.name)
        try one.context.delete(model: Note.self)
        try await one.sync()
        var later: [String] = []
        while page.hasMore {
            page = try await server.changes(since: page.token, limit: 1)
            later += page.records.map(\.name)
        }
        #expect(later.contains(name))
    }
}
