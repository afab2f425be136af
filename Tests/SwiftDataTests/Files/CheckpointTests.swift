import Foundation
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing

@Suite struct CheckpointTests {
    /// More than the 1,000 pages at which a commit checkpoints.
    static let longText = TestSupport.longText("x", count: 4_200_000)

    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    /// Makes 22 commits with `commit`. Each pause in a checkpoint of `work` gets one, unless that would have to wait.
    func race(_ connection: Connection, work: () throws -> Void, against commit: @escaping () throws -> Void)
        throws
    {
        var commitCount = 0
        var step: (() throws -> Void)? = { [path = store.url.path] in
            guard try Connection(path: path).runIfFree("BEGIN IMMEDIATE") else { return }
            try commit()
            commitCount += 1
        }
        let pauses = CheckpointPauses(of: connection) { #expect(throws: Never.self) { try step?() } }
        try work()
        step = nil
        #expect(pauses.checkpointCount > 0)
        for _ in commitCount..<22 { try commit() }
    }

    func saveToy(in container: ModelContainer) throws {
        try Background { _ = try ModelContext(container).saved(Toy("small")) }.join()
    }

    @Test func savesDuringAnotherContainersCheckpointAllRemain() throws {
        do {
            let context = try store.open(Toy.self)
            let other = try store.open(Toy.self).container
            try race(context.connection) {
                try context.saved(Toy(Self.longText))
            } against: {
                try saveToy(in: other)
            }
        }
        #expect(try store.open(Toy.self).fetchCount(FetchDescriptor<Toy>()) == 23)
    }

    @Test func savesDuringTheCheckpointOfErasingAllRemain() throws {
        do {
            let context = try store.open(Toy.self)
            let other = try store.open(Toy.self).container
            try context.saved(Toy(String(Self.longText.prefix(2_500_000))))
            try race(context.connection, work: context.container.erase) { try saveToy(in: other) }
        }
        #expect(try store.open(Toy.self).fetchCount(FetchDescriptor<Toy>()) == 22)
    }

    /// A migration and the embedded sync server write through such a connection, with no context.
    @Test func commitsDuringTheCheckpointOfAnyConnectionAllRemain() throws {
        func open() throws -> Connection {
            try FileFormat(name: "test", applicationID: 1, version: 1).open(store.url) {
                try $0.run("CREATE TABLE rows (text)")
            }
        }
        do {
            let connection = try open()
            let other = try open()
            try race(connection) {
                try connection.run("INSERT INTO rows VALUES (?1)", [.text(Self.longText)])
            } against: {
                try other.run("INSERT INTO rows VALUES ('small')")
            }
        }
        #expect(try open().value("SELECT count(*) FROM rows").integer == 23)
    }

    @Test func aContainerThatClosesBesideAnotherDoesNotCheckpoint() throws {
        let other = try store.open(Toy.self)
        let pauses: CheckpointPauses
        do {
            let context = try store.open(Toy.self)
            pauses = CheckpointPauses(of: try context.connection) {}
            try context.saved(Toy("Top"))
        }
        #expect(pauses.checkpointCount == 0)
        #expect(try other.all(Toy.self).count == 1)
    }

    @Test func theLogStaysBoundedWhileTwoContainersSave() throws {
        let contexts = [try store.open(Toy.self), try store.open(Toy.self)]
        let text = String(Self.longText.prefix(400_000))
        for turn in 0..<30 { try contexts[turn % 2].saved(Toy(text)) }
        #expect(try store.url.sideFile("-wal").status.st_size < 5_000_000)
        withExtendedLifetime(contexts) {}
    }

    @Test func theLastContainerToCloseRemovesTheLogAfterACheckpoint() throws {
        try store.open(Toy.self).saved(Toy(Self.longText))
        #expect(try store.folder.listing == ["test.store"])
    }
}
