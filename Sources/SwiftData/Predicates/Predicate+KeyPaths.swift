import Foundation
import RowStore

extension PredicateExpressions.Variable: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        try compiler.term(ofVariable: key)
    }
}

extension PredicateExpressions.KeyPath: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        switch try compiler.term(root) {
        case .row(let row):
            return try property(of: row, compiler)
        case .rows(let rows) where kind == .collectionCount:
            return .value(rows.count)
        case .rows(let rows) where kind == .collectionIsEmpty:
            return .value(rows.exists.negated)
        case .value(let sql)
        where kind != nil || MemoryLayout<Root.Output>.offset(of: keyPath) != nil || readsRawValue:
            return try compiler.call(sql) { [keyPath] (value: Root.Output) in value[keyPath: keyPath] }
        default:
            throw compiler.unsupported("The key path \(keyPath), from \(Root.Output.self) to \(Output.self),")
        }
    }

    /// Key paths to a protocol's requirement and to its witness differ, so this goes by the types.
    private var readsRawValue: Bool {
        func isRawValue<Whole: RawRepresentable>(of _: Whole.Type) -> Bool {
            Whole.RawValue.self == Output.self
        }
        return (Root.Output.self as? any RawRepresentable.Type).map { isRawValue(of: $0) } ?? false
    }

    private func property(of row: RowTerm, _ compiler: PredicateCompiler) throws -> Term {
        if row.modelClass.isIdentifier(keyPath) { return .row(row) }
        guard let property = row.modelClass.property(at: keyPath), property.isStored else {
            throw compiler.unsupported(
                "The key path \(keyPath), which is not a stored property of \(row.modelClass.name),",
                fix: "Use the stored properties that it is computed from.")
        }
        if let relationship = property as? RelationshipProperty {
            let target: RowTerm = compiler.follow(relationship, from: row)
            guard relationship.isToMany else { return .row(target) }
            if relationship.isOptional && compiler.acceptedList.take() != keyPath {
                try compiler.imitation.checkPredicate(
                    uses: "The optional to-many \(property.path)", fix: "Fetch from the other end.")
            }
            return .rows(
                RowsTerm(
                    element: target, condition: target.reference.isTarget(of: row.id, by: relationship.edges),
                    owner: row.id))
        }
        guard let attribute = property as? AttributeProperty, attribute.kind != .transformed,
            !attribute.isExternal
        else {
            throw compiler.unsupported("The transformed or external attribute \(property.path)")
        }
        if attribute.isEnum {
            try compiler.imitation.checkPredicate(
                uses: "The enum attribute \(property.path)", fix: "Store its raw value.")
        }
        return .value(compiler.read(attribute, of: row))
    }
}

extension PredicateExpressions.OptionalFlatMap: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        let base: Term = try compiler.term(wrapped)
        let subject: SQLExpression
        if case .row(let row) = base {
            subject = row.id
            compiler.define(variable, as: base)
        } else if case .rows(let rows) = base {
            subject = rows.owner
            compiler.define(variable, as: base)
        } else {
            subject = try compiler.sql(base, as: LHS.Output.self)
            compiler.define(variable, as: .value(subject))
        }
        let result: Term = try compiler.term(transform)
        switch result {
        case .row, .rows:
            // What is reached from a missing row is missing too.
            return result
        case .constant, .value:
            return .value(
                .choosing(subject.isNotNull, try compiler.sql(result, as: RHS.Output.self), else: .null))
        }
    }
}

extension PredicateExpressions.ForcedUnwrap: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        let term: Term = try compiler.term(inner)
        if case .constant = term { return .value(.null) }
        return term
    }
}

extension PredicateExpressions.NilCoalesce: Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        .value(try compiler.sql(lhs).orElse(compiler.sql(rhs)))
    }
}
