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

/// A test with `==` that every match must pass.
protocol RequiredEquality {
    /// What it asks of an attribute or a to-one of the fetched model, if it compares one with a constant.
    func requirement(_ compiler: PredicateCompiler) throws -> PendingModels.Requirement?
}

extension PredicateExpressions.Equal: Narrowing, RequiredEquality {
    func narrow(_ compiler: PredicateCompiler) {
        compiler.equalities.append(self)
    }

    func requirement(_ compiler: PredicateCompiler) throws -> PendingModels.Requirement? {
        guard let found = compiler.attribute(lhs, against: rhs) ?? compiler.attribute(rhs, against: lhs)
        else {
            return try compiler.link(lhs, against: rhs) ?? compiler.link(rhs, against: lhs)
        }
        guard [.integer, .text, .uuid, .data].contains(found.attribute.kind),
            let key = PendingModels.Key(try compiler.codec(LHS.Output.self).encode(found.constant))
        else { return nil }
        return (found.attribute, key)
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
    /// A property of the fetched model, and a value that it has in every match.
    func requirement() throws -> PendingModels.Requirement? {
        let all: [PendingModels.Requirement] = try equalities.compactMap { try $0.requirement(self) }
        // Text and UUIDs tend to tell models apart better than links do, and links better than numbers.
        return all.last { if case .integer = $0.key { false } else { true } }
            ?? all.first { $0.property is RelationshipProperty } ?? all.first
    }

    fileprivate func link(_ side: some PredicateExpression, against other: some PredicateExpression) throws
        -> PendingModels.Requirement?
    {
        guard let constant = Evaluator().value(ifAnyOf: other).flatMap({ unwrap($0) }),
            let target = (constant as? any PersistentModel)?.persistentModelID ?? constant
                as? PersistentIdentifier,
            case .row(let row) = try term(side), row.path.count == 1, !row.path[0].isToMany
        else { return nil }
        return (row.path[0], .integer(target.id.key))
    }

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
