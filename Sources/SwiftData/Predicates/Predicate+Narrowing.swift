import Foundation
import RowStore

/// A test that, when every match must pass it, may let an index find the matches.
protocol Narrowing {
    func narrow(_ compiler: PredicateCompiler) throws
}

/// A key path of the fetched model itself.
private protocol RootKeyPath {
    func attribute(_ compiler: PredicateCompiler) -> AttributeProperty?
}

extension PredicateExpressions.KeyPath: RootKeyPath {
    fileprivate func attribute(_ compiler: PredicateCompiler) -> AttributeProperty? {
        root is PredicateExpressions.Variable<Root.Output>
            ? compiler.root.modelClass.property(at: keyPath) as? AttributeProperty : nil
    }
}

extension PredicateExpressions.Equal: Narrowing {
    func narrow(_ compiler: PredicateCompiler) throws {
        guard let found = compiler.attribute(lhs, against: rhs) ?? compiler.attribute(rhs, against: lhs),
            [.integer, .text, .uuid, .data].contains(found.attribute.kind),
            let key = PendingModels.Key(try compiler.codec(LHS.Output.self).encode(found.constant))
        else { return }
        // Text and UUIDs tend to tell models apart better than numbers do.
        if compiler.requiredValue == nil || found.attribute.kind != .integer {
            compiler.requiredValue = (found.attribute, key)
        }
    }
}

extension PredicateExpressions.Comparison: Narrowing {
    func narrow(_ compiler: PredicateCompiler) throws {
        if let found = compiler.attribute(lhs, against: rhs), let text = found.constant as? String {
            compiler.selection.noteBound(
                of: found.attribute.column, try compiler.operation(op, on: String.self).sql, text)
        } else if let found = compiler.attribute(rhs, against: lhs), let text = found.constant as? String {
            compiler.selection.noteBound(
                of: found.attribute.column, try compiler.operation(op, on: String.self).sql.mirrored, text)
        }
    }
}

extension PredicateExpressions.RangeExpressionContains: Narrowing {
    func narrow(_ compiler: PredicateCompiler) throws {
        guard let column = (element as? any RootKeyPath)?.attribute(compiler)?.column,
            let constant = Evaluator().value(ifAnyOf: range)
        else { return }
        let open: Swift.Range<String>? = constant as? Swift.Range<String>
        let closed: Swift.ClosedRange<String>? = constant as? Swift.ClosedRange<String>
        guard let lower = open?.lowerBound ?? closed?.lowerBound,
            let upper = open?.upperBound ?? closed?.upperBound
        else { return }
        compiler.selection.noteBound(of: column, .greaterOrEqual, lower)
        compiler.selection.noteBound(of: column, .lessOrEqual, upper)
    }
}

extension PredicateCompiler {
    fileprivate func attribute<Value>(
        _ side: some PredicateExpression<Value>, against other: some PredicateExpression<Value>
    )
        -> (attribute: AttributeProperty, constant: Value)?
    {
        guard let attribute = (side as? any RootKeyPath)?.attribute(self),
            let constant = Evaluator().value(ifAnyOf: other)
        else { return nil }
        return (attribute, constant)
    }
}
