import Foundation
import RowStore

/// The changes of one save, or of one batch that sync brought, in one store.
public struct DefaultHistoryTransaction: HistoryTransaction {
    /// When it was saved.
    public let timestamp: Date
    /// One change for each model: the insertions, then the updates, then the deletions.
    public let changes: [HistoryChange]
    /// Its place in the history.
    public let token: DefaultHistoryToken
    /// Its number in its store, from 1.
    public let transactionIdentifier: Int64
    /// The identity of its store.
    public let storeIdentifier: String
    /// The name of the program that saved it.
    public let bundleIdentifier: String
    /// The number of the process that saved it.
    public let processIdentifier: String
    /// The ``ModelContext/author`` that saved it.
    public let author: String?

    /// The same as ``transactionIdentifier``.
    public var id: Int64 { transactionIdentifier }

    init(_ entry: HistoryEntry, in database: Database, _ classes: RowClasses) throws {
        timestamp = Date(timeIntervalSinceReferenceDate: Double(entry.mark.time) / 1e6)
        changes = try ModelChanges(entry, in: database, classes).historyChanges()
        token = DefaultHistoryToken(entry.mark)
        transactionIdentifier = entry.mark.id
        storeIdentifier = entry.mark.store.text
        bundleIdentifier = entry.program
        processIdentifier = entry.process
        author = entry.author
    }

    /// Returns whether two values stand for one transaction.
    public static func == (lhs: Self, rhs: Self) -> Bool {
        lhs.token == rhs.token
    }

    /// Hashes the token.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(token)
    }
}

/// The place of a ``DefaultHistoryTransaction``. Encode it to go on from there at the next launch.
public struct DefaultHistoryToken: HistoryToken {
    let store: String
    let transaction: Int64
    let time: Int64

    /// The number of the transaction.
    public var id: Int { Int(truncatingIfNeeded: transaction) }
    /// The number of the transaction, by the identity of its store.
    public var tokenValue: [String: Int64]? { [store: transaction] }

    init(_ mark: HistoryMark) {
        store = mark.store.text
        transaction = mark.id
        time = mark.time
    }

    /// Orders the tokens of one store as their transactions were saved, and those of two by the clock.
    public static func < (lhs: Self, rhs: Self) -> Bool {
        (lhs.time, lhs.store, lhs.transaction) < (rhs.time, rhs.store, rhs.transaction)
    }
}

/// Which transactions to fetch or delete.
public struct HistoryDescriptor<TransactionType: HistoryTransaction> {
    /// Which transactions match, or `nil` for all.
    public var predicate: Predicate<TransactionType>?
    /// The most transactions to take, or 0 for no limit.
    public var fetchLimit: UInt64 = 0
    /// The order. With none, the oldest comes first.
    public var sortBy: [SortDescriptor<TransactionType>]

    /// Creates a descriptor.
    public init(predicate: Predicate<TransactionType>? = nil, sortBy: [SortDescriptor<TransactionType>] = [])
    {
        self.predicate = predicate
        self.sortBy = sortBy
    }
}
