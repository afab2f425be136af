import SwiftDataSQLite

extension Transaction {
    /// Deletes some transactions from the history, or with `nil` all.
    package func deleteHistory(_ ids: [Int64]?) throws {
        try store.history.storage.delete(ids, through: connection)
    }

    /// Keeps the preserved values of rows that are about to be deleted.
    func keepTombstones(of rows: [Int64], in table: Table) throws {
        guard !isErasing, let columns = reader.view.preservedColumns[table] else { return }
        for row in rows {
            // A row whose file is lost can still be deleted.
            guard let values = try? reader.values(of: columns, in: row, table, complete: { $0 }) else {
                continue
            }
            tombstones.append(Tombstone(table: table, row: row, values: Array(zip(columns, values))))
        }
    }

    /// The last write of a transaction. Returns `nil` if it changed no model.
    func writeHistory(of named: [Commit.TableChanges], author: String?) throws -> HistoryMark? {
        guard store.history.isWritten else { return nil }
        let (tables, pairs) = reader.view.isExact ? (named, pairs) : storedChanges
        guard !pairs.isEmpty || tables.indices.contains(where: { !tables[$0].isEmpty }) else {
            // The count is for other processes, which cannot reach a store in memory.
            if store.url != nil && (isErasing || connection.totalChanges != changeCountAtStart) {
                try store.history.countQuietCommit(through: connection)
            }
            return nil
        }
        let entry: [UInt8]? =
            isErasing ? nil : HistoryEntry.bytes(of: tables, pairs, tombstones, author: author)
        return try store.history.append(entry, through: connection)
    }
}
