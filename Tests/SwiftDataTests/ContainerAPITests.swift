import Foundation
import SwiftData
import TestSupport
import Testing
import WorkerSupport

@Model private final class Nest {
    var eggs: [Toy]?
    init() {}
}

@Suite struct ContainerAPITests {
    @Test func anOptionalToManyIsEmptyOnceInserted() throws {
        let context = try ModelContext.inMemory(Nest.self)
        let nest = Nest()
        #expect(nest.eggs == nil)
        context.insert(nest)
        nest.eggs?.append(Toy("Egg"))
        try context.save()
        #expect(try context.sibling().only(Nest.self).eggs?.map(\.name) == ["Egg"])
    }

    @Test(arguments: [true, false]) func erasingLeavesAnEmptyStoreThatWorks(throwing: Bool) throws {
        let store = try TemporaryStore()
        let context = try store.open(Ledger.self, Person.self)
        let ledger = try context.saved(Ledger("a"))
        ledger.post()
        try context.saved(Person("Ada")).clubs = [Club("Chess")]
        try context.save()
        let other = try store.open(Ledger.self, Person.self)
        let seen = try other.only(Ledger.self)
        if throwing { try context.container.erase() } else { context.container.deleteAllData() }
        #expect(ledger.isDeleted)
        #expect(try other.all(Posting.self).isEmpty)
        #expect(seen.isDeleted)
        #expect(try context.history().isEmpty)
        #expect(try context.connection.value(#"SELECT count(*) FROM "Club.members""#).integer == 0)
        #expect(try FileManager.default.contentsOfDirectory(atPath: store.url.path + "-external").isEmpty)
        #expect(try context.saved(Ledger("b")).persistentModelID != ledger.persistentModelID)
    }

    @Test func anIdentifierCanBeMadeFromItsParts() throws {
        let context = try ModelContext.inMemory(Toy.self)
        let toy = Toy("Top")
        #expect(toy.persistentModelID.isTemporary)
        let store = try #require(context.saved(toy).persistentModelID.storeIdentifier)
        #expect(!toy.persistentModelID.isTemporary)
        #expect(try .identifier(for: store, entityName: "Toy", primaryKey: 1) == toy.persistentModelID)
        let made = try ["a", "b", "a"].map {
            try PersistentIdentifier.identifier(for: store, entityName: "Toy", primaryKey: $0)
        }
        #expect(made.map { $0 == made[0] } == [true, false, true])
        #expect(context.model(for: made[0]).isDeleted)
    }

    @Test func theEditingStateHasTheAuthor() throws {
        let context = try ModelContext.inMemory(Toy.self)
        context.editingState.author = "widget"
        try context.saved(Toy("Top"))
        #expect(try context.history().map(\.author) == ["widget"])
        #expect(context.editingState.id != context.sibling().editingState.id)
    }

    @Test func didSaveHasTheToken() throws {
        let context = try ModelContext.inMemory(Toy.self)
        let tokens = Log<DefaultHistoryToken>()
        let observer = NotificationCenter.default.addObserver(
            forName: ModelContext.didSave, object: context, queue: nil
        ) {
            let byStore =
                $0.userInfo?[ModelContext.NotificationKey.historyTokens.rawValue]
                as? [String: any HistoryToken]
            for case let token as DefaultHistoryToken in (byStore ?? [:]).values { tokens.append(token) }
        }
        defer { NotificationCenter.default.removeObserver(observer) }
        try context.saved(Toy("Top"))
        #expect(try tokens.values == context.history().map(\.token))
    }
}
