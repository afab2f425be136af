import Foundation
import SwiftData

/// A predicate, put together from key paths that were written for concrete types.
///
/// Apple's store is reported to trap, in release builds, on a key path that generic code made. So this module
/// writes no `#Predicate`. The macro cannot either, since its user's file need not import Foundation. What this
/// builds is the value that `#Predicate` would give for the same key paths.
struct Condition<Model: PersistentModel> {
    private typealias Build = PredicateExpressions
    private typealias Test = any StandardPredicateExpression<Bool>

    private let test: (PredicateExpressions.Variable<Model>) -> Test

    var predicate: Predicate<Model> { Predicate<Model>(test) }

    var negated: Condition {
        func negation(_ operand: some StandardPredicateExpression<Bool>) -> Test {
            Build.build_Negation(operand)
        }
        return Condition { negation(test($0)) }
    }

    static func isNil<Target: PersistentModel>(_ toOne: KeyPath<Model, Target?>) -> Condition {
        Condition { Build.build_Equal(lhs: member(toOne, of: $0), rhs: Build.build_NilLiteral()) }
    }

    static func has(_ identifier: PersistentIdentifier, by keyPath: KeyPath<Model, PersistentIdentifier>)
        -> Condition
    {
        Condition { Build.build_Equal(lhs: member(keyPath, of: $0), rhs: Build.build_Arg(identifier)) }
    }

    static func isAmong<Value: Equatable & Codable & Sendable>(
        _ values: [Value], by keyPath: KeyPath<Model, Value>
    )
        -> Condition
    {
        Condition { Build.build_contains(Build.build_Arg(values), member(keyPath, of: $0)) }
    }

    static func points<Target: PersistentModel>(
        _ toOne: KeyPath<Model, Target?>, to target: Target, by keyPath: KeyPath<Target, PersistentIdentifier>
    ) -> Condition {
        let identifier: PersistentIdentifier? = target.persistentModelID
        return Condition {
            Build.build_Equal(
                lhs: Build.build_flatMap(member(toOne, of: $0)) { member(keyPath, of: $0) },
                rhs: Build.build_Arg(identifier))
        }
    }

    static func compares<Value: Comparable & Codable & Sendable>(
        _ keyPath: KeyPath<Model, Value>, _ relation: PredicateExpressions.ComparisonOperator, _ value: Value
    ) -> Condition {
        Condition {
            Build.build_Comparison(lhs: member(keyPath, of: $0), rhs: Build.build_Arg(value), op: relation)
        }
    }

    /// The same for an optional attribute, which counts as the value where it is `nil`.
    static func compares<Value: Comparable & Codable & Sendable>(
        optional keyPath: KeyPath<Model, Value?>, _ relation: PredicateExpressions.ComparisonOperator,
        _ value: Value
    ) -> Condition {
        Condition {
            Build.build_Comparison(
                lhs: Build.build_NilCoalesce(lhs: member(keyPath, of: $0), rhs: Build.build_Arg(value)),
                rhs: Build.build_Arg(value), op: relation)
        }
    }

    static func isEmpty(_ keyPath: KeyPath<Model, String>) -> Condition {
        Condition { Build.build_Equal(lhs: member(keyPath, of: $0), rhs: Build.build_Arg("")) }
    }

    /// The predicate that all of some conditions make, or `nil` if there are none.
    static func all(_ conditions: Condition?...) -> Predicate<Model>? {
        func both(
            _ lhs: some StandardPredicateExpression<Bool>, _ rhs: some StandardPredicateExpression<Bool>
        ) -> Test {
            Build.build_Conjunction(lhs: lhs, rhs: rhs)
        }
        let given: [Condition] = conditions.compactMap { $0 }
        return given.first.map { first in
            let whole: Condition = given.dropFirst().reduce(first) { lhs, rhs in
                Condition { model in
                    let left: Test = lhs.test(model)
                    let right: Test = rhs.test(model)
                    return both(left, right)
                }
            }
            return whole.predicate
        }
    }

    private static func member<Root, Value>(
        _ keyPath: KeyPath<Root, Value>, of root: PredicateExpressions.Variable<Root>
    )
        -> PredicateExpressions.KeyPath<PredicateExpressions.Variable<Root>, Value>
    {
        Build.build_KeyPath(root: Build.build_Arg(root), keyPath: keyPath.sendable)
    }
}
