import Foundation
import OrderedRelationship
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing

/// What a list costs, as SQLite counts it.
@Suite struct ListCostTests {
    func makeBoard(_ form: Form, count: Int) throws -> (ModelContext, Board) {
        let context = try ModelContext.inMemory(Board.self)
        let board = try context.saved(Board())
        board[form] = (0..<count).map { Card("\($0)") }
        try context.save()
        return (context, board)
    }

    @Test(arguments: Form.allCases) func assigningWithOneElementMovedWritesOneRow(form: Form) throws {
        let (context, board) = try makeBoard(form, count: 1_000)
        var cards = board[form]
        cards.insert(cards.remove(at: 700), at: 3)
        board[form] = cards
        #expect(try context.saveCountingRows() == 1)
    }

    @Test(arguments: [(Form.cascading, 2), (.direct, 1)]) func addingAtAnEndWritesOnlyTheNewRows(
        form: Form, rows: Int
    ) throws {
        let (context, board) = try makeBoard(form, count: 0)
        for number in 0..<200 {
            board[form].insert(Card("new"), at: number % 2 == 0 ? 0 : number)
            try #require(try context.saveCountingRows() == rows)
        }
    }

    @Test(arguments: Form.allCases) func aColdReadTakesAFewStatements(form: Form) throws {
        let context = try makeBoard(form, count: 1_000).0.sibling()
        let board = try context.only(Board.self)
        let queries = context.queries { #expect(board[form].map(\.name) == (0..<1_000).map(String.init)) }
        // On Apple's path one more asks whether the owner still has a row.
        #expect(queries.count <= (Runtime.isApplesKind ? 4 : 3))
    }

    @Test(.disabled(if: Runtime.isApplesKind, "Only a fetch shows another process's save"))
    func aReadAfterAnotherProcesssSaveTakesAFewStatements() throws {
        let store = try TemporaryStore()
        let context = try store.open(Board.self)
        let board = try context.saved(Board("P"))
        board.cards = (0..<2_000).map { Card("\($0)") }
        try context.save()
        let other = try Connection(path: store.url.path)
        try other.run("UPDATE Board SET name = 'Q'")
        #expect(try context.only(Board.self).name == "Q")
        let queries = context.queries { #expect(board.cards.count == 2_000) }
        #expect(queries.count < 20)
    }

    @Test(
        .disabled(if: Runtime.isApplesKind, "Apple's store has no snapshots"),
        arguments: [Form.cascading, .direct])
    func oneReadIsFromOneMoment(form: Form) throws {
        let store = try TemporaryStore()
        let writer = try store.open(Board.self)
        let owner = try writer.saved(Board())
        owner[form] = (0..<30).map { Card("\($0)") }
        try writer.save()
        let reader = writer.sibling()
        let board = try reader.only(Board.self)
        // Before each of the read's queries, another thread replaces a row.
        nonisolated(unsafe) let list = owner.list(form)
        nonisolated(unsafe) let context = writer
        let thread = Thread.current.hash
        reader.store.trace { statement in
            guard statement.hasPrefix("SELECT"), Thread.current.hash == thread else { return }
            let done = DispatchSemaphore(value: 0)
            Thread.detachNewThread {
                list.delete(atOffsets: [7])
                list.append(Card("new"))
                #expect(throws: Never.self) { try context.save() }
                done.signal()
            }
            done.wait()
        }
        let count = board[form].count
        reader.store.trace(nil)
        #expect(count == 30)
        #expect(owner[form].last?.name == "new")
    }

    @Test(arguments: Form.allCases) func anItemOfAnotherContextJoinsDespiteADeferredError(form: Form) throws {
        let (context, board) = try makeBoard(form, count: 0)
        let other = context.sibling()
        context.insert(try other.saved(Board()))
        board.list(form).append(try other.saved(Card("A")))
        #expect(board[form].names == "A")
        #expect(throws: SwiftDataError.self) { try context.save() }
        try context.save()
    }

    @Test(arguments: [Form.cascading, .direct]) func listsThatWereRolledBackAreFreed(form: Form) throws {
        struct Weak { weak var card: Card? }
        let context = try ModelContext.inMemory(Board.self)
        let firsts = (0..<200).map { _ in
            let board = Board()
            context.insert(board)
            board[form] = (0..<50).map { Card("\($0)") }
            defer { context.rollback() }
            return Weak(card: board[form].first)
        }
        #expect(firsts.count { $0.card != nil } < 60)
        withExtendedLifetime(context) {}
    }

    @Test func threadsCanMakeAndReleaseContextsAtOnce() throws {
        let container = try makeBoard(.direct, count: 20).0.container
        let threads = (0..<4).map { _ in
            Background {
                try (0..<150).allSatisfy { _ in
                    let context = ModelContext(container)
                    return try withExtendedLifetime(context) {
                        try context.only(Board.self).children.count == 20
                    }
                }
            }
        }
        for thread in threads { #expect(try thread.join()) }
    }

    @Test func aReleasedContextFreesItsKeptOrders() throws {
        weak var card: Card?
        do {
            let (context, board) = try makeBoard(.cascading, count: 40)
            card = board.cards.first
            withExtendedLifetime(context) {}
        }
        #expect(card == nil)
    }
}
