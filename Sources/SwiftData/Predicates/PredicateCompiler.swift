import Foundation
import RowStore
import SwiftDataSQLite

/// Turns a predicate into SQL. Every value is bound, and none is written into the text.
///
/// What SQL's operators do differently from Swift's is done by calling back a Swift closure.
final class PredicateCompiler {
    let root: RowTerm
    let selection: Selection
    let storeIdentifier: String
    let imitation: Imitation
    /// Each property that the fetch reads, with the relationships that lead to its model.
    private(set) var reads: [(path: [RelationshipProperty], property: ModelProperty)] = []
    /// The tests with `==` that every match passes.
    var equalities: [any RequiredEquality] = []
    /// The optional to-many that an imitation accepts in the comparison that is being compiled.
    var acceptedList: AnyKeyPath?
    private var variables: [PredicateExpressions.VariableID: Term] = [:]
    private var depth: Int = 0

    init(root modelClass: _ModelClass, in store: Store, _ imitation: Imitation) {
        self.imitation = imitation
        storeIdentifier = store.identity.text
        selection = Selection(modelClass.table)
        root = RowTerm(modelClass: modelClass, reference: selection.row, path: [])
    }

    /// The condition that a row is a `T`, and matches a predicate if there is one.
    func condition<T>(_ predicate: Predicate<T>?) throws -> SQLExpression {
        var tests: [SQLExpression] = T.self == root.modelClass.root.type ? [] : [try test(root, is: T.self)]
        guard let predicate else { return .all(tests) }
        variables[predicate.variable.key] = .row(root)
        let requirements: [any PredicateExpression<Bool>] = operands(of: predicate.expression, joinedBy: .and)
        tests += try requirements.map { try sql(ofTest: $0) }
        for case let requirement as any Narrowing in requirements { try requirement.narrow(self) }
        return .all(tests)
    }

    func term<Expression: PredicateExpression>(_ expression: Expression) throws -> Term {
        depth += 1
        defer { depth -= 1 }
        guard depth <= Evaluator.depthLimit else { throw Evaluator.tooDeep }
        // Whatever evaluates with no variable bound does not depend on the row.
        if let constant = Evaluator().value(ifAnyOf: expression) { return .constant(constant) }
        guard let translatable = expression as? any Translatable else {
            throw unsupported("The operation \(String(describing: Expression.self).prefix { $0 != "<" })")
        }
        return try translatable.term(self)
    }

    /// An expression's value in its column form.
    func sql<Expression: PredicateExpression>(_ expression: Expression) throws -> SQLExpression {
        try sql(term(expression), as: Expression.Output.self)
    }

    func sql(ofTest test: some PredicateExpression<Bool>) throws -> SQLExpression {
        try sql(test)
    }

    func sql<Value>(_ term: Term, as type: Value.Type) throws -> SQLExpression {
        switch term {
        case .value(let sql):
            return sql
        case .constant(let constant):
            guard let value = constant as? Value else { throw unsupported("A constant of type \(type)") }
            return bind(try codec(type).encode(value))
        case .row, .rows:
            throw unsupported("Using a model or its identifier in this way")
        }
    }

    func bind(_ value: SQLValue) -> SQLExpression {
        selection.bind(value)
    }

    func define<Value>(_ variable: PredicateExpressions.Variable<Value>, as term: Term) {
        variables[variable.key] = term
    }

    func term(ofVariable key: PredicateExpressions.VariableID) throws -> Term {
        guard let term = variables[key] else { throw unsupported("A variable of another predicate") }
        return term
    }

    /// The column of an attribute or a to-one.
    func read(_ property: ModelProperty, of row: RowTerm) -> SQLExpression {
        noteRead(of: property, in: row)
        return row.reference[property.column]
    }

    /// A to-one's target, or a row that ranges over a to-many's.
    func follow(_ relationship: RelationshipProperty, from owner: RowTerm) -> RowTerm {
        noteRead(of: relationship, in: owner)
        let reference: RowReference = selection.reference(
            to: relationship.destination.table,
            id: relationship.isToMany ? nil : owner.reference[relationship.column])
        return RowTerm(
            modelClass: relationship.destination,
            reference: !relationship.isToMany && relationship.mayDangle ? reference.ifItExists : reference,
            path: owner.path + [relationship])
    }

    private func noteRead(of property: ModelProperty, in row: RowTerm) {
        guard !reads.contains(where: { $0.property === property && $0.path.elementsEqual(row.path, by: ===) })
        else { return }
        reads.append((row.path, property))
    }

    /// SQL that calls `body` with a value. `nil` from `body` is NULL, and so is a NULL that the type cannot hold.
    func call<Argument, Result>(_ argument: SQLExpression, _ body: @escaping (Argument) -> Result?) throws
        -> Term
    {
        try call(argument, .always) { (value: Argument, _: Int) in body(value) }
    }

    func call<Left, Right, Result>(
        _ left: SQLExpression, _ right: SQLExpression, _ body: @escaping (Left, Right) -> Result?
    ) throws -> Term {
        let codecs: (left: Codec<Left>, right: Codec<Right>, result: Codec<Result>) = try (
            codec(Left.self), codec(Right.self), codec(Result.self)
        )
        let allowsNull: [Bool] = [Left.self is any AnyOptional.Type, Right.self is any AnyOptional.Type]
        let result: SQLExpression = selection.call(left, right) { values in
            guard zip(values, allowsNull).allSatisfy({ !$0.isNull || $1 }) else { return .null }
            do {
                return try body(codecs.left.decode(values[0]), codecs.right.decode(values[1])).map(
                    codecs.result.encode) ?? .null
            } catch {
                throw SwiftDataError.storeFailure.because(
                    "A stored value that the predicate reads cannot be used: \(error).")
            }
        }
        return .value(result)
    }

    /// Calls `body` with the values of two expressions. A constant goes straight to it.
    func call<Left: PredicateExpression, Right: PredicateExpression, Result>(
        _ left: Left, _ right: Right, _ body: @escaping (Left.Output, Right.Output) -> Result?
    ) throws -> Term {
        try call(term(left), term(right), body)
    }

    func call<Left, Right, Result>(_ left: Term, _ right: Term, _ body: @escaping (Left, Right) -> Result?)
        throws -> Term
    {
        if case .constant(let constant) = right, let value = constant as? Right {
            return try call(sql(left, as: Left.self)) { body($0, value) }
        }
        if case .constant(let constant) = left, let value = constant as? Left {
            return try call(sql(right, as: Right.self)) { body(value, $0) }
        }
        return try call(sql(left, as: Left.self), sql(right, as: Right.self), body)
    }

    func codec<Value>(_ type: Value.Type) throws -> Codec<Value> {
        guard let codec = Codec<Value>.dynamic else { throw unsupported("A value of type \(type)") }
        return codec
    }

    func unsupported(_ part: String, fix: String = "Fetch without it, and filter the result.")
        -> SwiftDataError
    {
        .unsupportedPredicate.because("\(part) cannot be turned into SQL. \(fix)")
    }
}
