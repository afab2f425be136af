import Foundation
import RowStore
import SwiftDataSQLite
import TestSupport
import Testing
import WorkerSupport

@testable import SwiftData

/// Each worker is a program whose application support folder is the test's.
@Suite struct DefaultStoreTests {
    let folder: URL

    var sharedURL: URL { folder.appending(path: "default.store") }

    init() throws {
        folder = try TemporaryStore().folder
    }

    func run(_ program: String, in store: String = "own", adding caption: String? = nil) throws -> [String] {
        try
            (caption.map { try Worker("default", folder.path, program, store, $0) }
            ?? Worker("default", folder.path, program, store)).finish()
    }

    func openShared(_ types: any PersistentModel.Type...) throws -> ModelContext {
        ModelContext(
            try ModelContainer(for: Schema(types), configurations: ModelConfiguration(url: sharedURL)))
    }

    /// Whether a program with some models would start with a copy of the shared store.
    func inherits(_ program: String, _ types: any PersistentModel.Type...) throws -> Bool {
        let own = DefaultStore(group: UUID().uuidString, program: program, in: folder)
        return try own.inheritingSharedData(for: [StoreLayout(Schema(types).classes)]) {
            try Store(url: own.url, isReadOnly: false, feed: CommitFeed())
        }.readRecordedLayout() != nil
    }

    @Test func twoProgramsEachHaveTheirOwn() throws {
        #expect(try run("one", adding: "a") == ["a"])
        #expect(try run("two", adding: "b") == ["b"])
        #expect(try run("one") == ["a"])
        #expect(
            try folder.listing.filter { $0.hasSuffix(".store") } == [
                "one/default.store", "two/default.store",
            ])
    }

    @Test func theProgramsOfAGroupShareOne() throws {
        #expect(try run("one", in: "group.example", adding: "a") == ["a"])
        #expect(try run("two", in: "group.example", adding: "b") == ["a", "b"])
    }

    @Test(arguments: ["", ".", "..", "../x", "a/b"]) func aProgramsNameIsOneFolder(name: String) {
        let url = DefaultStore(group: nil, program: name, in: folder).url.standardizedFileURL
        #expect(url.pathComponents.dropLast(2) == folder.standardizedFileURL.pathComponents[...])
    }

    @Test func aProgramsSharedDataIsCopiedOnceAndLeftAsItIs() throws {
        #expect(try run("one", in: "shared", adding: "a") == ["a"])
        for path in try folder.contents.keys { chmod(folder.appending(path: path).path, 0o644) }
        let before = try folder.contents
        #expect(try run("one", adding: "b") == ["a", "b"])
        #expect(try run("one") == ["a", "b"])
        #expect(try folder.contents.filter { !$0.key.hasPrefix("one/") } == before)
        #expect(try folder.appending(path: "one").modes == ["600", "700"])
    }

    @Test func deletingTheCopyDoesNotBringTheSharedDataBack() throws {
        #expect(try run("one", in: "shared", adding: "a") == ["a"])
        #expect(try run("one") == ["a"])
        for path in try folder.contents.keys where path.hasPrefix("one/default.store") {
            try FileManager.default.removeItem(at: folder.appending(path: path))
        }
        #expect(try run("one") == [])
    }

    @Test func savesThatAreStillInTheSharedLogAreCopiedAndIdentifiersHold() throws {
        let old = try openShared(Clip.self)
        let id = try old.saved(Clip("a", video: Data("a".utf8))).persistentModelID
        #expect(try run("one") == ["a"])
        let copy = ModelConfiguration(url: folder.appending(path: "one/default.store"))
        let context = ModelContext(try ModelContainer(for: Clip.self, configurations: copy))
        #expect(try context.only(Clip.self).persistentModelID == id)
        withExtendedLifetime(old) {}
    }

    @Test func processesThatStartAtOnceMakeOneCopy() throws {
        #expect(try run("one", in: "shared", adding: "a") == ["a"])
        // All four find no store of their own before any can make it.
        let workers = try StoreCopy(at: folder.appending(path: "one/default.store")).withLock { _ in
            try (1...4).map { try Worker("default", folder.path, "one", "own", "\($0)") }
        }
        for worker in workers { #expect(try worker.finish().first == "a") }
        #expect(try run("one").sorted() == ["1", "2", "3", "4", "a"])
    }

    @Test func whatACrashOrADeletedStoreLeftIsNotTakenForTheCopy() throws {
        let own = folder.appending(path: "one/default.store")
        let deleted = ModelContext(
            try ModelContainer(for: Clip.self, configurations: ModelConfiguration(url: own)))
        try deleted.saved(Clip("deleted"))
        try FileManager.default.removeItem(at: own)
        #expect(try run("one", in: "shared", adding: "a") == ["a"])
        let name = try #require(try sharedURL.sideFile("-external").listing.first)
        try FileManager.default.createDirectory(
            at: own.sideFile("-external"), withIntermediateDirectories: true)
        for suffix in ["-copy", "-external/\(name)"] {
            try Data("cut short".utf8).write(to: own.sideFile(suffix))
        }
        #expect(try run("one") == ["a"])
        withExtendedLifetime(deleted) {}
    }

    @Test func aCopyThatMissesAFileStartsAgain() throws {
        let old = try openShared(Clip.self)
        let clip = try old.saved(Clip("a", video: Data("a".utf8)))
        let source = try #require(try Store.source(at: sharedURL))
        // The copy reads the rows as they were when this statement started, and finds their file gone.
        let own = folder.appending(path: "one/default.store")
        try source.read { reader in
            try reader.connection.run("BEGIN")
            try reader.connection.run("SELECT * FROM Clip")
        }
        clip.caption = "b"
        clip.video = Data("b".utf8)
        try old.save()
        let versionReads = Log<String>()
        nonisolated(unsafe) let connection = try source.read(\.connection)
        source.trace { sql in
            if sql == "PRAGMA data_version" { versionReads.append(sql) }
            if sql == "PRAGMA data_version" && versionReads.values.count == 2 {
                try? connection.run("COMMIT")
            }
        }
        defer { source.trace(nil) }
        try StoreCopy(at: own).withLock { try $0.make(from: source) }
        #expect(try run("one") == ["b"])
    }

    @Test func aFileThatWasLostBeforeDoesNotStopTheCopy() throws {
        try openShared(Clip.self).saved(Clip("a", video: Data(count: 1)))
        try FileManager.default.removeItem(at: sharedURL.sideFile("-external"))
        #expect(try inherits("one", Clip.self))
    }

    @Test func theDataIsAProgramsIfItWroteItOrHasTheSameModels() throws {
        try openShared(TripsV1.Trip.self).saved(TripsV1.Trip("North", day: 1, stops: ["Oslo"]))
        let writer = ProcessInfo.processInfo.processName
        #expect(try inherits(writer, TripsV3.Trip.self))
        #expect(try !inherits(writer, Clip.self))
        #expect(try inherits("other", TripsV1.Trip.self))
        #expect(try !inherits("other", TripsV3.Trip.self))
    }

    @Test func withNoHistoryTheDataIsAProgramsIfItHasOneOfItsProperties() throws {
        try openShared(Toy.self).saved(Toy("Top"))
        try Connection(path: sharedURL.path).run(#"DROP TABLE "$history""#)
        #expect(try inherits("one", Person.self))
        #expect(try !inherits("one", Clip.self))
    }

    @Test func anEmptyFileOrAnotherKindOfDatabaseIsIgnored() throws {
        try Data().write(to: sharedURL)
        #expect(try run("one", adding: "a") == ["a"])
        try Connection(path: sharedURL.path).run("CREATE TABLE Clip (caption)")
        #expect(try run("two", adding: "b") == ["b"])
    }

    @Test func aDamagedSharedStoreIsReportedAndNoEmptyOneTakesItsPlace() throws {
        #expect(try run("one", in: "shared", adding: "a") == ["a"])
        try Data(contentsOf: sharedURL).dropLast(7).write(to: sharedURL)
        #expect(try run("one").joined().contains("\(sharedURL.path) cannot be copied"))
        #expect(try folder.appending(path: "one").listing == [])
    }
}
