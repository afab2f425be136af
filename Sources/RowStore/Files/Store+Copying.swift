import SwiftDataSQLite

extension Store {
    /// Returns a database in memory that has the tables of this store, which is in memory too. It is for simulations.
    package func copyToMemory() throws -> Connection {
        let copy = try Connection(path: nil)
        try connections.read { try $0.copy(to: copy) }
        return copy
    }
}
