import SwiftDataSQLite

/// How much history a store keeps: the newest transactions, as far as they fit in the bytes.
package struct HistoryLimits {
    package var count: Int64 = 10_000
    package var bytes: Int64 = 64 << 20
}

/// Where a store keeps the entries of its history. A change takes effect if the transaction under way commits.
protocol HistoryStorage: AnyObject {
    /// Adds an entry, or with `nil` the place of one that cannot be read.
    func append(_ entry: [UInt8]?, at mark: HistoryMark, through writer: Connection) throws
    /// Drops the oldest entries that are over the limits. The newest always stays.
    func prune(upTo newest: Int64, _ limits: HistoryLimits, through writer: Connection) throws
    /// Deletes some entries, or with `nil` all.
    func delete(_ ids: [Int64]?, through writer: Connection) throws
    /// `id` is that of the newest transaction that has committed.
    func endTransaction(didCommit: Bool, lastCommitted id: Int64)

    /// The identifier of the oldest entry that can be read.
    func oldestID(through reader: Connection) throws -> Int64?
    /// Calls `body` with the entries after an identifier and from a time on, oldest first, until it returns false.
    func scan(
        after id: Int64, since time: Int64, through reader: Connection,
        _ body: (HistoryMark, [UInt8]) throws -> Bool
    ) throws
}
