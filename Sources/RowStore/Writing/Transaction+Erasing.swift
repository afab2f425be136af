import Foundation
import SwiftDataSQLite

extension Transaction {
    /// Deletes every row, every file and the history, and drops the tables and triggers that others have added.
    ///
    /// Sync's go first, so that it takes none of this for deletions to send. Once the transaction has committed, call
    /// ``Store/removeErasedContent()``.
    package func erase() throws {
        let added: [String] = try connection.rows(
            """
            SELECT type, name FROM sqlite_master WHERE type IN ('table', 'trigger') AND name LIKE '$%'
            AND name NOT IN ('$metadata', '$history') ORDER BY type DESC
            """
        ) { "DROP \($0[0].text ?? "") \(($0[1].text ?? "").quoted)" }
        for statement in added { try connection.run(statement) }
        isErasing = true
        for table in store.catalog.tables.values {
            try delete(connection.integers("SELECT \(Table.id) FROM \(table.quotedName)"), from: table)
        }
        // That leaves the pairs, and the tables of models that this process does not have.
        let tables: [String] = try connection.rows(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '$*' AND name NOT GLOB 'sqlite_*'"
        ) { $0[0].text ?? "" }
        for table in tables { try connection.run("DELETE FROM \(table.quoted)") }
        store.files.removeAll(except: [])
        try deleteHistory(nil)
        try connection.setMetadata("erased", to: "\(Date.timeIntervalSinceReferenceDate)")
    }
}

extension RowReader {
    /// When the store was last erased, if ever.
    package func lastErasure() throws -> Date? {
        try connection.metadata("erased").flatMap(Double.init).map(Date.init(timeIntervalSinceReferenceDate:))
    }
}

extension Store {
    /// Removes what erasing leaves on the disk: free pages, the log, deleted rows' files, and values that were on their way in.
    package func removeErasedContent() throws {
        for folder in [incomingFolder, deletedFolder].compactMap(\.self) {
            do {
                try FileManager.default.removeItem(at: folder)
            } catch CocoaError.fileNoSuchFile {
            } catch {
                throw StoreError(file: folder, error)
            }
        }
        try connections.removeDeletedContent()
    }
}
