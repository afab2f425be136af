import Foundation
import SwiftData
import TestSupport
import Testing

/// Predicates that are very long, very deep, or have no value. Each meets saved and unsaved models.
@Suite struct PredicateLimitTests {
    typealias Condition = any StandardPredicateExpression<Bool>
    typealias Variable = PredicateExpressions.Variable<Cell>

    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(Cell.self)
        for key in [0, 5, 2_000] { try context.saved(Cell(key)) }
        for key in [0, 6, 2_001] { context.insert(Cell(key)) }
    }

    func keys(_ predicate: Predicate<Cell>) throws -> [Int] {
        try context.fetch(predicate).map(\.key).sorted()
    }

    func key(of cell: Variable, is key: Int) -> Condition {
        PredicateExpressions.Equal(
            lhs: PredicateExpressions.KeyPath(root: cell, keyPath: \.key),
            rhs: PredicateExpressions.Value(key))
    }

    func or(_ lhs: Condition, _ rhs: Condition) -> Condition {
        func join(
            _ lhs: some StandardPredicateExpression<Bool>, _ rhs: some StandardPredicateExpression<Bool>
        ) -> Condition {
            PredicateExpressions.Disjunction(lhs: lhs, rhs: rhs)
        }
        return join(lhs, rhs)
    }

    func and(_ lhs: Condition, _ rhs: Condition) -> Condition {
        func join(
            _ lhs: some StandardPredicateExpression<Bool>, _ rhs: some StandardPredicateExpression<Bool>
        ) -> Condition {
            PredicateExpressions.Conjunction(lhs: lhs, rhs: rhs)
        }
        return join(lhs, rhs)
    }

    func not(_ test: Condition) -> Condition {
        func negate(_ test: some StandardPredicateExpression<Bool>) -> Condition {
            PredicateExpressions.Negation(test)
        }
        return negate(test)
    }

    @Test(arguments: [90, 1_001], [true, false]) func aLongChainOfOrsWorks(count: Int, leansLeft: Bool) throws
    {
        let predicate = Predicate<Cell> { cell in
            (2...count).reduce(key(of: cell, is: 1)) { chain, number in
                let next = key(of: cell, is: number)
                return leansLeft ? or(chain, next) : or(next, chain)
            }
        }
        #expect(try keys(predicate) == [5, 6])
    }

    @Test func aLongChainOfAndsWorks() throws {
        let predicate = Predicate<Cell> { cell in
            (1...1_001).reduce(not(key(of: cell, is: 0))) { and($0, not(key(of: cell, is: $1))) }
        }
        #expect(try keys(predicate) == [2_000, 2_001])
    }

    /// `||` and `&&` in turn, each the right side of the last, which is the hardest shape for SQLite's parser.
    func nested(depth: Int) -> Predicate<Cell> {
        Predicate { cell in
            (0..<depth).reduce(key(of: cell, is: 5)) { inner, level in
                level % 2 == 0 ? or(key(of: cell, is: 6), inner) : and(not(key(of: cell, is: 0)), inner)
            }
        }
    }

    @Test func aPredicateCanNestTwentyDeep() throws {
        #expect(try keys(nested(depth: 20)) == [5, 6])
    }

    @Test(arguments: [30, 60, 95]) func nestingThatSQLiteMayRefuseWorksOrIsUnsupported(depth: Int) {
        do {
            let found = try keys(nested(depth: depth))
            #expect(found == [5, 6])
        } catch {
            #expect(error as? SwiftDataError == .unsupportedPredicate)
        }
    }

    @Test(arguments: [101, 1_001]) func nestingPastTheLimitIsUnsupported(depth: Int) {
        let predicate = nested(depth: depth)
        #expect(throws: SwiftDataError.unsupportedPredicate) { try keys(predicate) }
        #expect(message { try keys(predicate) }.contains("more than 100 deep"))
    }

    @Test func arithmeticThatWouldTrapIsNoMatchSavedOrNot() throws {
        #expect(try keys(#Predicate { 20 / $0.key > 1 }) == [5, 6])
        #expect(try keys(#Predicate { !(20 / $0.key > 1) }) == [2_000, 2_001])
        #expect(try keys(#Predicate { 30 % $0.key == 0 }) == [5, 6])
        #expect(try keys(#Predicate { 20 / $0.key > 1 || $0.key == 0 }) == [0, 0, 5, 6])
        let most = Int.max
        #expect(try keys(#Predicate { $0.key + most > 0 }) == [0, 0])
        #expect(try keys(#Predicate { $0.key * most >= 0 }) == [0, 0])
    }
}
