import SwiftDataSQLite

/// Some rows of a table, in an order. It holds the values and the closures that its expressions refer to.
package final class Selection {
    package struct SortTerm {
        let value: SQLExpression
        let collation: Collation?
        let isReversed: Bool
        /// The column, if the value is one of the selected row's own.
        let column: Int?

        package init(_ value: SQLExpression, by collation: Collation?, isReversed: Bool, column: Int?) {
            self.value = value
            self.collation = collation
            self.isReversed = isReversed
            self.column = column
        }

        func text(of value: String) -> String { isReversed ? "\(value) DESC" : value }
    }

    /// A comparison of a text column with ASCII text that every selected row satisfies, in Swift's order.
    struct TextBound {
        let column: Int
        let test: SQLExpression
    }

    /// Stands for each selected row.
    package let row: RowReference
    package var condition: SQLExpression = .always
    /// Rows that tie come in the order of their identifiers. With `nil` the order is SQLite's choice.
    package var order: [SortTerm]?
    /// The offsets of the rows that are wanted, among those that meet the condition.
    package var window: Range<Int> = 0..<Int.max
    private(set) var textBounds: [TextBound] = []
    private(set) var arguments: [SQLValue] = []
    private(set) var functions: [Connection.Function] = []
    private var aliasCount: Int = 0

    package init(_ table: Table) {
        row = RowReference(id: SQLExpression("t0.\(Table.id)"), table: table, alias: "t0", isInScope: true)
    }

    package convenience init(_ table: Table, rows: [Int64]) {
        self.init(table)
        let test = RowTest(id: row.id.text, among: rows)
        condition = SQLExpression("(\(test.sql))")
        arguments = test.arguments
    }

    /// The targets of one owner's to-many.
    package convenience init(_ table: Table, targetsOf owner: Int64, by edges: Edges) {
        self.init(table)
        condition = row.isTarget(of: bind(.integer(owner)), by: edges)
    }

    /// A new selection of at most one of some rows that meets this one's condition.
    package func first(among rows: [Int64]) -> Selection {
        let narrowed = Selection(row.table)
        narrowed.arguments = arguments
        narrowed.functions = functions
        narrowed.window = 0..<1
        narrowed.condition = .all([narrowed.test(row.id, isAmong: rows), condition])
        return narrowed
    }

    package func bind(_ value: SQLValue) -> SQLExpression {
        arguments.append(value)
        return SQLExpression("?\(arguments.count)")
    }

    package func test(_ id: SQLExpression, isAmong rows: some Collection<Int64>) -> SQLExpression {
        if let only = rows.first, rows.count == 1 {
            return SQLExpression("(\(id.text) = \(bind(.integer(only)).text))")
        }
        return SQLExpression("(\(id.text) IN (SELECT value FROM json_each(\(bind(.ids(Array(rows))).text))))")
    }

    /// An expression whose value a Swift closure works out from two others.
    package func call(
        _ left: SQLExpression, _ right: SQLExpression, _ function: @escaping Connection.Function
    )
        -> SQLExpression
    {
        functions.append(function)
        return SQLExpression("apply(\(functions.count - 1), \(left.text), \(right.text))")
    }

    /// The row of a table that has an identifier, or with `nil` a row for a subquery to range over.
    package func reference(to table: Table, id: SQLExpression?) -> RowReference {
        aliasCount += 1
        let alias: String = "t\(aliasCount)"
        return RowReference(
            id: id ?? SQLExpression("\(alias).\(Table.id)"), table: table, alias: alias, isInScope: id == nil)
    }

    /// Says that the condition implies a comparison of text in Swift's order, which an index may then serve.
    package func noteBound(of column: Int, _ comparison: SQLExpression.Comparison, _ text: String) {
        guard text.utf8.allSatisfy({ $0 < 0x80 }) else { return }
        textBounds.append(
            TextBound(column: column, test: row[column].compared(comparison, bind(.text(text)))))
    }
}
