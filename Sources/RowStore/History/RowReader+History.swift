import SwiftDataSQLite

extension RowReader {
    /// The identifier of the store's newest transaction, deleted or not, or 0.
    package func newestHistoryID() throws -> Int64 {
        try store.history.newest(through: connection).id
    }

    /// The identifier up to which every transaction has been deleted from the history, or 0.
    package func historyFloor() throws -> Int64 {
        try store.history.storage.oldestID(through: connection).map { $0 &- 1 } ?? newestHistoryID()
    }

    /// Whether the file was put back from a backup that lacks a transaction. A later one may have its identifier.
    package func hasLostTransaction(_ id: Int64, at time: Int64) throws -> Bool {
        var isLost: Bool = try id > newestHistoryID()
        try store.history.storage.scan(after: id &- 1, since: .min, through: connection) { mark, _ in
            if mark.id == id { isLost = mark.time != time }
            return false
        }
        return isLost
    }

    /// Calls `body` with the transactions after an identifier and from a time on, the oldest first, until it returns false.
    package func forEachHistoryEntry(
        after id: Int64, since time: Int64 = .min, _ body: (HistoryEntry) throws -> Bool
    ) throws {
        try store.history.storage.scan(after: id, since: time, through: connection) { mark, bytes in
            try body(HistoryEntry(bytes, at: mark, store.catalog))
        }
    }
}
