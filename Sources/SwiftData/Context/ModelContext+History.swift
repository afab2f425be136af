import Foundation
import RowStore

/// What a context tells its stores about itself.
public struct EditingState: Identifiable, Sendable {
    /// An identity that no other context has.
    public let id = UUID()
    /// The name that the history gives as the author of the context's saves.
    public var author: String?
}

extension ModelContext {
    /// The name that the history gives as the author of this context's saves.
    public var author: String? {
        get { editingState.author }
        set { editingState.author = newValue }
    }

    /// Returns saved transactions, by any context, process or sync.
    ///
    /// ```swift
    /// let transactions = try context.fetchHistory(
    ///     HistoryDescriptor<DefaultHistoryTransaction>(predicate: #Predicate { $0.token > token }))
    /// ```
    ///
    /// - Throws: ``SwiftDataError/historyTokenExpired`` if the transaction after the predicate's token is gone.
    /// - Complexity: O(the changes after the predicate's token), or of all changes if it has none.
    public func fetchHistory<T: HistoryTransaction>(_ descriptor: HistoryDescriptor<T>) throws -> [T] {
        try Callbacks.deferring {
            let found: [DefaultHistoryTransaction] = try HistoryQuery(descriptor, in: workspace.database)
                .transactions(checkingToken: true)
            // The models that the caller goes on to read must be no older than these transactions.
            processPendingChanges()
            return found as? [T] ?? []
        }
    }

    /// Deletes transactions from the history, at once. The models stay as they are.
    public func deleteHistory<T: HistoryTransaction>(_ descriptor: HistoryDescriptor<T>) throws {
        let database: Database = workspace.database
        try Callbacks.deferring {
            let query = try HistoryQuery(descriptor, in: database)
            let found: [DefaultHistoryTransaction]? =
                query.isForAll ? nil : try query.transactions(checkingToken: false)
            let stores: [Store] = database.stores.filter { store in
                found?.contains { $0.storeIdentifier == store.identity.text } ?? true
            }
            try database.checkAllowsSave(stores)
            try database.write(to: stores) { transactions in
                for transaction in transactions {
                    try transaction.deleteHistory(
                        found?.filter { $0.storeIdentifier == transaction.store.identity.text }.map(\.id))
                }
            }
        }
    }
}
