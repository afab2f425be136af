import Foundation
import RowStore

/// What a part of a predicate stands for in SQL.
enum Term {
    /// A value that does not depend on the row.
    case constant(Any)
    /// An expression in the column form of the part's Swift type. `nil` is NULL.
    case value(SQLExpression)
    /// A model, or its identifier.
    case row(RowTerm)
    /// The models of a to-many.
    case rows(RowsTerm)
}

struct RowTerm {
    let modelClass: _ModelClass
    let reference: RowReference
    /// The relationships that lead here from the fetched model.
    let path: [RelationshipProperty]

    var id: SQLExpression { reference.id }
}

struct RowsTerm {
    /// Stands for each of the models.
    let element: RowTerm
    let condition: SQLExpression
    /// The identifier of their owner. If that is NULL, an optional chain that leads to them is `nil`.
    let owner: SQLExpression

    func filtered(by test: SQLExpression) -> RowsTerm {
        RowsTerm(element: element, condition: .all([condition, test]), owner: owner)
    }

    var exists: SQLExpression { element.reference.exists(where: condition) }

    var count: SQLExpression { element.reference.count(where: condition) }
}

/// A kind of predicate expression that has a translation.
protocol Translatable {
    func term(_ compiler: PredicateCompiler) throws -> Term
}
