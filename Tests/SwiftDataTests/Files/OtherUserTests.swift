import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing
import WorkerSupport

/// The worker is another user, who may read the store. Only root can start such a process.
@Suite(.enabled(if: getuid() == 0)) struct OtherUserTests {
    static let folderModes: [mode_t] = [0o755, 0o777]

    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
        try store.open(Ledger.self).saved(Ledger("a"))
        chmod(store.url.path, 0o644)
    }

    func post(in context: ModelContext) throws {
        try context.only(Ledger.self).saves += 1
        try context.save()
    }

    @Test(arguments: folderModes) func aReaderSeesTheSavesOfOwnersThatComeAndGo(folderMode: mode_t) throws {
        chmod(store.folder.path, folderMode)
        let reader = try Worker("follow", store.url.path)
        #expect(try reader.ask() == "a 0")
        try post(in: store.open(Ledger.self))
        #expect(try reader.ask() == "a 1")
        try post(in: store.open(Ledger.self))
        #expect(try reader.ask() == "a 2")
        #expect(try reader.finish() == [])
    }

    @Test(arguments: folderModes) func aReaderFollowsAnOwnerThroughACheckpoint(folderMode: mode_t) throws {
        chmod(store.folder.path, folderMode)
        let reader = try Worker("follow", store.url.path)
        #expect(try reader.ask() == "a 0")
        let owner = try store.open(Ledger.self)
        try owner.only(Ledger.self).name = CheckpointTests.longText
        try post(in: owner)
        try owner.only(Ledger.self).name = "b"
        try post(in: owner)
        #expect(try reader.ask() == "b 2")
        try post(in: owner)
        #expect(try reader.ask() == "b 3")
        #expect(try Worker("read", store.url.path).finish() == ["1"])
        #expect(try reader.finish() == [])
    }

    @Test(arguments: [true, false]) func aReadThatAWriterOvertakesIsRefusedAndTheNextIsRight(fails: Bool)
        throws
    {
        let rows = try #require(try Store.source(at: store.url))
        let refusal = message {
            try rows.read { _ -> Void in
                try post(in: store.open(Ledger.self))
                if fails { throw CocoaError(.fileReadCorruptFile) }
            }
        }
        #expect(refusal.contains("Try again"))
        #expect(try rows.read { try $0.connection.integers("SELECT saves FROM Ledger") } == [1])
    }

    @Test func aReaderMakesNoFileThatTheOwnerCouldNotWrite() throws {
        chmod(store.folder.path, 0o777)
        let reader = try Worker("follow", store.url.path)
        #expect(try reader.ask() == "a 0")
        #expect(try store.folder.listing == ["test.store"])
        try post(in: store.open(Ledger.self))
        #expect(try reader.ask() == "a 1")
        #expect(try reader.finish() == [])
        #expect(
            try Set(store.folder.listing.map { try store.folder.appending(path: $0).status.st_uid }) == [0])
    }

    @Test(arguments: zip(folderModes, ["its folder is read-only", "this user may not write its file"]))
    func aWriterThatMayOnlyReadIsRefusedAndMakesNoFile(folderMode: mode_t, cause: String) throws {
        chmod(store.folder.path, folderMode)
        #expect(try Worker("open", store.url.path).finish().joined().contains(cause))
        #expect(try store.folder.listing == ["test.store"])
    }

    @Test func aReaderIsRefusedALogThatItCannotRead() throws {
        let copy = try TemporaryStore()
        let owner = try store.open(Ledger.self)
        try post(in: owner)
        for suffix in ["", "-wal"] {
            try FileManager.default.copyItem(at: store.url.sideFile(suffix), to: copy.url.sideFile(suffix))
        }
        #expect(try Worker("read", copy.url.path).finish().joined().contains("without a -shm file"))
        withExtendedLifetime(owner) {}
    }

    @Test func aReaderOfAFileWithNoLogKeepsNoWriterOut() throws {
        try Connection(path: store.url.path).run("PRAGMA journal_mode = DELETE")
        let reader = try Worker("follow", store.url.path)
        #expect(try reader.ask() == "a 0")
        #expect(try Connection(path: store.url.path).runIfFree("UPDATE Ledger SET saves = 7"))
        #expect(try reader.ask() == "a 7")
        #expect(try reader.finish() == [])
    }

    @Test func aPrivateStoreCannotBeRead() throws {
        let other = try TemporaryStore()
        try other.open(Ledger.self).saved(Ledger("a"))
        #expect(try Worker("read", other.url.path).finish().joined().contains("Permission denied"))
    }

    @Test func filesThatRootAddsAreTheOwners() throws {
        chown(store.url.path, 65534, 65534)
        let context = try store.open(Ledger.self)
        try context.only(Ledger.self).post()
        try context.save()
        #expect(
            try Set(store.folder.listing.map { try store.folder.appending(path: $0).status.st_uid }) == [
                65534
            ])
    }
}
