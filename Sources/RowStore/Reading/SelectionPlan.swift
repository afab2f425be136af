import SwiftDataSQLite

/// The statement of a ``Selection``, in the form that can use a ``TextIndex`` if there is one.
struct SelectionPlan {
    private let selection: Selection
    private let prefix: ReadingPrefix
    /// The text column whose index serves the order or a bound, and the collation that it must stand for.
    private let indexed: (column: Int, collation: Collation)?

    init(_ selection: Selection, textIndexes: [TextIndex], prefix: ReadingPrefix) {
        let table: Table = selection.row.table
        func isIndexed(_ column: Int) -> Bool {
            textIndexes.contains { $0.table == table.name && table.column(named: $0.column) == column }
        }
        self.selection = selection
        self.prefix = prefix
        if let first = selection.order?.first, let column = first.column, isIndexed(column),
            let collation = first.collation,
            collation == .lexical || (collation == .standard && Collation.sortsPlainLettersByByte)
        {
            indexed = (column, collation)
        } else {
            indexed = selection.textBounds.first { isIndexed($0.column) }.map { ($0.column, .lexical) }
        }
    }

    /// Calls `body` with each row, which has the columns of a list.
    func run(columns: String, on connection: Connection, _ body: (Statement) throws -> Void) throws {
        try run(on: connection, body) { "SELECT \(columns) \($0)" }
    }

    func count(on connection: Connection) throws -> Int {
        var count: Int64 = 0
        try run(on: connection, { count = $0.integer(at: 0) }) {
            isWindowed ? "SELECT count(*) FROM (SELECT 1 \($0))" : "SELECT count(*) \($0)"
        }
        return Int(count)
    }

    private var isWindowed: Bool { selection.window != 0..<Int.max }

    private var source: String { "FROM \(selection.row.table.quotedName) AS t0" }

    private func run(on connection: Connection, _ body: (Statement) throws -> Void, sql: (String) -> String)
        throws
    {
        let window: [Int] = [
            selection.window.count, selection.window.lowerBound, selection.window.upperBound,
        ]
        func query(_ rest: String) throws {
            let limit: String = isWindowed ? " LIMIT \(argument(1)) OFFSET \(argument(2))" : ""
            try connection.withFunctions(selection.functions) {
                try connection.query(
                    prefix.applied(to: sql(rest + limit)),
                    selection.arguments + window.map { .integer(Int64($0)) }, row: body)
            }
        }
        let exact: String = "WHERE \(selection.condition.text)\(orderClause(keyed: nil))"
        guard let indexed else { return try query("\(source) \(exact)") }
        let isIrregular: String = TextIndex.isIrregular(
            selection.row[indexed.column].text, for: indexed.collation)
        let bounds: [SQLExpression] = selection.textBounds.filter { $0.column == indexed.column }.map(\.test)
        let regular: String = "\(source) WHERE \(SQLExpression.all([selection.condition] + bounds).text)"
        let irregular: String = "SELECT \(Table.id) \(source) WHERE \(isIrregular)"
        try connection.snapshot {
            if try connection.value(prefix.applied(to: irregular + " LIMIT 1")).isNull {
                return try query(regular + orderClause(keyed: indexed))
            }
            guard !bounds.isEmpty || selection.window.upperBound < .max else {
                return try query("\(source) \(exact)")
            }
            // The answer lies among the first regular rows, which the index gives, and the irregular ones.
            let first: String =
                "SELECT \(Table.id) \(regular) AND (\(isIrregular)) IS NOT 1\(orderClause(keyed: indexed)) LIMIT \(argument(3))"
            try query(
                "\(source) NOT INDEXED WHERE \(Table.id) IN (SELECT * FROM (\(first)) UNION ALL \(irregular)) "
                    + "AND \(selection.condition.text)\(orderClause(keyed: nil))")
        }
    }

    /// One of the arguments that follow the selection's own: the window's length, start and end.
    private func argument(_ number: Int) -> String {
        "?\(selection.arguments.count + number)"
    }

    /// With `keyed`, the order that holds among regular values.
    private func orderClause(keyed: (column: Int, collation: Collation)?) -> String {
        guard let order = selection.order else { return "" }
        // SQLite would rather read the whole table in order than sort the rows of a range that has one end.
        if keyed != nil && order.isEmpty && !isWindowed { return " ORDER BY +\(selection.row.id.text)" }
        var terms: [String] = order.map { $0.text(of: $0.value.collated(by: $0.collation).text) }
        if let keyed, let first = order.first, first.column == keyed.column,
            first.collation == keyed.collation
        {
            // Finder's key ignores case, so the collation still settles its ties.
            let key: String = first.text(of: TextIndex.key(of: first.value.text, for: keyed.collation))
            terms.replaceSubrange(0..<(keyed.collation == .standard ? 0 : 1), with: [key])
        }
        return " ORDER BY " + (terms + [selection.row.id.text]).joined(separator: ", ")
    }
}
