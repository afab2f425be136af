import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing
import WorkerSupport

/// Who can read a store's files, and what erasing leaves in them.
@Suite struct PrivacyTests {
    static let secret = "a very private text"

    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    var filesWithTheSecret: [String] {
        get throws {
            try store.folder.contents.filter { $1.range(of: Data(Self.secret.utf8)) != nil }.keys.sorted()
        }
    }

    @Test func aNewStoreItsFilesAndItsFoldersAreItsOwnersAlone() throws {
        let configuration = ModelConfiguration(url: store.folder.appending(path: "a/b/new.store"))
        let context = ModelContext(try ModelContainer(for: Clip.self, configurations: configuration))
        try context.saved(Clip("a", video: Data(count: 10)))
        #expect(try store.folder.listing.count == 7)
        #expect(try store.folder.modes == ["600", "700"])
        withExtendedLifetime(context) {}
    }

    @Test func aNewStoreBehindASymbolicLinkIsItsOwnersAlone() throws {
        symlink("target.store", store.url.path)
        try store.open(Clip.self).saved(Clip("a", video: Data(count: 10)))
        #expect(try store.folder.modes == ["600", "700"])
    }

    @Test(arguments: [("644", "755"), ("660", "770"), ("640", "750")])
    func anExistingStoreKeepsItsModeAndItsNewFilesFollow(file: String, folder: String) throws {
        _ = try store.open(Clip.self)
        chmod(store.url.path, try #require(mode_t(file, radix: 8)))
        let context = try store.open(Clip.self)
        try context.saved(Clip("a", video: Data(count: 10)))
        #expect(try store.folder.modes == [file, folder])
        withExtendedLifetime(context) {}
    }

    @Test func erasingLeavesNoTextInAnyFile() throws {
        let context = try store.open(Clip.self)
        let other = try store.open(Clip.self)
        // Debian's SQLite zeroes what it deletes, and other builds do not.
        try context.connection.run("PRAGMA secure_delete = OFF")
        context.author = Self.secret
        let long = try context.saved(Clip(String(repeating: Self.secret, count: 3_000)))
        try context.saved(Clip(Self.secret, video: Data(Self.secret.utf8)))
        try context.connection.run("PRAGMA wal_checkpoint")
        context.delete(long)
        try context.save()
        try context.connection.run("CREATE TABLE Unknown AS SELECT ?1 AS text", [.text(Self.secret)])
        try FileManager.default.createDirectory(
            at: context.store.incomingFolder, withIntermediateDirectories: false)
        for file in [
            context.store.incomingFolder.appending(path: "part"), store.url.sideFile("-external/\(UUID())"),
        ] {
            try Data(Self.secret.utf8).write(to: file)
        }
        #expect(try other.all(Clip.self).count == 1)
        try context.container.erase()
        #expect(try other.all(Clip.self).isEmpty)
        #expect(try filesWithTheSecret == [])
        withExtendedLifetime([context, other]) {}
    }

    @Test func erasingWaitsForAReadThatStillNeedsTheTextAndLetsOthersSave() throws {
        let context = try store.open(Clip.self)
        let other = try store.open(Clip.self)
        try context.saved(Clip(Self.secret))
        let rows = other.store
        let reader = Holders(count: 1) { stay in try rows.read { try $0.atOneMoment(stay) } }
        let container = context.container
        let isClearing = Signal()
        context.store.trace { if $0 == "VACUUM" { isClearing.send() } }
        let erasing = Background { try container.erase() }
        isClearing.wait()
        try other.saved(Clip("later"))
        try reader.release()
        try erasing.join()
        #expect(try context.all(Clip.self).map(\.caption) == ["later"])
        #expect(try filesWithTheSecret == [])
        withExtendedLifetime([context, other]) {}
    }
}
