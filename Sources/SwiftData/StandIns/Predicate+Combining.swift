import Foundation

extension Predicate {
    /// Creates a predicate that holds if all of some others do. Stands in for Apple's on Linux.
    ///
    /// ```swift
    /// let both = Predicate(all: [isRecent, isFavorite])
    /// ```
    public init(all subpredicates: some BidirectionalCollection<Self>) {
        self.init(joining: Array(subpredicates), needsAll: true)
    }

    /// Creates a predicate that holds if any of some others does. Stands in for Apple's on Linux.
    public init(any subpredicates: some BidirectionalCollection<Self>) {
        self.init(joining: Array(subpredicates), needsAll: false)
    }

    private init(joining predicates: [Self], needsAll: Bool) {
        self.init { (input: repeat PredicateExpressions.Variable<each Input>) in
            var combination = Combination(needsAll: needsAll)
            for predicate in predicates {
                combination.tests.append(predicate.expression)
                repeat combination.aliases.append(Combination.Alias(each predicate.variable, for: each input))
            }
            return combination
        }
    }
}

/// The tests of some predicates, joined by `&&` or by `||`.
struct Combination: StandardPredicateExpression {
    /// Makes the variable of a joined predicate stand for an input of the whole.
    struct Alias<Value>: VariableAlias {
        let variable: PredicateExpressions.Variable<Value>
        let input: PredicateExpressions.Variable<Value>

        init(
            _ variable: PredicateExpressions.Variable<Value>, for input: PredicateExpressions.Variable<Value>
        ) {
            self.variable = variable
            self.input = input
        }
    }

    let needsAll: Bool
    var tests: [any StandardPredicateExpression<Bool>] = []
    var aliases: [any VariableAlias] = []

    init(needsAll: Bool) {
        self.needsAll = needsAll
    }

    init(from decoder: any Decoder) throws {
        throw DecodingError.dataCorrupted(
            .init(codingPath: decoder.codingPath, debugDescription: "Combined predicates cannot be decoded."))
    }

    func encode(to encoder: any Encoder) throws {
        throw EncodingError.invalidValue(
            self,
            .init(codingPath: encoder.codingPath, debugDescription: "Combined predicates cannot be encoded."))
    }

    func evaluate(_ bindings: PredicateBindings) throws -> Bool {
        var bindings: PredicateBindings = bindings
        for alias in aliases { try alias.bind(in: &bindings) }
        return try needsAll
            ? tests.allSatisfy { try $0.evaluate(bindings) } : tests.contains { try $0.evaluate(bindings) }
    }
}

/// A ``Combination/Alias`` of any type.
protocol VariableAlias: Sendable {
    associatedtype Value
    var variable: PredicateExpressions.Variable<Value> { get }
    var input: PredicateExpressions.Variable<Value> { get }
}

extension VariableAlias {
    func bind(in bindings: inout PredicateBindings) throws {
        bindings[variable] = .some(try input.evaluate(bindings))
    }
}
