import Foundation
import RowStore

extension PredicateExpressions.TypeCheck: Translatable, Evaluable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        .value(try compiler.test(compiler.row(input), is: Desired.self))
    }

    func value(_ evaluator: Evaluator) throws -> Bool {
        try evaluator.valueOrNull(of: input).map { $0 is Desired } ?? false
    }
}

extension PredicateExpressions.ConditionalCast: Translatable, Evaluable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        try compiler.cast(compiler.row(input), to: Desired.self)
    }

    func value(_ evaluator: Evaluator) throws -> Desired? {
        try evaluator.valueOrNull(of: input).flatMap { $0 as? Desired }
    }
}

// A cast that fails has no value, as an unwrapped `nil` has none.
extension PredicateExpressions.ForceCast: Translatable, Evaluable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        try compiler.cast(compiler.row(input), to: Desired.self)
    }

    func value(_ evaluator: Evaluator) throws -> Desired {
        guard let value = try evaluator.value(of: input) as? Desired else { throw Evaluator.NoValue() }
        return value
    }
}

extension PredicateCompiler {
    /// Whether a row exists, and is of a class or one of its subclasses.
    func test(_ row: RowTerm, is type: Any.Type) throws -> SQLExpression {
        guard let wanted = type as? any _DeclaredModel.Type else {
            throw unsupported("A cast to \(type), which is no model class,")
        }
        let modelClass: _ModelClass = row.modelClass
        let concrete: ConcreteClass = modelClass.concreteClass(of: wanted)
        guard concrete.type == wanted else { return .always.negated }
        guard concrete.superclass != nil, let attribute = modelClass.classAttribute else {
            return row.id.isNotNull
        }
        return row.reference[attribute.column].orElse(bind(.text("")))
            .isIn(modelClass.names(ofKindsOf: concrete).map { bind(.text($0)) })
    }

    fileprivate func row(_ expression: some PredicateExpression) throws -> RowTerm {
        guard case .row(let row) = try term(expression) else {
            throw unsupported("A cast of a value that is no model")
        }
        return row
    }

    fileprivate func cast(_ row: RowTerm, to type: Any.Type) throws -> Term {
        guard row.modelClass.concreteClass(of: type).type == type else {
            throw unsupported(
                "A cast to \(type), which the schema does not have as a kind of \(row.modelClass.name),",
                fix: "Add it there.")
        }
        let id: SQLExpression = .choosing(try test(row, is: type), row.id, else: .null)
        return .row(
            RowTerm(
                modelClass: row.modelClass, reference: selection.reference(to: row.modelClass.table, id: id),
                path: row.path))
    }
}
