import Foundation
import SwiftDataSQLite

/// A sync server in a SQLite file, which the processes of one machine can share, or in memory.
public actor LocalSyncServer: SyncServer {
    /// The application ID spells "SwSy".
    private static let format: FileFormat = FileFormat(
        name: "sync server's file", applicationID: 0x5377_5379, version: 1)

    /// Tables that a file need not have.
    private static let optionalTables: [String] = [
        "CREATE TABLE IF NOT EXISTS epochs (start INTEGER PRIMARY KEY, mark TEXT NOT NULL)",
        "CREATE TABLE IF NOT EXISTS pieces (value TEXT NOT NULL, number INTEGER NOT NULL, bytes BLOB NOT NULL, PRIMARY KEY (value, number))",
    ]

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
        (self.actor, place, signal, connection) = (
            actor, "in memory", ServerSignal(beside: nil), database.connection
        )
    }

    private init(file: URL?) throws {
        let place: String = file.map { "at \($0.path)" } ?? "in memory"
        (actor, self.place, signal) = (Turns(), place, ServerSignal(beside: file))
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
                return try records.map(store)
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

    private func store(_ record: SyncRecord) throws -> UploadResult {
        guard record.body.count <= SyncRecord.sizeLimit else {
            return .rejected(reason: "it is over the size limit")
        }
        let name: SQLValue = .text(record.name)
        let sql: String = "SELECT name, revision, body FROM records WHERE name = ?1 AND revision IS NOT ?2"
        if let other = try connection.firstRow(sql, [name, SQLValue(record.revision)], as: Self.record) {
            return .conflict(other)
        }
        let revision: String = String(UInt64.random(in: .min ... .max), radix: 36)
        try connection.run(
            "REPLACE INTO records (name, revision, body) VALUES (?1, ?2, ?3)",
            [name, .text(revision), .blob(record.body)])
        return .accepted(revision: revision)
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
