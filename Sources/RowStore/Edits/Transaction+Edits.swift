import SwiftDataSQLite

// What a save tells the edit log, where no trigger can. Call these only if the transaction `logsEdits`.
extension Transaction {
    /// Notes an edit that its row cannot show, since that row or the target of this link is gone.
    ///
    /// - Parameters:
    ///   - property: The schema's name for the property, or ``EditLog/Note/existence``.
    ///   - row: The row.
    ///   - table: The row's table.
    ///   - other: The other row of a pair.
    ///   - value: The column's value, or for a pair whether it exists.
    package func noteEdit(of property: String, row: Int64, in table: Table, other: Int64 = 0, value: SQLValue)
        throws
    {
        try connection.run(
            EditLog.noting("?1", "?2", "?3", other: "?4", value: "?5"),
            [
                .text(table.name), .integer(row), .text(reader.view.storedName(of: property, in: table.name)),
                .integer(other), value,
            ])
    }

    /// Notes the target that a link had for the context which edits a row that is gone. That is no edit of the link.
    package func noteTarget(_ target: Int64, of link: String, row: Int64, in table: Table) throws {
        try connection.run(
            EditLog.keeping("?2", table.name, "?1", reader.view.storedName(of: link, in: table.name)),
            [.integer(row), .integer(target)])
    }

    /// Notes that a row is deleted along with another, through that one's `Entity.relationship`.
    package func noteCascade(to row: Int64, in table: Table, from parent: Int64, through path: String) throws
    {
        var note = EditLog.Note(entity: table.name, row: row, property: EditLog.Note.cascade)
        note.other = parent
        note.value = .text(path)
        try EditLog(reader).put(note)
    }

    /// Forgets why a row was deleted, now that it is back.
    package func forgetCascade(to row: Int64, in table: Table) throws {
        try connection.run(
            "DELETE FROM \(EditLog.table) WHERE entity = ?1 AND row = ?2 AND property = ?3",
            [.text(table.name), .integer(row), .text(EditLog.Note.cascade)])
    }

    /// Runs the steps of a migration, so that the log tells their writes from a user's.
    package func migrating(_ steps: () throws -> RecordedLayout) throws -> RecordedLayout {
        store.isMigrating = true
        defer { store.isMigrating = false }
        let log = EditLog(reader)
        if try log.exists { try log.setAuthor(.migration) }
        let result: RecordedLayout = try steps()
        if try log.exists { try log.setAuthor(.user) }
        return result
    }

    /// Keeps the files of rows that are about to be deleted, so that sync can bring the rows back.
    func keepFiles(of rows: [Int64], in table: Table) throws {
        guard !table.externalColumns.isEmpty, !isErasing, try logsEdits else { return }
        let (sql, arguments): (String, [SQLValue]) = table.select(table.externalColumns, of: rows)
        try connection.query(sql, arguments) { row in
            for offset in table.externalColumns.indices { try store.files.keep(row[offset + 1]) }
        }
    }
}
