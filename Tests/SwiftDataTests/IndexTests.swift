import Foundation
import OrderingCore
import SwiftDataShims
import TestSupport
import Testing

@testable import RowStore
@testable import SwiftData

@Suite struct IndexTests {
    @Model final class Shelf {
        @Relationship(inverse: \Book.owner) var books: [Book] = []
        init() {}
    }

    @Model final class Book {
        #Index<Book>([\.title], [\.year], [\.owner, \.position])
        var title: String
        var position: String
        var year: Int = 0
        var owner: Shelf?

        init(_ title: String, position: String = "", owner: Shelf? = nil) {
            self.title = title
            self.position = position
            self.owner = owner
        }
    }

    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(Book.self)
    }

    func firstFifty(_ predicate: Predicate<Book>? = nil, by sort: SortDescriptor<Book>...) -> FetchDescriptor<
        Book
    > {
        var descriptor = FetchDescriptor(predicate: predicate, sortBy: sort)
        descriptor.fetchLimit = 50
        return descriptor
    }

    @Test(arguments: ["Emma", "Émile"]) func declaredIndexesAreUsed(title: String) throws {
        try context.saved(Book(title))
        let searches: [(Predicate<Book>, String)] = [
            (#Predicate { $0.year == 1 }, "(year=?)"),
            (#Predicate { $0.year > 1 && $0.year < 9 }, "(year>? AND year<?)"),
            (#Predicate { $0.title == "Emma" }, "(title=?)"),
            (#Predicate { $0.title.starts(with: "Em") }, "(title>? AND title<?)"),
            (#Predicate { $0.title >= "E" && $0.title < "F" }, "(title>? AND title<?)"),
            (#Predicate { ("E"..<"F").contains($0.title) }, "(title>? AND title<?)"),
            (#Predicate { "E" < $0.title }, "(title>?)"),
        ]
        for (predicate, search) in searches {
            let plan = try context.plan(of: FetchDescriptor(predicate: predicate))
            #expect(plan.contains(search))
        }
        for order in [SortOrder.forward, .reverse] {
            var sorts = [
                (SortDescriptor(\Book.year, order: order), "INDEX $index.Book"),
                (SortDescriptor(\.title, comparator: .lexical, order: order), "INDEX $index.Book"),
            ]
            if Collation.sortsPlainLettersByByte {
                sorts.append((SortDescriptor(\.title, order: order), ".key"))
            }
            for (sort, index) in sorts {
                let plan = try context.plan(of: firstFifty(by: sort))
                #expect(plan.contains(index))
                #expect(!plan.split(separator: "\n").contains("SCAN t0"))
                if title == "Emma" { #expect(!plan.contains("B-TREE FOR ORDER BY")) }
            }
        }
    }

    @Test func lookingForIrregularTextReadsOnlyItsIndex() throws {
        let descriptor = firstFifty(by: SortDescriptor(\.title, comparator: .lexical))
        let sql = try #require(try context.queries { _ = try context.fetch(descriptor) }.first)
        let plan = try context.connection.rows("EXPLAIN QUERY PLAN " + sql) { $0[3].text ?? "" }
        #expect(plan.joined().hasSuffix(".lexical"))
    }

    @Test(arguments: [SortOrder.forward, .reverse], [false, true])
    func aKeysetFetchUsesItsIndexAndLoadsOnePage(order: SortOrder, hasChanges: Bool) throws {
        func key(_ number: Int) -> String { "k\(10_000 + number)" }
        for shelf in [try context.saved(Shelf()), try context.saved(Shelf())] {
            shelf.books = (0..<600).map { Book("saved", position: key(2 * $0)) }
        }
        try context.save()
        let reader = context.sibling()
        let shelves = try reader.all(Shelf.self)
        var expected = (0..<600).map { key(2 * $0) }
        if hasChanges {
            func book(_ number: Int) throws -> Book {
                let position = key(number)
                return try reader.fetch(#Predicate<Book> { $0.position == position })[0]
            }
            for number in [1, 597, 603, 1_199] { _ = Book("new", position: key(number), owner: shelves[0]) }
            _ = Book("on the other shelf", position: key(601), owner: shelves[1])
            try book(0).position = key(605)
            try book(598).position = key(3)
            try book(602).owner = shelves[1]
            try book(604).title = "renamed"
            reader.delete(try book(606))
            expected.removeAll(where: [0, 598, 602, 606].map(key).contains)
            expected = (expected + [1, 597, 603, 1_199, 605, 3].map(key)).sorted()
        }
        let id = shelves[0].id
        let anchor = key(600)
        let descriptor = firstFifty(
            order == .forward
                ? #Predicate { $0.owner?.persistentModelID == id && $0.position > anchor }
                : #Predicate { $0.owner?.persistentModelID == id && $0.position < anchor },
            by: SortDescriptor(\.position, comparator: .lexical, order: order))
        expected =
            order == .forward ? expected.filter { $0 > anchor } : expected.filter { $0 < anchor }.reversed()
        #expect(try reader.fetch(descriptor).map(\.position) == Array(expected.prefix(50)))
        #expect((50...60).contains(reader.workspace.identityMap.count))
        #expect(try reader.queries { _ = try reader.fetch(descriptor) }.count == 2)
        let plan = try reader.plan(of: descriptor)
        #expect(plan.contains(order == .forward ? "(owner=? AND position>?)" : "(owner=? AND position<?)"))
        #expect(!plan.contains("B-TREE FOR ORDER BY"))
    }

    @Test(arguments: UInt64(0)..<24) func indexedTextComesInTheOrderOfItsComparator(seed: UInt64) throws {
        var random = SplitMix64(seed: seed)
        let stems = ["a", "A", "b", "B", "k", "K", "z", "Z", " ", "-", ".", "/"]
        let numbers = ["", "", "", "0", "00", "1", "01", "2", "9", "10", "007", "9999999999999999"]
        let oddities = [
            "é", "e\u{301}", "É", "\u{212A}", "_", "'", "1", "１", "ß", "😀", "\u{FFFD}", "\t", "\0",
        ]
        func text() -> String {
            let pieces = (0..<random.next() % 4).map { _ in
                (seed % 2 == 1 && random.next() % 6 == 0 ? oddities : stems).randomElement(using: &random)
                    ?? ""
            }
            return pieces.joined() + (numbers.randomElement(using: &random) ?? "")
        }
        let books = (0..<80).map { _ in Book(text()) }
        for book in books { context.insert(book) }
        try context.save()
        for _ in 0..<30 {
            let isLexical = Bool.random(using: &random)
            let isReversed = Bool.random(using: &random)
            let low = text()
            let high = text()
            let predicates: [Predicate<Book>?] = [
                nil, #Predicate { $0.title > low }, #Predicate { $0.title >= low && $0.title <= high },
            ]
            let order: SortOrder = isReversed ? .reverse : .forward
            var descriptor = FetchDescriptor(
                predicate: predicates[Int(random.next() % 3)],
                sortBy: [
                    isLexical
                        ? SortDescriptor(\.title, comparator: .lexical, order: order)
                        : SortDescriptor(\.title, order: order)
                ])
            descriptor.fetchOffset = Int(random.next() % 4)
            descriptor.fetchLimit = Bool.random(using: &random) ? nil : .random(in: 1...20, using: &random)
            let isSorted = random.next() % 4 != 0
            if !isSorted { descriptor.sortBy = [] }
            let finder: String.CompareOptions = [
                .numeric, .caseInsensitive, .widthInsensitive, .forcedOrdering,
            ]
            let expected = try books.filter { try descriptor.predicate?.evaluate($0) ?? true }.sorted {
                guard isSorted else { return false }
                let (first, second) = isReversed ? ($1.title, $0.title) : ($0.title, $1.title)
                return isLexical
                    ? first < second
                    : first.compare(second, options: finder, range: nil, locale: .current)
                        == .orderedAscending
            }
            .dropFirst(descriptor.fetchOffset ?? 0).prefix(descriptor.fetchLimit ?? .max)
            try #require(try context.fetch(descriptor).map(\.title) == expected.map(\.title))
            try #require(try context.fetchCount(descriptor) == expected.count)
        }
    }

    @Test func aFileWithoutTextIndexesIsReadAsItIsAndGetsThemOnceItIsWritable() throws {
        let store = try TemporaryStore()
        let first = try store.open(Book.self)
        for title in ["b", "É", "A"] { try first.saved(Book(title)) }
        func textIndexes() throws -> [String] {
            try first.connection.rows("SELECT name FROM sqlite_master WHERE name LIKE '$text.%' ORDER BY 1") {
                $0[0].text ?? ""
            }
        }
        let names = try textIndexes()
        #expect(names.count == 6)
        for name in names { try first.connection.run("DROP INDEX \"\(name)\"") }
        for allowsSave in [false, true] {
            let configuration = ModelConfiguration(url: store.url, allowsSave: allowsSave)
            let context = ModelContext(try ModelContainer(for: Book.self, configurations: configuration))
            #expect(
                try context.fetch(firstFifty(by: SortDescriptor(\.title))).map(\.title) == ["A", "b", "É"])
            #expect(try textIndexes() == (allowsSave ? names : []))
        }
    }

    @Test func plainSQLiteCanCheckAndWriteAFileThatHasTextIndexes() throws {
        let store = try TemporaryStore()
        let context = try store.open(Book.self)
        for title in ["Track 10", "Émile", "gone"] { try context.saved(Book(title)) }
        var handle: OpaquePointer?
        try #require(sqlite3_open(store.url.path, &handle) == SQLITE_OK)
        defer { sqlite3_close(handle) }
        let script = """
            PRAGMA trusted_schema = OFF;
            INSERT INTO Book (title, position, year) VALUES ('track 9', '', 0), ('Zoë', '', 0);
            UPDATE Book SET title = 'Écrits' WHERE title = 'Émile';
            DELETE FROM Book WHERE title = 'gone';
            REINDEX;
            VACUUM;
            CREATE TEMP TABLE verdict (text CHECK (text = 'ok'));
            INSERT INTO verdict SELECT * FROM pragma_integrity_check;
            """
        #expect(
            sqlite3_exec(handle, script, nil, nil, nil) == SQLITE_OK,
            "\(String(cString: sqlite3_errmsg(handle)))")
        #expect(
            try context.fetch(firstFifty(by: SortDescriptor(\.title))).map(\.title)
                == ["Écrits", "track 9", "Track 10", "Zoë"])
    }
}
