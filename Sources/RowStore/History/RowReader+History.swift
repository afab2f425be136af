import SwiftDataSQLite

extension RowReader {
    /// The identifier of the store's newest transaction, deleted or not, or 0.
    package func newestHistoryID() throws -> Int64 {
        try store.history.newest(through: connection).id
    }

    /// The identifier up to which every transaction has been deleted from the history, or 0.
    package func historyFloor() throws -> Int64 {
        try store.history.shelf.oldestID(through: connection).map { $0 &- 1 } ?? newestHistoryID()
    }

    /// Calls `body` with the transactions after an identifier and from a time on, the oldest first, until it returns false.
    package func forEachHistoryEntry(
        after id: Int64, since time: Int64 = .min, _ body: (HistoryEntry) throws -> Bool
    ) throws {
        try store.history.shelf.scan(after: id, since: time, through: connection) { mark, bytes in
            try body(HistoryEntry(bytes, at: mark, store.catalog))
        }
    }
}
