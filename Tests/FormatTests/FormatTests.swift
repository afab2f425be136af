import Foundation
import ModelSync
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Opens the files that each format version wrote: a store with a move still to upload, and its server.
@Suite struct FormatTests {
    static let fixtures = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "Fixtures")
    static let versions = ["format-1", "format-2", "format-3"]
    static let newVersion = ProcessInfo.processInfo.environment["WRITE_FIXTURE"]

    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    func server() throws -> LocalSyncServer {
        try LocalSyncServer(url: store.folder.appending(path: "test.server"))
    }

    func copy(_ version: String) throws {
        try FileManager.default.removeItem(at: store.folder)
        try FileManager.default.copyItem(at: Self.fixtures.appending(path: version), to: store.folder)
    }

    @Test(arguments: versions) func aStoreOpensWholeAndTakesEdits(version: String) throws {
        try copy(version)
        let context = try store.open(Archive.self)
        let archive = try context.only(Archive.self)
        archive.expectFilled(pages: ["C", "A", "B"])
        archive.$pages.insert(Page("D"), at: 1)
        try context.save()
        try store.open(Archive.self).only(Archive.self).expectFilled(pages: ["C", "D", "A", "B"])
    }

    @Test(arguments: versions) func openingAndReadingAStoreWritesNothing(version: String) throws {
        try copy(version)
        let bytes = try Data(contentsOf: store.url)
        let context = try store.open(Archive.self)
        try context.only(Archive.self).expectFilled(pages: ["C", "A", "B"])
        #expect(try Data(contentsOf: URL(fileURLWithPath: store.url.path + "-wal")).isEmpty)
        #expect(try Data(contentsOf: store.url) == bytes)
        withExtendedLifetime(context) {}
    }

    @Test(arguments: versions) func aStorePassesTheIntegrityCheck(version: String) throws {
        try copy(version)
        #expect(try ModelContainer.checkIntegrity(ofStoreAt: store.url, for: Schema([Archive.self])) == [])
    }

    @Test(arguments: versions) func recordsAndUnsentChangesStillSync(version: String) async throws {
        try copy(version)
        let other = try ModelContext.inMemory(Archive.self)
        let engine = try SyncEngine(container: other.container, server: server())
        try await engine.sync()
        try other.only(Archive.self).expectFilled(pages: ["A", "B", "C"])
        let report = try await SyncEngine(container: store.open(Archive.self).container, server: server())
            .sync()
        // The second release left the removed page's values on the server.
        #expect(report.uploaded == (version == "format-2" ? 2 : 1))
        #expect(report.downloaded == 0)
        let bodies = try await server().changes(since: nil, limit: 99).records.map(\.body)
        #expect(!bodies.contains { $0.firstRange(of: Data("t:gone".utf8)) != nil })
        try await engine.sync()
        try other.only(Archive.self).expectFilled(pages: ["C", "A", "B"])
    }

    /// With `WRITE_FIXTURE=format-4`, this also keeps what it wrote as that version's fixture.
    @Test func thePresentFormatHoldsTheSameData() async throws {
        func write() async throws {
            let context = try store.open(Archive.self)
            let engine = try SyncEngine(container: context.container, server: server())
            let archive = Archive()
            archive.fill()
            try context.saved(archive)
            try await engine.sync()
            archive.$pages.remove(atOffsets: [3])
            try context.save()
            try await engine.sync()
            archive.$pages.move(fromOffsets: [2], toOffset: 0)
            try context.save()
        }
        try await write()
        if let name = Self.newVersion {
            try FileManager.default.copyItem(at: store.folder, to: Self.fixtures.appending(path: name))
        }
        try store.open(Archive.self).only(Archive.self).expectFilled(pages: ["C", "A", "B"])
    }
}
