import Foundation
import RowStore

extension ModelContainer {
    /// Returns the identity of a configuration's store, as identifiers and the history give it.
    public func storeIdentifier(forConfigurationNamed name: String) -> String? {
        zip(database.configurations, database.stores).first { $0.0.name == name }?.1.identity.text
    }

    /// Returns the name of the configuration whose store has an identity.
    public func configurationName(forStoreIdentifier identifier: String) -> String? {
        zip(database.configurations, database.stores).first { $0.1.identity.text == identifier }?.0.name
    }

    /// Empties the stores: their models, external data and history. The container can still be used.
    ///
    /// When it returns, the stores' files hold nothing of what was erased. For that it waits for reads that are under way.
    ///
    /// A store that synced forgets that it did. Other devices lose nothing, and a new engine downloads it all again.
    public func erase() throws {
        try database.checkAllowsSave(database.stores)
        try Callbacks.deferring {
            _ = try database.write(to: database.stores) { transactions in
                for transaction in transactions { try transaction.erase() }
            }
            database.erasureCount.add(1, ordering: .relaxed)
            for store in database.stores {
                try Database.naming([store.url], .storeFailure, "cleared of its erased data") {
                    try store.removeErasedContent()
                }
            }
        }
    }

    /// Does what ``erase()`` does, and writes any error to standard error.
    public func deleteAllData() {
        do {
            try erase()
        } catch {
            try? FileHandle.standardError.write(
                contentsOf: Data("SwiftData: deleteAllData failed: \(error)\n".utf8))
        }
    }
}
