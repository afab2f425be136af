import SwiftDataSQLite

/// An expression in SQL. It is made only of others, so no value can end up in its text.
package struct SQLExpression: Sendable {
    package enum Comparison: String, Sendable {
        case less = "<"
        case lessOrEqual = "<="
        case greater = ">"
        case greaterOrEqual = ">="
        /// Equal, or both NULL.
        case same = "IS"

        /// The comparison that says the same with its sides swapped.
        package var mirrored: Comparison {
            switch self {
            case .less: .greater
            case .lessOrEqual: .greaterOrEqual
            case .greater: .less
            case .greaterOrEqual: .lessOrEqual
            case .same: .same
            }
        }
    }

    package static let null = SQLExpression("NULL")
    package static let always = SQLExpression("1")
    /// SQLite nests a chain as deep as it is long, so longer ones are cut into groups of this many.
    private static let groupSize: Int = 32

    let text: String

    init(_ text: String) {
        self.text = text
    }

    package var negated: SQLExpression { SQLExpression("(NOT \(text))") }

    package var isNull: SQLExpression { SQLExpression("(\(text) IS NULL)") }

    package var isNotNull: SQLExpression { SQLExpression("(\(text) IS NOT NULL)") }

    package var isNotBlob: SQLExpression { SQLExpression("(typeof(\(text)) != 'blob')") }

    package static func all(_ terms: [SQLExpression]) -> SQLExpression {
        terms.isEmpty ? .always : joined(terms, by: " AND ")
    }

    package static func any(_ terms: [SQLExpression]) -> SQLExpression {
        terms.isEmpty ? always.negated : joined(terms, by: " OR ")
    }

    package static func choosing(_ test: SQLExpression, _ then: SQLExpression, else other: SQLExpression)
        -> SQLExpression
    {
        SQLExpression("(CASE WHEN \(test.text) THEN \(then.text) ELSE \(other.text) END)")
    }

    package func compared(_ comparison: Comparison, _ other: SQLExpression, by collation: Collation? = nil)
        -> SQLExpression
    {
        SQLExpression("(\(text) \(comparison.rawValue) \(other.collated(by: collation).text))")
    }

    package func isIn(_ list: [SQLExpression]) -> SQLExpression {
        SQLExpression("(\(text) IN (\(list.map(\.text).joined(separator: ", "))))")
    }

    package func orElse(_ other: SQLExpression) -> SQLExpression {
        SQLExpression("coalesce(\(text), \(other.text))")
    }

    func collated(by collation: Collation?) -> SQLExpression {
        collation.map { SQLExpression("\(text) COLLATE \($0.rawValue)") } ?? self
    }

    private static func joined(_ terms: [SQLExpression], by word: String) -> SQLExpression {
        guard terms.count > groupSize else {
            return terms.count == 1
                ? terms[0] : SQLExpression("(\(terms.map(\.text).joined(separator: word)))")
        }
        let groups: [SQLExpression] = stride(from: 0, to: terms.count, by: groupSize).map {
            joined(Array(terms[$0...].prefix(groupSize)), by: word)
        }
        return joined(groups, by: word)
    }
}

/// A row that an expression can read.
package struct RowReference {
    /// The row's identifier, or NULL.
    package let id: SQLExpression
    let table: Table
    /// A name that nothing else in the statement uses.
    let alias: String
    /// Whether a `FROM` has the row under its alias. If not, each read looks it up.
    let isInScope: Bool

    package subscript(column: Int) -> SQLExpression {
        let name: String = table.list([column])
        return SQLExpression(
            isInScope
                ? "\(alias).\(name)"
                : "(SELECT \(name) FROM \(table.quotedName) AS \(alias) WHERE \(alias).\(Table.id) = \(id.text))"
        )
    }

    /// The same row, with an identifier that is NULL if it has been deleted.
    package var ifItExists: RowReference {
        RowReference(id: self[0], table: table, alias: alias, isInScope: isInScope)
    }

    /// Whether any row in this one's place meets a condition.
    package func exists(where condition: SQLExpression) -> SQLExpression {
        SQLExpression("EXISTS (SELECT 1 FROM \(table.quotedName) AS \(alias) WHERE \(condition.text))")
    }

    package func count(where condition: SQLExpression) -> SQLExpression {
        SQLExpression("(SELECT count(*) FROM \(table.quotedName) AS \(alias) WHERE \(condition.text))")
    }

    /// Whether this row is among the targets that a to-many has for an owner.
    package func isTarget(of owner: SQLExpression, by edges: Edges) -> SQLExpression {
        SQLExpression(
            edges.isPairTable
                ? "\(id.text) IN (SELECT \(edges.target) FROM \(edges.table) WHERE \(edges.owner) = \(owner.text))"
                : "\(alias).\(edges.owner) = \(owner.text)")
    }
}
