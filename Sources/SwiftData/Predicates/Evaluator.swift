import Foundation

/// Evaluates a predicate on an unsaved model, with the answer that SQL gives for a saved one.
///
/// Foundation's own evaluation traps on an overflow or a division by zero, and recurses through a chain of `||`.
/// Here a part that has no value throws, which stands for SQL's NULL, and a chain is a loop.
struct Evaluator {
    /// Stands for NULL.
    struct NoValue: Error {}

    /// How deep a predicate can nest. A chain of `&&`, or of `||`, counts as one level.
    static let depthLimit: Int = 100
    static let tooDeep: SwiftDataError = .unsupportedPredicate.because(
        "The predicate is nested more than \(depthLimit) deep. Chains of && or of || count as one level.")

    private var bindings = PredicateBindings()
    private var depth: Int = 0

    static func test<Model>(_ model: Model, matches predicate: Predicate<Model>) -> Bool {
        let evaluator = Evaluator().setting(predicate.variable, to: model)
        func outcome(_ test: some PredicateExpression<Bool>) -> Bool {
            evaluator.value(ifAnyOf: test) ?? false
        }
        return outcome(predicate.expression)
    }

    func value<Expression: PredicateExpression>(of expression: Expression) throws -> Expression.Output {
        guard let evaluable = expression as? any Evaluable<Expression.Output> else {
            return try expression.evaluate(bindings)
        }
        guard depth < Self.depthLimit else { throw Self.tooDeep }
        var inner: Evaluator = self
        inner.depth += 1
        return try evaluable.value(inner)
    }

    /// `.none` if the expression has no value, and `.some(nil)` if its value is `nil`.
    func value<Expression: PredicateExpression>(ifAnyOf expression: Expression) -> Expression.Output? {
        do {
            return .some(try value(of: expression))
        } catch {
            return .none
        }
    }

    /// `nil` if the test has no value. It throws only if a variable is not bound.
    func outcome(of test: some PredicateExpression<Bool>) throws -> Bool? {
        try valueOrNull(of: test)
    }

    func valueOrNull<Expression: PredicateExpression>(of expression: Expression) throws -> Expression.Output?
    {
        do {
            return .some(try value(of: expression))
        } catch is NoValue {
            return .none
        }
    }

    func setting<Value>(_ variable: PredicateExpressions.Variable<Value>, to value: Value) -> Evaluator {
        var copy: Evaluator = self
        copy.bindings[variable] = value
        return copy
    }
}

/// A kind of expression that can hold arithmetic or a chain, so that Foundation cannot be left to evaluate it.
protocol Evaluable<Output>: PredicateExpression {
    func value(_ evaluator: Evaluator) throws -> Output
}
