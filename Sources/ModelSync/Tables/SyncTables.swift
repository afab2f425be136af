import RowStore
import SwiftDataSQLite

/// Makes the tables in which a store keeps its sync. They never change within a format.
enum SyncTables {
    static let format: Int = 3

    /// A store of an earlier format has some of these already.
    private static let definitions: [String] = [
        #"CREATE TABLE IF NOT EXISTS "$sync.state" (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID"#,
        #"""
        CREATE TABLE "$sync.records" (id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL, row INTEGER,
          flags INTEGER NOT NULL, revision TEXT, edition INTEGER NOT NULL, awaited INTEGER, repairs INTEGER NOT NULL,
          deadSince INTEGER, ownDeletion INTEGER, formerBody BLOB, body BLOB NOT NULL, serverBody BLOB)
        """#,
        #"CREATE UNIQUE INDEX "$sync.byName" ON "$sync.records" (name)"#,
        #"CREATE INDEX "$sync.byRow" ON "$sync.records" (type, row) WHERE row IS NOT NULL"#,
        #"CREATE INDEX "$sync.unsent" ON "$sync.records" (id) WHERE flags & 1"#,
        #"CREATE TABLE "$sync.uploads" (number INTEGER PRIMARY KEY AUTOINCREMENT, unlisted TEXT NOT NULL)"#,
        #"CREATE INDEX "$sync.dead" ON "$sync.records" (deadSince) WHERE deadSince IS NOT NULL"#,
        #"""
        CREATE TABLE "$sync.dependents" (target TEXT NOT NULL, kind INTEGER NOT NULL, name TEXT NOT NULL,
          PRIMARY KEY (target, kind, name)) WITHOUT ROWID
        """#,
        #"CREATE TABLE "$sync.postponed" (name TEXT PRIMARY KEY) WITHOUT ROWID"#,
        #"""
        CREATE TABLE IF NOT EXISTS "$sync.parked" (name TEXT PRIMARY KEY, revision TEXT, version INTEGER NOT NULL,
          body BLOB NOT NULL)
        """#,
        #"""
        CREATE TABLE "$sync.problems" (name TEXT NOT NULL, step INTEGER NOT NULL, type TEXT, property TEXT,
          reason TEXT NOT NULL, PRIMARY KEY (name, step)) WITHOUT ROWID
        """#,
        #"CREATE TABLE "$sync.wanted" (name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (name, value)) WITHOUT ROWID"#,
        #"CREATE INDEX "$sync.wanted.value" ON "$sync.wanted" (value)"#,
        #"CREATE TABLE IF NOT EXISTS "$sync.files" (file TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID"#,
        #"CREATE INDEX IF NOT EXISTS "$sync.files.value" ON "$sync.files" (value)"#,
        #"CREATE TABLE "$sync.blobs" (value TEXT PRIMARY KEY, bytes BLOB NOT NULL)"#,
    ]

    /// The format of a store's tables, or 0 if it has none.
    static func format(in connection: Connection) throws -> Int {
        guard try connection.has("$sync.state") else { return 0 }
        guard let number = try SyncState(connection)[.format].flatMap(Int.init), (1...format).contains(number)
        else {
            throw SyncError(
                .unsupportedContainer,
                "A later release of the package has synced this store. Update the package.")
        }
        return number
    }

    static func create(in transaction: Transaction) throws {
        let connection: Connection = transaction.reader.connection
        for sql in definitions { try connection.run(sql) }
        try EditLog(transaction.reader).start()
        try SyncState(connection).set(.format, to: "\(format)")
    }
}
