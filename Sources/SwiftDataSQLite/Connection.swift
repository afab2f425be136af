import Foundation
import SwiftDataShims

/// A connection to one database. Its owner lets one thread use it at a time.
package final class Connection {
    package enum Mode {
        case readWrite
        /// Read and write, but fail if the file is missing.
        case existing
        case readOnly
        /// Read-only, with no side files. It is right only until it ``Connection/isOutdated``.
        case immutable
    }

    /// How long to wait for another process's write before giving up.
    package static let patience: Duration = .seconds(600)

    let handle: OpaquePointer?
    private let path: String?
    let mode: Mode
    /// `nil` unless the connection writes a file.
    private(set) var checkpointer: Checkpointer?
    /// The `-wal` file that a store's writer has open.
    private var logInode: ino_t?
    let callbacks = Callbacks()
    private var statements = StatementCache()

    /// Opens a file, or a database in memory if `path` is `nil`.
    package init(path: String?, mode: Mode = .readWrite) throws {
        var name: String = ":memory:"
        if let path {
            let safe = CharacterSet(charactersIn: "/")
            name = "file://" + (path.addingPercentEncoding(withAllowedCharacters: safe) ?? path)
            if mode == .immutable { name += "?immutable=1" }
        }
        let access: Int32 =
            switch mode {
            case .readWrite: SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
            case .existing: SQLITE_OPEN_READWRITE
            case .readOnly, .immutable: SQLITE_OPEN_READONLY
            }
        var handle: OpaquePointer?
        let code: Int32 = sqlite3_open_v2(name, &handle, access | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nil)
        self.handle = handle
        self.path = path
        self.mode = mode
        guard code == SQLITE_OK else { throw SQLiteError(code: code, connection: handle) }
        sqlite3_extended_result_codes(handle, 1)
        // Without this, a quoted name that matches no column is read as a string.
        swiftdata_set_option(handle, SQLITE_DBCONFIG_DQS_DML, 0)
        swiftdata_set_option(handle, SQLITE_DBCONFIG_DQS_DDL, 0)
        installCallbacks()
        if mode == .immutable { try takeSharedLock() }
        if path != nil && access != SQLITE_OPEN_READONLY { checkpointer = Checkpointer(of: handle) }
    }

    deinit {
        statements = StatementCache()
        // The last connection to close folds the log into the file, and that should be this one.
        checkpointer = nil
        sqlite3_close_v2(handle)
    }

    /// Opens another connection to the same file.
    package func reopened() throws -> Connection {
        guard isOutdated else {
            return try Connection(path: path, mode: mode == .readWrite ? .existing : mode)
        }
        let successor = try Connection(path: path, mode: .readOnly)
        // Its first read takes a lock of its own, which keeps the side files there once this one has closed.
        try successor.run("PRAGMA schema_version")
        return successor
    }

    /// Where the `-wal` file is, or would be.
    var logPath: String? {
        path == nil ? nil : String(cString: sqlite3_db_filename(handle, "main")) + "-wal"
    }

    /// Whether the file, or its log, was removed or replaced since it was opened. Writes would then reach no one.
    package var hasLostItsFile: Bool {
        guard let name = sqlite3_db_filename(handle, "main"), path != nil else { return false }
        var hasMoved: Int32 = 0
        sqlite3_file_control(handle, "main", SQLITE_FCNTL_HAS_MOVED, &hasMoved)
        return hasMoved != 0 || (mode == .readWrite && Self.inode(of: sqlite3_filename_wal(name)) != logInode)
    }

    /// Lets ``hasLostItsFile`` tell the log that is open now from a later one of the same name.
    func rememberLog() {
        logInode = logPath?.withCString(Self.inode)
    }

    private static func inode(of path: UnsafePointer<CChar>) -> ino_t? {
        var status = stat()
        return stat(path, &status) == 0 ? status.st_ino : nil
    }

    /// The rows that statements have inserted, updated or deleted, as SQLite counts them.
    package var totalChanges: Int { Int(sqlite3_total_changes(handle)) }

    /// The rows that the last statement inserted, updated or deleted.
    package var changes: Int { Int(sqlite3_changes(handle)) }

    package var lastRowID: Int64 { sqlite3_last_insert_rowid(handle) }

    package var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }

    /// Called with each statement that is asked for.
    package var trace: ((String) -> Void)?

    package func statement(_ sql: String) throws -> Statement {
        trace?(sql)
        if let statement = statements.idleStatement(sql) { return statement }
        let statement = try Statement(sql, connection: handle)
        statements.add(statement, for: sql)
        return statement
    }

    package func run(_ sql: String, _ arguments: [SQLValue] = []) throws {
        try statement(sql).run(arguments)
    }

    package func query(_ sql: String, _ arguments: [SQLValue] = [], row: (Statement) throws -> Void) throws {
        try statement(sql).run(arguments, row: row)
    }

    /// Calls `row` with each row, until it returns `false`.
    package func scan(_ sql: String, _ arguments: [SQLValue], row: (Statement) throws -> Bool) throws {
        try statement(sql).scan(arguments, row: row)
    }

    package func rows<Row>(
        _ sql: String, _ arguments: [SQLValue] = [], as transform: (Statement) throws -> Row
    ) throws -> [Row] {
        var rows: [Row] = []
        try query(sql, arguments) { rows.append(try transform($0)) }
        return rows
    }

    package func firstRow<Row>(
        _ sql: String, _ arguments: [SQLValue], as transform: (Statement) throws -> Row
    ) throws -> Row? {
        var first: Row?
        try scan(sql, arguments) { row in
            first = .some(try transform(row))
            return false
        }
        return first
    }

    /// The first column of every row, with NULL as 0.
    package func integers(_ sql: String, _ arguments: [SQLValue] = []) throws -> [Int64] {
        try rows(sql, arguments) { $0.integer(at: 0) }
    }

    /// The first column of a query that has at most one row, or NULL.
    package func value(_ sql: String, _ arguments: [SQLValue] = []) throws -> SQLValue {
        var value: SQLValue = .null
        try query(sql, arguments) { value = $0[0] }
        return value
    }

    /// Runs `body` under the write lock, all or nothing. Transactions can nest.
    package func transaction<Result>(_ body: () throws -> Result) throws -> Result {
        let isNested: Bool = isInTransaction
        try run(isNested ? "SAVEPOINT nested" : "BEGIN IMMEDIATE")
        return try finishTransaction(isNested: isNested, body)
    }

    /// Runs a statement that takes the write lock, unless that means waiting for another process.
    package func runIfFree(_ sql: String) throws -> Bool {
        callbacks.waitsForLocks = false
        defer { callbacks.waitsForLocks = true }
        do {
            try run(sql)
            return true
        } catch let error as SQLiteError where error.code == SQLITE_BUSY {
            return false
        }
    }

    /// Runs `body` in the transaction that was just started, and commits it or rolls it back.
    package func finishTransaction<Result>(isNested: Bool = false, _ body: () throws -> Result) throws
        -> Result
    {
        do {
            let result: Result = try body()
            try run(isNested ? "RELEASE nested" : "COMMIT")
            return result
        } catch {
            // After some failures SQLite has already rolled back, and these then fail harmlessly.
            try? run(isNested ? "ROLLBACK TO nested" : "ROLLBACK")
            if isNested { try? run("RELEASE nested") }
            throw error
        }
    }

    /// Runs `body` so that all its statements see the database as it is now.
    package func snapshot<Result>(_ body: () throws -> Result) throws -> Result {
        guard !isInTransaction, path != nil else { return try body() }
        try run("BEGIN")
        defer { try? run("COMMIT") }
        // A transaction picks its moment at its first read.
        try run("PRAGMA schema_version")
        return try body()
    }

    /// Tries something that another process can hold up. Returns false if ``patience`` runs out first.
    package static func retry(until succeeds: () throws -> Bool) rethrows -> Bool {
        let deadline: ContinuousClock.Instant = .now + patience
        while try !succeeds() {
            guard .now < deadline else { return false }
            nap()
        }
        return true
    }

    /// Sleeps between two tries for a lock. Short, random naps give each waiting process the same chance.
    static func nap() {
        usleep(.random(in: 100...1500))
    }
}
