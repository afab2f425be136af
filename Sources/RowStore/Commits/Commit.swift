/// All that one transaction changed.
package struct Commit: Sendable {
    package struct Update: Sendable {
        package let row: Int64
        package let columns: [Int]
    }

    /// A row that a link column has started or stopped pointing at.
    package struct LinkTarget: Equatable, Sendable {
        package let column: Int
        package let row: Int64
    }

    package struct TableChanges: Sendable {
        package let store: StoreIdentity
        package let table: Table
        package var inserted: [Int64] = []
        package var updated: [Update] = []
        package var deleted: [Int64] = []
        package var linkTargets: [LinkTarget] = []

        var isEmpty: Bool { inserted.isEmpty && updated.isEmpty && deleted.isEmpty }
    }

    /// A pair that was added or removed, with its ends as `edges` sees them.
    package struct Pair: Sendable {
        package let edges: Edges
        package let owner: Int64
        package let target: Int64
    }

    /// Counts a feed's commits from 1. Those of one store are numbered in the order in which they happen.
    /// Another process's have 0.
    package let sequence: UInt64
    /// What wrote it, such as a context, so that it can tell its own commits from the others.
    package let author: ObjectIdentifier?
    package let tables: [TableChanges]
    package let pairs: [Pair]
    /// Its place in the history of each store whose models it changed.
    package var marks: [HistoryMark] = []
    /// What its deleted rows have left, if it is this process's.
    package var tombstones: [Tombstone] = []

    var size: Int {
        tables.reduce(pairs.count) {
            $0 + $1.inserted.count + $1.updated.count + $1.deleted.count + $1.linkTargets.count
        }
    }
}
