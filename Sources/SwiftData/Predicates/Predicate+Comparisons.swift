import Foundation
import RowStore
import SwiftDataSQLite

extension PredicateExpressions.Equal: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        compiler.acceptedList = compiler.imitation.acceptedList(in: lhs, equalTo: rhs)
        return .value(try compiler.equality(compiler.term(lhs), compiler.term(rhs), as: LHS.Output.self))
    }
}

extension PredicateExpressions.NotEqual: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        .value(try compiler.equality(compiler.term(lhs), compiler.term(rhs), as: LHS.Output.self).negated)
    }
}

extension PredicateExpressions.Comparison: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        try compiler.comparison(compiler.term(lhs), op, compiler.term(rhs), as: LHS.Output.self)
    }
}

extension PredicateCompiler {
    func equality<Value: Equatable>(_ lhs: Term, _ rhs: Term, as type: Value.Type) throws -> SQLExpression {
        switch (lhs, rhs) {
        case (.row(let left), .row(let right)):
            return left.modelClass === right.modelClass
                ? left.id.compared(.same, right.id) : .all([left.id.isNull, right.id.isNull])
        case (.row(let row), .constant(let constant)), (.constant(let constant), .row(let row)):
            return row.id.compared(.same, bind(rowID(of: constant, in: row.modelClass)))
        case (.rows(let rows), .constant(let constant)) where unwrap(constant) == nil:
            return rows.owner.isNull
        case (.constant, .value), (.constant, .rows):
            return try equality(rhs, lhs, as: type)
        case (.value(let sql), .constant(let constant))
        where constant is any AnyOptional && unwrap(constant) == nil:
            return sql.isNull
        default:
            break
        }
        let kind: ColumnKind = try codec(type).kind
        if kind == .decimal || kind == .json {
            return try sql(call(lhs, rhs) { (left: Value, right: Value) in left == right }, as: Bool.self)
        }
        let left: SQLExpression = try sql(lhs, as: type)
        let right: SQLExpression = try sql(rhs, as: type)
        switch kind {
        case .real, .date:
            return .all([left.compared(.same, right), left.isNotBlob])
        case .text:
            guard case .constant(let constant) = rhs, let text = unwrap(constant) as? String else {
                return left.compared(.same, right, by: .lexical)
            }
            if Self.hasOneSpelling(text) { return left.compared(.same, right) }
            return .all([left.compared(.same, right, by: .lexical), prefixRange(left, text)])
        default:
            return left.compared(.same, right)
        }
    }

    func comparison<Value: Comparable>(
        _ lhs: Term, _ operation: PredicateExpressions.ComparisonOperator, _ rhs: Term, as type: Value.Type
    ) throws -> Term {
        let found: (sql: SQLExpression.Comparison, swift: (Value, Value) -> Bool) = try self.operation(
            operation, on: type)
        let kind: ColumnKind = try codec(type).kind
        if kind == .decimal || kind == .json { return try call(lhs, rhs) { found.swift($0, $1) } }
        let left: SQLExpression = try sql(lhs, as: type)
        let right: SQLExpression = try sql(rhs, as: type)
        let test: SQLExpression = left.compared(found.sql, right, by: kind == .text ? .lexical : nil)
        // NaN is a blob, and is in no order with anything.
        return .value(kind == .real || kind == .date ? .all([test, left.isNotBlob, right.isNotBlob]) : test)
    }

    func operation<Value: Comparable>(
        _ operation: PredicateExpressions.ComparisonOperator, on type: Value.Type
    ) throws
        -> (sql: SQLExpression.Comparison, swift: (Value, Value) -> Bool)
    {
        switch operation {
        case .lessThan: (.less, { $0 < $1 })
        case .lessThanOrEqual: (.lessOrEqual, { $0 <= $1 })
        case .greaterThan: (.greater, { $0 > $1 })
        case .greaterThanOrEqual: (.greaterOrEqual, { $0 >= $1 })
        @unknown default: throw unsupported("The operator \(operation)")
        }
    }

    /// The row that a constant model or identifier stands for: NULL for `nil`, and -1 if it has no such row.
    func rowID(of constant: Any, in modelClass: _ModelClass) -> SQLValue {
        guard let value = unwrap(constant) else { return .null }
        let identifier: PersistentIdentifier? =
            (value as? any PersistentModel)?.persistentModelID ?? value as? PersistentIdentifier
        guard let identifier, modelClass.concreteClass(storedAs: identifier.entityName) != nil,
            identifier.storeIdentifier == storeIdentifier
        else {
            return .integer(-1)
        }
        return .integer(identifier.id.key)
    }

    func unwrap(_ constant: Any) -> Any? {
        guard let optional = constant as? any AnyOptional else { return constant }
        return optional.wrappedValue.flatMap(unwrap)
    }

    /// Whether no other bytes make a string that Swift finds equal.
    static func hasOneSpelling(_ text: String) -> Bool {
        text.utf8.allSatisfy(hasOneSpelling)
    }

    /// A condition that an index can use, and that every string that starts with `text` meets.
    func prefixRange(_ sql: SQLExpression, _ text: String) -> SQLExpression {
        let plain = String(text.prefix { $0.utf8.allSatisfy(Self.hasOneSpelling) })
        guard let last = plain.utf8.last else { return .always }
        let end = String(decoding: plain.utf8.dropLast() + [last + 1], as: UTF8.self)
        return .all([
            sql.compared(.greaterOrEqual, bind(.text(plain))), sql.compared(.less, bind(.text(end))),
        ])
    }

    /// Unicode has a second spelling of three ASCII characters: "K", ";" and "`".
    private static func hasOneSpelling(_ byte: UInt8) -> Bool {
        byte < 0x7F && !"K;`".utf8.contains(byte)
    }
}
