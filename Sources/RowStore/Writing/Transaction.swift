import SwiftDataSQLite

/// Writes the rows of one store, all or nothing, and lists what it changes.
package final class Transaction {
    /// How many rows one statement inserts, unless they would need more arguments than SQLite allows.
    private static let batchCount: Int = 64
    private static let argumentLimit: Int = 32_766

    /// Sees what has been written so far.
    package let reader: RowReader
    var pairs: [Commit.Pair] = []
    var tombstones: [Tombstone] = []
    /// Whether the store is being emptied, which leaves nothing in the history.
    var isErasing: Bool = false
    let changeCountAtStart: Int
    private var writers: [TableWriter] = []
    private var hasLog: Bool?

    /// Whether the store has an ``EditLog``.
    package var logsEdits: Bool {
        get throws {
            if hasLog == nil { hasLog = try EditLog(reader).exists }
            return hasLog == true
        }
    }

    package var store: Store { reader.store }

    /// What has been written, as a commit that has no number yet.
    package var changesSoFar: Commit { Commit(sequence: 0, author: nil, tables: tableChanges, pairs: pairs) }

    var connection: Connection { reader.connection }

    var tableChanges: [Commit.TableChanges] { writers.compactMap(\.namedChanges) }

    /// All that has been written, also to what the schema does not name, in the store's terms.
    var storedChanges: (tables: [Commit.TableChanges], pairs: [Commit.Pair]) {
        (
            writers.map(\.storedChanges),
            pairs.map { Commit.Pair(edges: reader.view.stored($0.edges), owner: $0.owner, target: $0.target) }
        )
    }

    private init(_ reader: RowReader) {
        self.reader = reader
        changeCountAtStart = reader.connection.totalChanges
    }

    /// A transaction of the database and the files together. `didCommit` runs before the next can start.
    static func run(in store: Store, _ body: (Transaction) throws -> Void, didCommit: () -> Void) throws {
        try store.connections.withWriteLock { isNested in
            let mark: ExternalFiles.Mark = store.files.mark
            do {
                try store.connections.transaction(
                    isNested: isNested, didLock: store.noticeOutsideCommits,
                    willUnlock: store.history.endTransaction
                ) {
                    try body(Transaction(RowReader(connection: $0, store: store)))
                    if !isNested { try store.files.flush() }
                }
            } catch {
                store.files.rollBack(to: mark)
                throw error
            }
            didCommit()
            if !isNested { store.files.didCommit() }
        }
    }

    /// An identifier that the table has never had, for a row that is about to be inserted.
    package func reserveRow(in table: Table) throws -> Int64 {
        try reserveRows(1, in: table).lowerBound
    }

    /// The same for several rows.
    package func reserveRows(_ count: Int, in table: Table) throws -> Range<Int64> {
        let writer: TableWriter = writer(of: table)
        let last: Int64? =
            try writer.lastRow
            ?? connection.value("SELECT seq FROM sqlite_sequence WHERE name = ?1", [.text(table.name)])
            .integer
        guard (0..<Int64.max - Int64(count)).contains(last ?? 0) else {
            throw StoreError("its count of \(table.name)'s identifiers is damaged")
        }
        let first: Int64 = (last ?? 0) + 1
        writer.lastRow = first + Int64(count) - 1
        return first..<first + Int64(count)
    }

    /// Inserts a reserved row, asking for the value of each column.
    package func insert(_ row: Int64, into table: Table, values: (Int) throws -> SQLValue) throws {
        let writer: TableWriter = writer(of: table)
        let statement: Statement = try writer.insert ?? connection.statement(writer.stored.insert)
        writer.insert = statement
        try statement.bind(.integer(row), at: 1)
        for column in table.columns {
            try statement.bind(stored(values(column), in: column, of: table, writer), at: column + 1)
        }
        try bindUnnamedDefaults(to: statement, from: 1, writer)
        try statement.run()
        writer.changes.inserted.append(row)
    }

    /// Inserts reserved rows, asking for each value by the row's offset and the column.
    ///
    /// Each statement opens the table and its indexes, and updates `sqlite_sequence`. That costs more than the row
    /// itself, so many rows share one.
    package func insert(_ rows: [Int64], into table: Table, values: (Int, Int) throws -> SQLValue) throws {
        let writer: TableWriter = writer(of: table)
        let width: Int = writer.stored.columns.upperBound
        let batch: Int = min(Self.batchCount, Self.argumentLimit / width)
        let batched: Int = rows.count - rows.count % batch
        if batched > 0 {
            let statement: Statement = try connection.statement(writer.stored.insert(rowCount: batch))
            defer { statement.clearArguments() }
            for offset in 0..<batched {
                let first: Int = offset % batch * width + 1
                try statement.bind(.integer(rows[offset]), at: first)
                for column in table.columns {
                    try statement.bind(
                        stored(values(offset, column), in: column, of: table, writer), at: first + column)
                }
                try bindUnnamedDefaults(to: statement, from: first, writer)
                if (offset + 1) % batch == 0 { try statement.run() }
            }
            writer.changes.inserted += rows[..<batched]
        }
        for offset in batched..<rows.count {
            try insert(rows[offset], into: table) { try values(offset, $0) }
        }
    }

    /// Writes some columns of a row, asking for the value of each. It does nothing if the row is gone.
    package func update(_ row: Int64, in table: Table, columns: [Int], values: (Int) throws -> SQLValue)
        throws
    {
        guard !columns.isEmpty else { return }
        let writer: TableWriter = writer(of: table)
        let table: Table = writer.stored
        let referring: [Int] = columns.filter { table.content(of: $0) != .value }
        if !referring.isEmpty {
            guard try release(referring, of: [row], in: table) == [row] else { return }
        }
        let statement: Statement = try writer.updates[columns] ?? connection.statement(table.update(columns))
        writer.updates[columns] = statement
        try statement.bind(.integer(row), at: 1)
        for (offset, column) in columns.enumerated() {
            try statement.bind(stored(values(column), in: column, of: table, writer), at: offset + 2)
        }
        try statement.run()
        if connection.changes > 0 { writer.changes.updated.append(Commit.Update(row: row, columns: columns)) }
    }

    /// Deletes rows. Links to them that the schema names are left to the caller.
    package func delete(_ rows: [Int64], from table: Table) throws {
        let table: Table = writer(of: table).stored
        try keepTombstones(of: rows, in: table)
        try keepFiles(of: rows, in: table)
        let existing: [Int64] = try release(table.linkColumns + table.externalColumns, of: rows, in: table)
        let test = RowTest(among: existing)
        try connection.run("DELETE FROM \(table.quotedName) WHERE \(test.sql)", test.arguments)
        writer(of: table).changes.deleted += existing
        if !isErasing { try removeUnnamedReferences(to: existing, of: table) }
    }

    /// Takes the schema's table or the store's.
    func writer(of table: Table) -> TableWriter {
        if let known = writers.first(where: { $0.stored === table || $0.named === table }) { return known }
        let writer = TableWriter(table, in: store.identity, reader.view)
        writers.append(writer)
        return writer
    }

    /// Lets go of the files and the rows that some columns refer to. Returns those of the rows that exist.
    @discardableResult
    func release(_ columns: [Int], of rows: [Int64], in table: Table) throws -> [Int64] {
        let writer: TableWriter = writer(of: table)
        let table: Table = writer.stored
        let (sql, arguments): (String, [SQLValue]) = table.select(columns, of: rows)
        var existing: [Int64] = []
        try connection.query(sql, arguments) { row in
            for (offset, column) in columns.enumerated() {
                if table.content(of: column) == .link {
                    guard let target = row[offset + 1].integer else { continue }
                    writer.noteTarget(target, of: column)
                    writer.formerLinks?.append((row.integer(at: 0), column, target))
                } else {
                    store.files.discard(row[offset + 1])
                }
            }
            existing.append(row.integer(at: 0))
        }
        return existing
    }

    /// `first` is the number of the row's first argument.
    @inline(__always)
    private func bindUnnamedDefaults(to statement: Statement, from first: Int, _ writer: TableWriter) throws {
        for column in writer.unnamedColumns {
            try statement.bind(writer.defaultValue(ofUnnamed: column), at: first + column)
        }
    }

    @inline(__always)
    private func stored(_ value: SQLValue, in column: Int, of table: Table, _ writer: TableWriter) throws
        -> SQLValue
    {
        switch table.content(of: column) {
        case .value: break
        case .link: writer.noteTarget(value.integer, of: column)
        case .externalValue: return try store.files.store(value)
        }
        return value
    }
}
