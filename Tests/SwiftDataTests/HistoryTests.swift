import Foundation
import OrderingCore
import RowStore
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing
import WorkerSupport

typealias History = HistoryDescriptor<DefaultHistoryTransaction>

@Model private final class Ticket {
    @Attribute(.preserveValueOnDeletion) var code = UUID()
    @Attribute(.preserveValueOnDeletion) var seat: Int?
    @Attribute(.preserveValueOnDeletion) var note: String?
    @Attribute(.preserveValueOnDeletion) var prices: [Double] = [1.5]
    @Attribute(.preserveValueOnDeletion, .externalStorage) var scan: Data?
    var secret: String = "s"
    init() {}
}

extension ModelContext {
    func history(after token: DefaultHistoryToken? = nil) throws -> [DefaultHistoryTransaction] {
        try fetchHistory(
            token.map { token in History(predicate: #Predicate { $0.token > token }) } ?? History())
    }
}

extension DefaultHistoryTransaction {
    /// Such as "+Pet ~Person".
    var summary: String {
        changes.map { change in
            let sign =
                switch change {
                case .insert: "+"
                case .update: "~"
                case .delete: "-"
                }
            return sign + change.changedPersistentIdentifier.entityName
        }.sorted().joined(separator: " ")
    }

    func updated<T: PersistentModel>(_ type: T.Type) -> [[PartialKeyPath<T>]] {
        changes.compactMap {
            guard case .update(let update as DefaultHistoryUpdate<T>) = $0 else { return nil }
            return update.updatedAttributes.map { $0 as PartialKeyPath<T> }
        }
    }
}

@Suite struct HistoryTests {
    @Test func eachSaveIsATransactionThatOutlastsItsContainer() throws {
        let store = try TemporaryStore()
        let context = try store.open(Person.self)
        let ada = try context.saved(Person("Ada"))
        let identifier = ada.persistentModelID
        context.author = "editor"
        ada.age = 36
        ada.pets = [Pet("Rex")]
        ada.clubs = [Club("Chess")]
        try context.save()
        context.delete(ada)
        try context.save()
        let history = try store.open(Person.self).history()
        try #require(history.map(\.summary) == ["+Person", "+Club +Pet ~Person", "-Person -Pet ~Club"])
        #expect(history.map(\.author) == [nil, "editor", "editor"])
        #expect(history[0].changes.map(\.changedPersistentIdentifier) == [identifier])
        #expect(history[1].updated(Person.self) == [[\.age, \.pets, \.clubs]])
        #expect(history.map(\.token) == history.map(\.token).sorted())
        #expect(
            history[0].storeIdentifier == context.container.storeIdentifier(forConfigurationNamed: "default"))
        #expect(abs(history[0].timestamp.timeIntervalSinceNow) < 3600)
    }

    @Test func aSaveThatFailsLeavesNothing() throws {
        let context = try ModelContext.inMemory(Toy.self)
        #expect(throws: CancellationError.self) {
            try context.container.database.write(to: [context.store]) {
                let table = Toy._$class.table
                try $0[0].insert($0[0].reserveRow(in: table), into: table) { _ in .text("Lost") }
                throw CancellationError()
            }
        }
        try context.saved(Toy("Top"))
        #expect(try context.history().map(\.transactionIdentifier) == [1])
    }

    @Test func aTombstoneHasOnlyThePreservedValues() throws {
        let store = try TemporaryStore()
        let ticket = Ticket()
        ticket.seat = -7
        ticket.scan = Data([1, 2])
        try store.open(Ticket.self).saved(ticket)
        let context = try store.open(Ticket.self)
        try context.delete(model: Ticket.self)
        try context.save()
        guard
            case .delete(let deletion as DefaultHistoryDelete<Ticket>) = try context.history().last?.changes
                .first
        else {
            Issue.record("The last change is no deletion.")
            return
        }
        #expect(deletion.tombstone[\.code] as? UUID == ticket.code)
        #expect(deletion.tombstone[\.seat] as? Int == -7)
        #expect(deletion.tombstone[\.prices] as? [Double] == [1.5])
        #expect(deletion.tombstone[\.scan] as? Data == Data([1, 2]))
        #expect(deletion.tombstone[\.note] == nil)
        #expect(deletion.tombstone[\.secret] == nil)
        #expect(Array(deletion.tombstone).count == 4)
    }

    @Test func aDescriptorFiltersSortsAndLimits() throws {
        let context = try ModelContext.inMemory(Toy.self)
        for number in 1...6 {
            context.author = number % 2 == 0 ? "even" : nil
            try context.saved(Toy("\(number)"))
        }
        let token = try JSONDecoder().decode(
            DefaultHistoryToken.self, from: JSONEncoder().encode(context.history()[1].token))
        func numbers(_ descriptor: History) throws -> [Int64] {
            try context.fetchHistory(descriptor).map(\.id)
        }
        #expect(
            try numbers(History(predicate: #Predicate { $0.token > token && $0.author == "even" })) == [4, 6])
        #expect(
            try numbers(History(predicate: #Predicate { token <= $0.token && $0.transactionIdentifier < 4 }))
                == [2, 3])
        #expect(
            try numbers(History(predicate: #Predicate { $0.token < token || $0.transactionIdentifier > 5 }))
                == [1, 6])
        #expect(try numbers(History(predicate: #Predicate { $0.transactionIdentifier >= 5 })) == [5, 6])
        var newest = History(sortBy: [SortDescriptor(\.transactionIdentifier, order: .reverse)])
        newest.fetchLimit = 2
        #expect(try numbers(newest) == [6, 5])
        newest.sortBy = []
        #expect(try numbers(newest) == [1, 2])
    }

    @Test(arguments: [true, false]) func aTokenExpiresOnlyIfSomethingAfterItWasDeleted(inMemory: Bool) throws
    {
        let store = try TemporaryStore()
        let context = try inMemory ? ModelContext.inMemory(Toy.self) : store.open(Toy.self)
        for name in ["a", "b", "c"] { try context.saved(Toy(name)) }
        let tokens = try context.history().map(\.token)
        let second = tokens[1]
        try context.deleteHistory(History(predicate: #Predicate { $0.token <= second }))
        #expect(try context.history(after: second).map(\.id) == [3])
        #expect(throws: SwiftDataError.historyTokenExpired) { try context.history(after: tokens[0]) }
        try context.deleteHistory(History())
        #expect(try context.history().isEmpty)
        #expect(throws: SwiftDataError.historyTokenExpired) { try context.history(after: second) }
        try (inMemory ? context : store.open(Toy.self)).saved(Toy("d"))
        #expect(try context.history(after: tokens[2]).map(\.id) == [4])
    }

    @Test func aTokenExpiresWhenAnEarlierBackupIsRestored() throws {
        let store = try TemporaryStore()
        try store.open(Toy.self).saved(Toy("a"))
        let backup = try Data(contentsOf: store.url)
        try store.open(Toy.self).saved(Toy("b"))
        let tokens = try store.open(Toy.self).history().map(\.token)
        try #require(try store.folder.listing == ["test.store"])
        try backup.write(to: store.url)
        let context = try store.open(Toy.self)
        for name in ["c", "d", "e"] {
            #expect(throws: SwiftDataError.historyTokenExpired) { try context.history(after: tokens[1]) }
            try context.saved(Toy(name))
        }
        #expect(try context.history(after: tokens[0]).map(\.id) == [2, 3, 4])
    }

    @Test(arguments: [true, false]) func aFailedCommitLeavesTheHistoryAsItWas(inMemory: Bool) throws {
        let store = try TemporaryStore()
        let context = try inMemory ? ModelContext.inMemory(Toy.self) : store.open(Toy.self)
        try context.saved(Toy("a"))
        // A deferred foreign key is checked at the commit, which comes after the history's entry.
        let connection = try context.connection
        for sql in [
            "PRAGMA foreign_keys = ON",
            "CREATE TABLE trap (id INTEGER PRIMARY KEY, other REFERENCES trap DEFERRABLE INITIALLY DEFERRED)",
            "CREATE TRIGGER spring AFTER INSERT ON Toy BEGIN INSERT INTO trap VALUES (1, 2); END",
        ] { try connection.run(sql) }
        #expect(throws: SwiftDataError.self) { try context.saved(Toy("b")) }
        #expect(throws: CancellationError.self) {
            try context.store.feed.write(to: [context.store]) {
                try $0[0].deleteHistory(nil)
                throw CancellationError()
            }
        }
        #expect(try context.history().map(\.id) == [1])
        try connection.run("DROP TRIGGER spring")
        try context.save()
        #expect(try context.history().map(\.id) == [1, 2])
    }

    @Test(arguments: [true, false]) func historyIsBoundedInCountAndInBytes(inMemory: Bool) throws {
        let store = try TemporaryStore()
        let context = try inMemory ? ModelContext.inMemory(Toy.self) : store.open(Toy.self)
        context.store.history.limits.count = 20
        for number in 0..<100 { try context.saved(Toy("\(number)")) }
        #expect((20...23).contains(try context.history().count))
        context.store.history.limits.bytes = 1000
        context.author = String(repeating: "x", count: 400)
        for number in 0..<5 { try context.saved(Toy("\(number)")) }
        #expect(try context.history().map(\.id) == [104, 105])
    }

    @Test func aStoreThatHasNoHistoryGetsOne() throws {
        let store = try TemporaryStore()
        try store.open(Toy.self).saved(Toy("a"))
        try Connection(path: store.url.path).run(#"DROP TABLE "$history""#)
        let reader = ModelContext(
            try ModelContainer(for: Toy.self, configurations: .init(url: store.url, allowsSave: false)))
        #expect(try reader.history().isEmpty)
        try store.open(Toy.self).saved(Toy("b"))
        #expect(try reader.history().map(\.summary) == ["+Toy"])
        #expect(message { try reader.deleteHistory(History()) }.contains("read-only"))
    }

    @Test func damagedHistoryThrowsOrReadsAndNeverTraps() throws {
        let store = try TemporaryStore()
        let context = try store.open(Person.self)
        try context.connection.run("PRAGMA synchronous = OFF")
        try context.saved(Person("Ada", pets: [Pet("Rex")])).clubs = [Club("Chess")]
        try context.save()
        let whole = try #require(context.connection.value(#"SELECT entry FROM "$history" WHERE id = 2"#).blob)
        var random = SplitMix64(seed: 1)
        var failures = 0
        for _ in 0..<300 {
            var bytes = whole
            bytes[.random(in: bytes.indices, using: &random)] = .random(in: 0...255, using: &random)
            try context.connection.run(#"UPDATE "$history" SET entry = ?1"#, [.blob(bytes)])
            if message(of: { try context.history() }).contains("history is damaged") { failures += 1 }
        }
        #expect(failures > 0)
        try context.deleteHistory(History())
        #expect(try context.history().isEmpty)
    }

    @Test func theStoresOfOneContainerAreMergedInTime() throws {
        let context = ModelContext(
            try ModelContainer(
                for: Toy.self, Ledger.self,
                configurations: ModelConfiguration(
                    "toys", schema: Schema([Toy.self]), isStoredInMemoryOnly: true),
                ModelConfiguration("books", schema: Schema([Ledger.self]), isStoredInMemoryOnly: true)))
        try context.saved(Ledger("a"))
        try context.saved(Toy("b"))
        try context.saved(Ledger("c"))
        let later = try context.history(after: context.history()[0].token)
        #expect(
            later.map { context.container.configurationName(forStoreIdentifier: $0.storeIdentifier) } == [
                "toys", "books",
            ])
    }

    @Test func processesThatWriteAtOnceShareOneHistory() throws {
        let store = try TemporaryStore()
        for worker in try (0..<3).map({ try Worker("post", store.url.path, "\($0)", "10") }) {
            _ = try worker.finish()
        }
        let history = try store.open(Ledger.self).history()
        #expect(history.map(\.id) == Array(1...30))
        #expect(Set(history.map(\.processIdentifier)).count == 3)
        #expect(Set(history.map(\.bundleIdentifier)) == ["StoreWorker"])
    }
}
