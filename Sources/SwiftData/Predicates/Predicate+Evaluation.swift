import Foundation

// Each of these evaluates its parts with the evaluator, and then does what Foundation's own does.

extension PredicateExpressions.Equal: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Bool {
        try evaluator.areSame(lhs, rhs)
    }
}

extension PredicateExpressions.NotEqual: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Bool {
        try !evaluator.areSame(lhs, rhs)
    }
}

extension PredicateExpressions.Comparison: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Bool {
        try PredicateExpressions.Comparison(
            lhs: evaluator.constant(lhs), rhs: evaluator.constant(rhs), op: op
        )
        .evaluate(PredicateBindings())
    }
}

extension PredicateExpressions.Negation: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Bool {
        try !evaluator.value(of: wrapped)
    }
}

extension PredicateExpressions.Conditional: Evaluable {
    func value(_ evaluator: Evaluator) throws -> If.Output {
        try evaluator.outcome(of: test) == true
            ? evaluator.value(of: trueBranch) : evaluator.value(of: falseBranch)
    }
}

extension PredicateExpressions.KeyPath: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Output {
        try evaluator.value(of: root)[keyPath: keyPath]
    }
}

extension PredicateExpressions.OptionalFlatMap: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Result? {
        guard let base = try evaluator.value(of: wrapped) else { return nil }
        // The transform gives a `Result`, or an optional one.
        return try evaluator.setting(variable, to: base).valueOrNull(of: transform).flatMap { $0 as? Result? }
            ?? nil
    }
}

extension PredicateExpressions.ForcedUnwrap: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Wrapped {
        guard let value = try evaluator.value(of: inner) else { throw Evaluator.NoValue() }
        return value
    }
}

extension PredicateExpressions.NilCoalesce: Evaluable {
    func value(_ evaluator: Evaluator) throws -> RHS.Output {
        try (evaluator.valueOrNull(of: lhs) ?? nil) ?? evaluator.value(of: rhs)
    }
}

extension PredicateExpressions.SequenceContains: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Bool {
        let list: LHS.Output = try evaluator.value(of: sequence)
        return try evaluator.valueOrNull(of: element).map(list.contains) ?? false
    }
}

extension PredicateExpressions.SequenceContainsWhere: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Bool {
        try evaluator.value(of: sequence).contains {
            try evaluator.setting(variable, to: $0).outcome(of: test) == true
        }
    }
}

extension PredicateExpressions.SequenceAllSatisfy: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Bool {
        try evaluator.value(of: sequence).allSatisfy {
            try evaluator.setting(variable, to: $0).outcome(of: test) != false
        }
    }
}

extension PredicateExpressions.Filter: Evaluable {
    func value(_ evaluator: Evaluator) throws -> [Element] {
        try evaluator.value(of: sequence).filter {
            try evaluator.setting(variable, to: $0).outcome(of: filter) == true
        }
    }
}

extension PredicateExpressions.RangeExpressionContains: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Bool {
        try evaluator.value(of: range).contains(evaluator.value(of: element))
    }
}

// A range whose bounds are the wrong way round holds nothing in SQL, and would trap in Swift.
extension PredicateExpressions.Range: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Swift.Range<LHS.Output> {
        let start: LHS.Output = try evaluator.value(of: lower)
        return start..<max(start, try evaluator.value(of: upper))
    }
}

extension PredicateExpressions.ClosedRange: Evaluable {
    func value(_ evaluator: Evaluator) throws -> Swift.ClosedRange<LHS.Output> {
        let bounds: (LHS.Output, LHS.Output) = try (evaluator.value(of: lower), evaluator.value(of: upper))
        guard bounds.0 <= bounds.1 else { throw Evaluator.NoValue() }
        return bounds.0...bounds.1
    }
}

extension Evaluator {
    fileprivate func constant<Expression: PredicateExpression>(_ expression: Expression) throws
        -> PredicateExpressions.Value<Expression.Output>
    {
        PredicateExpressions.Value(try value(of: expression))
    }

    /// As SQL's `IS`, to which a part that has no value is the same as `nil`.
    fileprivate func areSame<Value: Equatable>(
        _ lhs: some PredicateExpression<Value>, _ rhs: some PredicateExpression<Value>
    )
        throws -> Bool
    {
        let none: Value? = (Value.self as? any AnyOptional.Type).flatMap { $0.none as? Value }
        return try (valueOrNull(of: lhs) ?? none) == (valueOrNull(of: rhs) ?? none)
    }
}
