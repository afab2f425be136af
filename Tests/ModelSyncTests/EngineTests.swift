import Foundation
import ModelSync
import OrderingCore
import SwiftData
import SwiftDataSQLite
import Synchronization
import TestSupport
import Testing
import WorkerSupport

@Suite struct EngineTests {
    let server: LocalSyncServer

    init() throws {
        server = try LocalSyncServer()
    }

    @Test func anOpenContextSeesAnImportAndKeepsItsEdits() async throws {
        let one = try Device(server, model: Board.self)
        let other = try Device(server, model: Board.self)
        let ours = try one.context.saved(Board("P"))
        ours.cards = [Card](named: "A B")
        try await one.sync()
        try await other.sync()
        let theirs = try other.context.only(Board.self)
        theirs.cards[0].name = "unsaved"
        let fired = Atomic(false)
        withObservationTracking {
            _ = theirs.cards
        } onChange: {
            fired.store(true, ordering: .relaxed)
        }
        ours.$cards.move(fromOffsets: [0], toOffset: 2)
        ours.cards[1].sortIndex = 4
        try await one.sync()
        try await other.engine.sync()
        let didFire = fired.load(ordering: .relaxed)
        #expect(didFire)
        #expect(theirs.cards.names == "B unsaved")
        #expect(theirs.cards[1].sortIndex == 4)
    }

    @Test func anEditDuringAnUploadIsSentNextTime() async throws {
        let store = try TemporaryStore()
        let editing = Intercepted(base: server) { upload in
            let context = try store.open(Note.self)
            try context.only(Note.self).title = "second"
            try context.save()
            return try await upload()
        }
        let device = try Device(editing, store: store)
        device.context.insert(Note("first"))
        #expect(try await device.sync() + device.sync() + device.sync() == [1, 0, 1, 0, 0, 0])
        let other = try Device(server)
        try await other.sync()
        #expect(try other.titles == ["second"])
    }

    enum Older {
        @Model final class Note {
            var title: String = ""
            init() {}
        }
    }

    @Test func whatANewerVersionSentSurvivesAnOlderOne() async throws {
        let newer = try Device(server)
        let older = try Device(server, model: Older.Note.self)
        let note = try newer.context.saved(Note("start"))
        note.count = 7
        note.topics = [Topic()]
        try await newer.sync()
        try await older.sync()
        try older.context.only(Older.Note.self).title = "edited"
        older.context.insert(Older.Note())
        try await older.sync()
        try await newer.sync()
        #expect(note.title == "edited")
        #expect(note.count == 7)
        #expect(try newer.titles.count == 2)
        let upgraded = try Device(server, store: older.store)
        let adopted = try upgraded.context.only(Note.self) { $0.title == "edited" }
        #expect(adopted.count == 7)
        #expect(adopted.topics?.count == 1)
        #expect(try await upgraded.sync() == [0, 0])
    }

    @Test func aCascadeTakesNothingThatItsDeviceHadNotSeen() async throws {
        let one = try Device(server, model: Ledger.self)
        let other = try Device(server, model: Ledger.self)
        let ledger = try one.context.saved(Ledger("a"))
        try await one.sync()
        try await other.sync()
        try other.context.only(Ledger.self).post()
        try await other.sync()
        one.context.delete(ledger)
        for device in [one, other] { try await device.sync() }
        for device in [one, other] { #expect(try device.context.only(Ledger.self).postings?.count == 3) }
    }

    /// If the syncs held the cooperative pool's threads, this test could not go on to release the lock.
    @Test func syncsThatWaitForALockHoldUpNoOtherTask() async throws {
        let server = try LocalSyncServer()
        let devices = try (0...ProcessInfo.processInfo.activeProcessorCount).map { _ in try Device(server) }
        let holders = try devices.map { try Connection(path: $0.store.url.path) }
        for holder in holders { try holder.run("BEGIN IMMEDIATE") }
        let syncs = devices.map(\.engine).map { engine in Task { try await engine.sync() } }
        for device in devices { try await device.until { device.engine.status.phase == .syncing } }
        for holder in holders { try holder.run("COMMIT") }
        for sync in syncs { #expect(try await sync.value.uploaded == 0) }
    }

    @Test func aSchemaThatBreaksCloudKitsRulesIsRefused() {
        #expect(message { try Device(server, model: TripsV2.Trip.self) }.contains("Trip.name is unique"))
    }

    @Test func aStoreThatDoesNotSyncHasNoTriggers() throws {
        let connection = try ModelContext.inMemory(Note.self).container.database.stores[0].read(\.connection)
        #expect(
            try connection.value(
                "SELECT count(*) FROM sqlite_master WHERE type = 'trigger' OR name LIKE '$sync%'"
            ).integer == 0)
    }

    @Test func killingTheClientAndItsServerLosesAndDoublesNothing() async throws {
        let source = try TemporaryStore()
        let copy = try TemporaryStore()
        let file = source.folder.appending(path: "server")
        let context = try source.open(Ledger.self)
        let ledger = try context.saved(Ledger("a"))
        var random = SplitMix64(seed: 1)
        var interrupted = 0
        for round in 0..<30 {
            for _ in 0..<20 { ledger.post() }
            try context.save()
            let worker = try Worker("sync", (round % 2 == 0 ? source : copy).url.path, file.path)
            if try worker.kill(after: .milliseconds(.random(in: 5..<150, using: &random))).isEmpty {
                interrupted += 1
            }
        }
        for store in [source, copy] {
            try await Device(LocalSyncServer(url: file), store: store, model: Ledger.self).sync()
        }
        for store in [source, copy] {
            let context = try store.open(Ledger.self)
            #expect(try context.only(Ledger.self).postings?.count == 1_800)
            #expect(try context.all(Posting.self).count == 1_800)
        }
        #expect(interrupted > 0)
    }
}
