import Foundation
import SwiftDataSQLite

/// Writes a store's history, and reads from it what others have committed. It is guarded as the idle writer is.
///
/// An earlier release, or any SQLite tool, can write to the file and leave no history. SQLite counts every commit,
/// and this release counts its own: the newest identifier, plus `$metadata`'s count of those that changed no model.
/// While the difference between the two counts stays the same, the history is complete.
package final class HistoryLog {
    /// What others have committed since the last look.
    enum OutsideCommits {
        case commits([Commit])
        case unknown
    }

    /// Reading more than this to follow others would keep readers waiting.
    private static let outsideByteLimit: Int64 = 1 << 20

    package var limits = HistoryLimits()
    /// False until the store is open, so a migration leaves no history.
    package var isWritten: Bool = false

    let storage: any HistoryStorage
    private let store: StoreIdentity
    private var last: HistoryMark
    /// What the transaction under way has written.
    private var pending: HistoryMark?
    private var uncountedCommits: UInt32?
    private var bytesSincePruning: Int64 = 0

    init(of store: StoreIdentity, isInMemory: Bool) {
        self.store = store
        storage = isInMemory ? HistoryArray(of: store) : HistoryTable(of: store)
        last = HistoryMark(store: store, id: 0, time: 0)
    }

    /// Adds an entry, or with `nil` the place of one that cannot be read.
    func append(_ entry: [UInt8]?, through writer: Connection) throws -> HistoryMark {
        let previous: HistoryMark = pending ?? last
        let now = Int64(Date.timeIntervalSinceReferenceDate * 1e6)
        let mark = HistoryMark(
            store: store, id: previous.id &+ 1, time: max(now, previous.time &+ 1))
        try storage.append(entry, at: mark, through: writer)
        bytesSincePruning += Int64(entry?.count ?? 0)
        if mark.id % (limits.count / 10 + 1) == 0 || bytesSincePruning > limits.bytes / 10 {
            bytesSincePruning = 0
            try storage.prune(upTo: mark.id, limits, through: writer)
        }
        pending = mark
        return mark
    }

    /// Counts a commit that changed no model.
    func countQuietCommit(through writer: Connection) throws {
        try writer.run(
            #"INSERT INTO "$metadata" VALUES ('quiet', 1) ON CONFLICT (key) DO UPDATE SET value = value + 1"#)
    }

    func endTransaction(didCommit: Bool) {
        if let mark = pending.take(), didCommit { last = mark }
        storage.endTransaction(didCommit: didCommit, lastCommitted: last.id)
    }

    /// The newest transaction, deleted or not. Before the first, its identifier is 0.
    func newest(through reader: Connection) throws -> HistoryMark {
        // No one else writes a store in memory, and its readers take turns with its writer.
        guard let table = storage as? HistoryTable else { return pending ?? last }
        return try table.newest(through: reader) ?? HistoryMark(store: store, id: 0, time: 0)
    }

    /// Moves on to the present, and returns what was committed since the last look.
    func catchUp(through writer: Connection, _ catalog: Catalog, isFirstLook: Bool) throws -> OutsideCommits {
        let (state, commitCount):
            ((newest: HistoryMark, counted: Int64, outsideCommits: OutsideCommits), UInt32?) =
                try writer.snapshotCountingCommits {
                    let newest: HistoryMark = try self.newest(through: writer)
                    let quiet: Int64 = try writer.metadata("quiet").flatMap { Int64($0) } ?? 0
                    return (
                        newest, newest.id &+ quiet,
                        isFirstLook ? .unknown : try outsideCommits(upTo: newest, writer, catalog)
                    )
                }
        let uncounted: UInt32? = commitCount.map { $0 &- UInt32(truncatingIfNeeded: state.counted) }
        let isComplete: Bool = uncounted != nil && uncounted == uncountedCommits
        last = state.newest
        uncountedCommits = uncounted
        return isComplete ? state.outsideCommits : .unknown
    }

    private func outsideCommits(upTo newest: HistoryMark, _ writer: Connection, _ catalog: Catalog) throws
        -> OutsideCommits
    {
        guard newest.id > last.id else { return newest.id == last.id ? .commits([]) : .unknown }
        guard try HistoryTable.size(after: last.id, writer) <= Self.outsideByteLimit else { return .unknown }
        var commits: [Commit] = []
        try storage.scan(after: last.id, since: .min, through: writer) { mark, bytes in
            if let entry = try? HistoryEntry(bytes, at: mark, catalog) { commits.append(entry.commit) }
            return true
        }
        return Int64(commits.count) == newest.id &- last.id ? .commits(commits) : .unknown
    }
}
