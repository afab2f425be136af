import Foundation
import OrderedRelationship
import SwiftData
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

    @Test(arguments: Form.allCases) func readingTakesTheSameStatementsAtAnyLength(form: Form) throws {
        let counts = try [10, 500].map { count in
            let context = try makeBoard(form, count: count).0.sibling()
            return try context.statements {
                let names = try context.only(Board.self)[form].map(\.name)
                #expect(names == (0..<count).map(String.init))
            }.count
        }
        #expect(counts[0] == counts[1])
    }
}
