import SwiftDataSQLite

/// The history of a store in memory. No other process can read it, and a row would cost a small save a third more.
///
/// Such a store has one connection, whose lock guards this too.
final class HistoryArray: HistoryStorage {
    /// The size is beside the bytes so that adding sizes up need not visit each array.
    private typealias Entry = (id: Int64, time: Int64, size: Int, bytes: [UInt8])

    private let store: StoreIdentity
    /// Those that can be read, oldest first.
    private var entries: [Entry] = []
    /// The deletions that wait for the commit.
    private var deletions: [(inout [Entry]) -> Void] = []

    init(of store: StoreIdentity) {
        self.store = store
    }

    func append(_ entry: [UInt8]?, at mark: HistoryMark, through writer: Connection) {
        if let entry { entries.append((mark.id, mark.time, entry.count, entry)) }
    }

    func prune(upTo newest: Int64, _ limits: HistoryLimits, through writer: Connection) {
        deletions.append { entries in
            var size: Int64 = 0
            let lastDropped: Int? = entries.lastIndex {
                size += Int64($0.size)
                return $0.id < newest && (size > limits.bytes || $0.id <= newest - limits.count)
            }
            if let lastDropped { entries.removeSubrange(...lastDropped) }
        }
    }

    func delete(_ ids: [Int64]?, through writer: Connection) {
        let deletedIDs = Set<Int64>(ids ?? entries.map(\.id))
        deletions.append { $0.removeAll { deletedIDs.contains($0.id) } }
    }

    func endTransaction(didCommit: Bool, lastCommitted id: Int64) {
        if didCommit {
            for deletion in deletions { deletion(&entries) }
        } else {
            entries.removeLast(entries.count - offset(after: id))
        }
        if !deletions.isEmpty { deletions = [] }
    }

    func oldestID(through reader: Connection) -> Int64? { entries.first?.id }

    func scan(
        after id: Int64, since time: Int64, through reader: Connection,
        _ body: (HistoryMark, [UInt8]) throws -> Bool
    ) rethrows {
        for entry in entries[offset(after: id)...] where entry.time >= time {
            guard try body(HistoryMark(store: store, id: entry.id, time: entry.time), entry.bytes) else {
                return
            }
        }
    }

    private func offset(after id: Int64) -> Int {
        entries.lastIndex { $0.id <= id }.map { $0 + 1 } ?? 0
    }
}
