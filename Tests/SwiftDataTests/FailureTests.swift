import Foundation
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing

@Suite struct FailureTests {
    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    func expectRefusal(_ cause: String, sourceLocation: SourceLocation = #_sourceLocation) throws {
        let before = try Data(contentsOf: store.url)
        #expect(message { try store.open(Toy.self) }.contains(cause), sourceLocation: sourceLocation)
        #expect(try Data(contentsOf: store.url) == before, sourceLocation: sourceLocation)
        #expect(
            try FileManager.default.contentsOfDirectory(atPath: store.folder.path) == ["test.store"],
            sourceLocation: sourceLocation)
    }

    @Test func aNewerFormatIsRefusedUntouched() throws {
        try store.open(Toy.self).connection.run("PRAGMA user_version = 2")
        try expectRefusal("its format, 2, is newer than 1")
    }

    @Test func anotherProgramsDatabaseIsRefusedUntouched() throws {
        try Connection(path: store.url.path).run("CREATE TABLE Toy (name)")
        try expectRefusal("another program's database")
    }

    @Test(arguments: [1, 5, 4_096]) func aFileThatIsNoDatabaseIsRefusedUntouched(size: Int) throws {
        try Data(repeating: 65, count: size).write(to: store.url)
        try expectRefusal(" database")
    }

    @Test(arguments: [7, 512, 8_192]) func aTruncatedFileIsRefusedUntouched(lost: Int) throws {
        try store.open(Toy.self).saved(Toy(String(repeating: "x", count: 30_000)))
        try Data(contentsOf: store.url).dropLast(lost).write(to: store.url)
        try expectRefusal("truncated")
    }

    @Test func aFullDiskKeepsTheFileAndThePendingChanges() throws {
        let context = try store.open(Person.self)
        let kept = try context.saved(Person("Ada", pets: [Pet("Rex")]))
        let big = Person(String(repeating: "x", count: 100_000))
        let temporary = big.persistentModelID
        kept.boss = big
        context.delete(kept.pets[0])
        try context.connection.run("PRAGMA max_page_count = 1")
        #expect(message { try context.save() }.contains("disk is full"))
        #expect(big.persistentModelID == temporary)
        #expect(kept.hasChanges)
        #expect(kept.pets[0].isDeleted)
        #expect(try store.open(Person.self).only(Person.self).pets.count == 1)
        try context.connection.run("PRAGMA max_page_count = 100000")
        try context.save()
        #expect(
            try store.open(Person.self).all(Person.self).map { $0.reports.count + $0.pets.count } == [0, 1])
    }

    @Test func aReadOnlyStoreRefusesToSave() throws {
        try store.open(Toy.self).saved(Toy("Top"))
        let context = ModelContext(
            try ModelContainer(
                for: Toy.self, configurations: ModelConfiguration(url: store.url, allowsSave: false)))
        #expect(try context.fetchIdentifiers(FetchDescriptor<Toy>()).count == 1)
        #expect(message { try context.saved(Toy("Kite")) }.contains("allowsSave: false"))
    }

    @Model final class Order {
        var `where`: String = ""
        var group: Order?
        init() {}
    }

    @Test func quotesAndKeywordsStayText() throws {
        let text = #"'"; DROP TABLE "Order"; --"#
        let url = store.folder.appending(path: "it's \"a\" b?mode=ro#%41/\(text).store")
        let context = ModelContext(
            try ModelContainer(for: Order.self, configurations: ModelConfiguration(url: url)))
        try context.saved(Order()).where = text
        try context.save()
        #expect(try context.fetch(#Predicate<Order> { $0.where == text && $0.group == nil }).count == 1)
        #expect(FileManager.default.fileExists(atPath: url.path))
    }
}
