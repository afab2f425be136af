import SwiftDataSQLite

/// Reads the rows of one store, through a connection that it has to itself for as long as it is lent.
package struct RowReader {
    /// For tables that are not the models', such as those of sync.
    package let connection: Connection
    package let store: Store

    /// It can change when the store notices another build's commit, but never in a transaction.
    package var view: StoreView { store.view }

    /// Calls `body` with each selected row, which has the columns in the order of its ``Table``.
    package func forEach(in selection: Selection, _ body: (Statement) throws -> Void) throws {
        try plan(selection).run(columns: selection.row.table.columnList, on: connection, body)
    }

    package func forEachID(in selection: Selection, _ body: (Int64) throws -> Void) throws {
        try plan(selection).run(columns: Table.id, on: connection) { try body($0.integer(at: 0)) }
    }

    package func count(_ selection: Selection) throws -> Int {
        try plan(selection).count(on: connection)
    }

    /// Runs `body` so that all that it reads is from this moment.
    package func atOneMoment<Result>(_ body: () throws -> Result) throws -> Result {
        try connection.snapshot(body)
    }

    /// Some columns of one row, read from their files if they have any. `nil` if there is no such row.
    package func values(of columns: [Int], in row: Int64, _ table: Table) throws -> [SQLValue]? {
        try values(of: columns, in: row, table) { view.prefix.applied(to: $0) }
    }

    /// The same, in the statement that `complete` makes of a plain one.
    func values(of columns: [Int], in row: Int64, _ table: Table, complete: (String) -> String) throws
        -> [SQLValue]?
    {
        let sql: String = complete(
            "SELECT \(table.list([0] + columns)) FROM \(table.quotedName) WHERE \(Table.id) = ?1")
        func stored() throws -> [SQLValue]? {
            try connection.rows(sql, [.integer(row)]) { row in columns.indices.map { row[$0 + 1] } }.first
        }
        var current: [SQLValue]? = try stored()
        while let values = current {
            do {
                return try zip(columns, values).map {
                    table.content(of: $0) == .externalValue ? try store.files.contents(of: $1) : $1
                }
            } catch {
                // A writer may have replaced the file since the row was read.
                current = try stored()
                if current == values { throw error }
            }
        }
        return nil
    }

    /// The rows from which a chain of relationships leads to any of some rows.
    package func owners(of rows: [Int64], through path: [Edges]) throws -> [Int64] {
        let sql: String = path.reversed().reduce("SELECT value FROM json_each(?1)") { inner, edges in
            "SELECT \(edges.owner) FROM \(edges.table) WHERE \(edges.target) IN (\(inner))"
        }
        return try integers(sql, [.ids(rows)]).filter { $0 != 0 }
    }

    /// The rows of a table that a relationship of some owners leads to, some perhaps twice.
    package func targets(of owners: [Int64], by edges: Edges, in table: Table) throws -> [Int64] {
        let owner: String = "edge.\(edges.owner)"
        let test: RowTest =
            edges.storage == .column ? RowTest(id: owner, among: owners) : RowTest(link: owner, among: owners)
        // A link can name a row that is gone.
        let existing: String =
            edges.storage == .inverseColumn
            ? "" : " CROSS JOIN \(table.quotedName) AS t0 ON t0.\(Table.id) = edge.\(edges.target)"
        return try integers(
            "SELECT edge.\(edges.target) FROM \(edges.table) AS edge\(existing) WHERE \(test.sql)",
            test.arguments)
    }

    /// How many targets a to-many has, for each of some rows that still exists.
    package func targetCounts(by edges: Edges, of rows: [Int64], in table: Table) throws -> [Int64] {
        try integers(
            """
            SELECT (SELECT count(*) FROM \(edges.table) AS edge WHERE edge.\(edges.owner) = t0.\(Table.id))
            FROM \(table.quotedName) AS t0 WHERE \(Table.id) IN \(SQLValue.idsArgument)
            """, [.ids(rows)])
    }

    package func hasPair(_ edges: Edges, _ owner: Int64, _ target: Int64) throws -> Bool {
        let sql: String = "SELECT 1 FROM \(edges.table) WHERE \(edges.owner) = ?1 AND \(edges.target) = ?2"
        return try !integers(sql, [.integer(owner), .integer(target)]).isEmpty
    }

    /// The oldest other row that has the same values in some columns. NULL equals nothing.
    ///
    /// If `subclasses` are given, only their rows count.
    package func oldestRow(
        matching row: Int64, in columns: [Int], _ table: Table, among subclasses: [String]?
    )
        throws -> Int64?
    {
        var equal: [String] = columns.map { table.list([$0]) }.map { "other.\($0) = this.\($0)" }
        if let subclasses { equal.append("other.\(Table.className.quoted) IN \(subclasses.sqlList)") }
        return try integers(
            """
            SELECT other.\(Table.id) FROM \(table.quotedName) AS this JOIN \(table.quotedName) AS other
            ON \(equal.joined(separator: " AND "))
            WHERE this.\(Table.id) = ?1 AND other.\(Table.id) != ?1 ORDER BY 1 LIMIT 1
            """, [.integer(row)]
        ).first
    }

    private func integers(_ select: String, _ arguments: [SQLValue]) throws -> [Int64] {
        try connection.integers(view.prefix.applied(to: select), arguments)
    }

    private func plan(_ selection: Selection) -> SelectionPlan {
        SelectionPlan(selection, textIndexes: store.textIndexes, prefix: view.prefix)
    }
}
