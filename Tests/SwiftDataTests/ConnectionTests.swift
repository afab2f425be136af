import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing

/// A store's connections, and the SQLite behind them. A second container stands for another process.
@Suite struct ConnectionTests {
    let store: TemporaryStore
    let context: ModelContext

    init() throws {
        store = try TemporaryStore()
        context = try store.open(Person.self)
        try context.saved(Person("Ada", pets: [Pet("Rex")]))
    }

    func petNamesOnAnotherThread() throws -> [String] {
        let container = context.container
        return try Background { try ModelContext(container).only(Person.self).pets.map(\.name) }.join()
    }

    @Test func aReadDoesNotWaitForASaveThatWaitsForAnotherProcess() throws {
        let otherProcess = Holders(writerOf: try store.open(Person.self).store)
        let container = context.container
        let isWaiting = Signal()
        context.store.trace { if $0 == "BEGIN IMMEDIATE" { isWaiting.send() } }
        let save = Background { _ = try ModelContext(container).saved(Toy("Top")) }
        isWaiting.wait()
        #expect(try petNamesOnAnotherThread() == ["Rex"])
        #expect(try context.all(Toy.self).isEmpty)
        try otherProcess.release()
        try save.join()
        #expect(try store.open(Person.self).all(Toy.self).map(\.name) == ["Top"])
    }

    @Test func aReadNeitherWaitsForAnOpenTransactionNorSeesIt() throws {
        let rows = context.store
        let writer = Holders(count: 1) { stay in
            try rows.feed.write(to: [rows]) {
                try $0[0].reader.connection.run("UPDATE Pet SET name = 'Max'")
                stay()
            }
        }
        #expect(try petNamesOnAnotherThread() == ["Rex"])
        try writer.release()
        #expect(try petNamesOnAnotherThread() == ["Max"])
    }

    @Test func aSaveDoesNotWaitForReaders() throws {
        let readers = Holders(readers: 4, of: context.store)
        try context.saved(Toy("Top"))
        try readers.release()
        #expect(try store.open(Person.self).all(Toy.self).count == 1)
    }

    @Test func aStoreHasOneWriterAndAtMostFourReaders() throws {
        #expect(context.store.connectionCount == 1)
        let readers = Holders(readers: 4, of: context.store)
        #expect(context.store.connectionCount == 5)
        let container = context.container
        let hasStarted = Signal()
        let others = (0..<12).map { _ in
            Background {
                hasStarted.send()
                return try (0..<20).map { _ in try ModelContext(container).all(Pet.self).count }
            }
        }
        for _ in others { hasStarted.wait() }
        try readers.release()
        for other in others { #expect(try Set(other.join()) == [1]) }
        #expect(context.store.connectionCount == 5)
    }

    @Test func contextsShareTheirConnections() throws {
        let contexts = (0..<20).map { _ in context.sibling() }
        for sibling in contexts { #expect(try sibling.all(Pet.self).count == 1) }
        #expect(context.store.connectionCount == 2)
    }

    @Test(arguments: [true, false]) func threadsSaveAndReadAtOnce(isInMemory: Bool) throws {
        let first = isInMemory ? try ModelContext.inMemory(Person.self) : context
        let container = first.container
        let eve = try first.saved(Person("Eve"))
        let id = eve.id
        let threads = (0..<6).map { _ in
            Background {
                let own = ModelContext(container)
                let owner = try #require(own.model(for: id) as? Person)
                return try (1...15).allSatisfy { count in
                    observe({ owner.pets }, onChange: {})
                    try own.saved(Pet("new", owner: owner))
                    return owner.pets.count >= count
                }
            }
        }
        for thread in threads { #expect(try thread.join()) }
        #expect(eve.pets.count == 90)
        #expect(first.store.connectionCount <= (isInMemory ? 1 : 5))
    }

    @Test(arguments: ["", "test.store", "test.store-wal"])
    func aSaveThrowsOnceTheFolderOrAFileIsRemoved(name: String) throws {
        try FileManager.default.removeItem(at: store.folder.appending(path: name))
        context.insert(Toy("Top"))
        #expect(throws: SwiftDataError.storeFailure) { try context.save() }
        #expect(message(of: context.save).contains("removed or replaced"))
        #expect(context.hasChanges)
    }

    /// Other processes do that if this one has dropped its locks: one closes the store, and the next opens it.
    @Test func aSaveThrowsOnceTheLogIsReplaced() throws {
        try Data().write(to: store.url.sideFile("-wal"), options: .atomic)
        #expect(message { try context.saved(Toy("Top")) }.contains("removed or replaced"))
    }

    @Test func aSaveThrowsOnceAnotherStoreHasTakenTheFolder() throws {
        try FileManager.default.removeItem(at: store.folder)
        let successor = try store.open(Person.self)
        #expect(throws: SwiftDataError.storeFailure) { try context.saved(Toy("Top")) }
        #expect(try successor.all(Toy.self).isEmpty)
    }

    @Test(arguments: [
        (SQLiteLibrary(version: 3_035_004, hasJSON: true), "3.35.5 or later is needed, and this is 3.35.4"),
        (SQLiteLibrary(version: 3_037_002, hasJSON: false), "3.37.2 lacks json_each"),
    ])
    func anUnfitSQLiteIsRefusedBeforeAFileIsMade(library: SQLiteLibrary, reason: String) {
        let url = store.folder.appending(path: "new.store")
        let format = FileFormat(name: "test", applicationID: 1, version: 1)
        #expect(message { try format.open(url, library: library) { _ in } }.contains(reason))
        #expect(!FileManager.default.fileExists(atPath: url.path))
    }

    @Test func theOldestFitSQLiteIsAccepted() {
        #expect(SQLiteLibrary(version: 3_035_005, hasJSON: true).problem == nil)
    }
}
