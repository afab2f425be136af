import Foundation
import SwiftDataSQLite

/// A sync server in a SQLite file, which the processes of one machine can share, or in memory.
public actor LocalSyncServer: SyncServer {
    /// The application ID spells "SwSy".
    private static let format = FileFormat(
        name: "sync server's file", applicationID: 0x5377_5379, version: 1)

    /// Tables that a file need not have.
    private static let optionalTables: [String] = [
        "CREATE TABLE IF NOT EXISTS epochs (start INTEGER PRIMARY KEY, mark TEXT NOT NULL)",
        "CREATE TABLE IF NOT EXISTS pieces (value TEXT NOT NULL, number INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (value, number))",
    ]

    private static let batchCount: Int = 50
    private static let insertBatch: String =
        "INSERT OR IGNORE INTO records (name, revision, body) VALUES "
        + repeatElement("(?, ?, ?)", count: batchCount).joined(separator: ", ")

    let connection: Connection
    let place: String
    let signal: ServerSignal
    /// Whether this instance has started an epoch. See ``ServerToken``.
    private var hasEpoch: Bool = false

    private let actor: any Actor

    /// The executor that the server's calls take turns on.
    public nonisolated var unownedExecutor: UnownedSerialExecutor { actor.unownedExecutor }

    /// Creates a server in memory.
    public init() throws {
        try self.init(file: nil)
    }

    /// Opens the server in a file, creating it if need be.
    public init(url: URL) throws {
        try self.init(file: url)
    }

    /// A server in memory whose calls take turns with another actor's, so that a simulation never changes threads.
    package init(_ database: ConnectionBox, sharing actor: any Actor) {
        self.actor = actor
        place = "in memory"
        signal = ServerSignal(beside: nil)
        connection = database.connection
    }

    private init(file: URL?) throws {
        let place: String = file.map { "at \($0.path)" } ?? "in memory"
        actor = Turns()
        self.place = place
        signal = ServerSignal(beside: file)
        do {
            connection = try Self.openDatabase(file)
        } catch {
            throw SyncError(.serverFailure, "The sync server \(place) cannot be opened: \(error).")
        }
    }

    /// Opens a server's database, in a file or in memory, and makes the tables that it lacks.
    package static func openDatabase(_ file: URL?) throws -> Connection {
        let connection: Connection = try format.open(file) {
            try $0.run(
                "CREATE TABLE records (sequence INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, revision TEXT, body BLOB)"
            )
            try $0.run("CREATE TABLE server (identity TEXT)")
            try $0.run("INSERT INTO server VALUES (?1)", [.text(UUID().uuidString)])
        }
        for sql in optionalTables { try connection.run(sql) }
        return connection
    }

    /// The identity that the server was created with.
    public func identity() throws -> String {
        try naming { try connection.value("SELECT identity FROM server").text ?? "" }
    }

    /// Stores the records that are up to date, in one transaction.
    public func upload(_ records: [SyncRecord]) throws -> [UploadResult] {
        let results: [UploadResult] = try naming {
            guard !connection.hasLostItsFile else {
                throw SyncError(
                    .serverFailure,
                    "The file of the sync server \(place) was removed or replaced. Open it again.")
            }
            return try connection.transaction {
                if !hasEpoch { try ServerToken.startEpoch(in: connection) }
                return try stride(from: 0, to: records.count, by: Self.batchCount).flatMap {
                    try store(records[$0...].prefix(Self.batchCount))
                }
            }
        }
        hasEpoch = true
        signal.send()
        return results
    }

    /// Writes all that the server has to another database, or with `restoring` the other way.
    package func copy(with backup: ConnectionBox, restoring: Bool) throws {
        try naming {
            restoring
                ? try backup.connection.copy(to: connection) : try connection.copy(to: backup.connection)
        }
        if restoring { hasEpoch = false }
    }

    /// A batch of new records is one statement, since a statement costs more than a row.
    private func store(_ batch: ArraySlice<SyncRecord>) throws -> [UploadResult] {
        let revisions: [String] = batch.map { _ in String(UInt64.random(in: .min ... .max), radix: 36) }
        let rows: [[SQLValue]] = zip(batch, revisions).map { [.text($0.name), .text($1), .blob($0.body)] }
        if batch.count == Self.batchCount,
            batch.allSatisfy({ $0.revision == nil && $0.body.count <= SyncRecord.sizeLimit })
        {
            try connection.run(Self.insertBatch, Array(rows.joined()))
            if connection.changes == batch.count { return revisions.map { .accepted(revision: $0) } }
        }
        return try zip(batch, zip(rows, revisions)).map { record, new in
            guard record.body.count <= SyncRecord.sizeLimit else {
                return .rejected(reason: "it is over the size limit")
            }
            let sql: String =
                "SELECT name, revision, body FROM records WHERE name = ?1 AND revision NOT IN (?2, ?3)"
            if let other = try connection.firstRow(
                sql, [new.0[0], .text(record.revision ?? ""), new.0[1]], as: Self.record)
            {
                return .conflict(other)
            }
            try connection.run("REPLACE INTO records (name, revision, body) VALUES (?1, ?2, ?3)", new.0)
            return .accepted(revision: new.1)
        }
    }

    static func record(_ row: Statement) -> SyncRecord {
        SyncRecord(name: row[0].text ?? "", revision: row[1].text, body: row[2].blob ?? Data())
    }

    func naming<Result>(_ body: () throws -> Result) throws -> Result {
        do {
            return try body()
        } catch let error as SQLiteError {
            throw SyncError(.serverFailure, "The sync server \(place) failed: \(error).")
        }
    }
}

private actor Turns {}

/// A database in memory that only one server uses at a time.
package struct ConnectionBox: @unchecked Sendable {
    let connection: Connection

    package init(_ connection: Connection) {
        self.connection = connection
    }
}
