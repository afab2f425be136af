import Foundation
import RowStore

extension PredicateExpressions.Negation: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        .value(try compiler.sql(wrapped).negated)
    }
}

extension PredicateExpressions.Conditional: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        let condition: Term = try compiler.term(test)
        if case .constant(let constant) = condition {
            return constant as? Bool == true ? try compiler.term(trueBranch) : try compiler.term(falseBranch)
        }
        return .value(
            try .choosing(
                compiler.sql(condition, as: Bool.self), compiler.sql(trueBranch),
                else: compiler.sql(falseBranch)))
    }
}

/// An operator on two numbers. Where Swift would trap on an overflow or a division by zero, it has no value.
private protocol NumericOperator: Translatable, Evaluable {
    associatedtype LHS: PredicateExpression<Output>
    associatedtype RHS: PredicateExpression<Output>

    var lhs: LHS { get }
    var rhs: RHS { get }
    func result(_ left: Output, _ right: Output) -> Output?
}

extension NumericOperator {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        try compiler.call(lhs, rhs, result)
    }

    func value(_ evaluator: Evaluator) throws -> Output {
        guard let value = try result(evaluator.value(of: lhs), evaluator.value(of: rhs)) else {
            throw Evaluator.NoValue()
        }
        return value
    }
}

extension PredicateExpressions.Arithmetic: NumericOperator {
    fileprivate func result(_ left: Output, _ right: Output) -> Output? {
        switch op {
        case .add: Checked.add.result(left, right, or: +)
        case .subtract: Checked.subtract.result(left, right, or: -)
        case .multiply: Checked.multiply.result(left, right, or: *)
        @unknown default: nil
        }
    }
}

extension PredicateExpressions.IntDivision: NumericOperator {
    fileprivate func result(_ left: Output, _ right: Output) -> Output? {
        Checked.divide.result(left, right, or: /)
    }
}

extension PredicateExpressions.IntRemainder: NumericOperator {
    fileprivate func result(_ left: Output, _ right: Output) -> Output? {
        Checked.remainder.result(left, right, or: %)
    }
}

extension PredicateExpressions.FloatDivision: NumericOperator {
    fileprivate func result(_ left: Output, _ right: Output) -> Output? { left / right }
}

extension PredicateExpressions.UnaryMinus: Translatable, Evaluable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        try compiler.call(compiler.sql(wrapped), result)
    }

    func value(_ evaluator: Evaluator) throws -> Output {
        guard let value = try result(evaluator.value(of: wrapped)) else { throw Evaluator.NoValue() }
        return value
    }

    private func result(_ value: Output) -> Output? {
        Checked.subtract.result(.zero, value) { -$1 }
    }
}

/// Arithmetic that gives `nil` where an integer's would trap.
private enum Checked {
    case add, subtract, multiply, divide, remainder

    func result<Number>(_ left: Number, _ right: Number, or plain: (Number, Number) -> Number) -> Number? {
        guard let integer = left as? any FixedWidthInteger else { return plain(left, right) }
        return overflows(integer, right) ? nil : plain(left, right)
    }

    private func overflows<Integer: FixedWidthInteger>(_ left: Integer, _ other: Any) -> Bool {
        guard let right = other as? Integer else { return true }
        switch self {
        case .add: return left.addingReportingOverflow(right).overflow
        case .subtract: return left.subtractingReportingOverflow(right).overflow
        case .multiply: return left.multipliedReportingOverflow(by: right).overflow
        case .divide: return left.dividedReportingOverflow(by: right).overflow
        case .remainder: return left.remainderReportingOverflow(dividingBy: right).overflow
        }
    }
}
