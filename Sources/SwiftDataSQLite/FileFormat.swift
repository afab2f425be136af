import Foundation
import SwiftDataShims

/// A kind of database file, known by its `application_id` and `user_version`.
package struct FileFormat: Sendable {
    /// Why a file is not opened. The file is left as it was.
    package struct Refusal: Error, CustomStringConvertible {
        package let description: String
        /// Whether the file is broken, and not merely out of reach or of another format.
        package var isDamage: Bool = false
        /// Whether the file is a sound database of another kind.
        package var isForeign: Bool = false
    }

    private let name: String
    private let applicationID: Int64
    private let version: Int64

    package init(name: String, applicationID: Int64, version: Int64) {
        self.name = name
        self.applicationID = applicationID
        self.version = version
    }

    /// Opens a database of this format, with the settings that make each commit durable.
    ///
    /// - Parameters:
    ///   - url: The file, or `nil` for a database in memory.
    ///   - isReadOnly: Whether to leave the file unwritten. It must then exist.
    ///   - makesNoFiles: Whether a reader must leave the folder as it is. One that is not the file's owner always does.
    ///   - library: The build of SQLite, which is checked first.
    ///   - create: Makes the tables of a new database, in the transaction that stamps it.
    package func open(
        _ url: URL?, isReadOnly: Bool = false, makesNoFiles: Bool = false, library: SQLiteLibrary = .linked,
        create: (Connection) throws -> Void
    ) throws
        -> Connection
    {
        if let problem = library.problem { throw Refusal(description: problem) }
        let connection: Connection =
            try url.map { try connect(to: $0, isReadOnly, makesNoFiles) } ?? Connection(path: nil)
        if url != nil && isReadOnly {
            guard try !isBlank(connection) else {
                throw Refusal(description: "it is empty, and read-only", isDamage: true)
            }
            return connection
        }
        try useWriteAheadLog(connection)
        try connection.run("PRAGMA synchronous = FULL")
        if try isBlank(connection) {
            try connection.transaction {
                guard try isBlank(connection) else { return }
                try connection.run("PRAGMA application_id = \(applicationID)")
                try connection.run("PRAGMA user_version = \(version)")
                try create(connection)
            }
        }
        connection.rememberLog()
        return connection
    }

    private func connect(to url: URL, _ isReadOnly: Bool, _ makesNoFiles: Bool) throws -> Connection {
        guard url.isFileURL else { throw Refusal(description: "its URL is not a file URL") }
        if !isReadOnly { try FilePermissions.createDatabase(at: url) }
        let file: URL = url.absoluteURL.resolvingSymlinksInPath()
        let obstacle: String? = Self.obstacleToWriting(file)
        if let obstacle, !isReadOnly { throw Refusal(description: obstacle) }
        // Sizes come from `stat`: closing a second descriptor of the file would drop this process's locks.
        let hasLog: Bool = Self.size(of: file.path + "-wal") > 0
        // SQLite takes a file of one byte for an empty one, and reads a last page that was cut as zeros.
        let size: Int = Self.size(of: file.path)
        let mayMakeFiles: Bool = obstacle == nil && Self.isOwn(file) && (hasLog || !makesNoFiles)
        let connection: Connection =
            isReadOnly && !mayMakeFiles
            ? try .readingWithoutSideFiles(path: file.path)
            : try Connection(path: file.path, mode: isReadOnly ? .readOnly : .readWrite)
        do {
            _ = try isBlank(connection)
            if hasLog { try checkLog(of: file, through: connection) }
            let pageSize = Int(try connection.value("PRAGMA page_size").integer ?? 1)
            guard size % pageSize == 0 || hasLog else {
                throw Refusal(description: "it is truncated, or no database", isDamage: true)
            }
        } catch {
            if hasLog { swiftdata_set_option(connection.handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1) }
            guard (error as? SQLiteError)?.code == SQLITE_CORRUPT else { throw error }
            throw Refusal(description: "it is truncated or damaged (\(error))", isDamage: true)
        }
        return connection
    }

    /// SQLite would drop the commits that damage hides, and then write over them or delete the log.
    private func checkLog(of file: URL, through connection: Connection) throws {
        // After a commit by a connection that is still open, SQLite goes by its index and does not read the log again.
        guard try connection.value("PRAGMA journal_mode").text == "wal",
            swiftdata_commit_count(connection.handle) <= 0,
            let offset = try WriteAheadLog(ofDatabaseAt: file).offsetOfDamage()
        else { return }
        throw Refusal(
            description:
                "its -wal file is damaged, and SQLite would drop the saves that come after the damage. "
                + "Restore a backup, or cut that file to \(offset) bytes to go on without them",
            isDamage: true)
    }

    /// Whether the database is still to be made. Throws if it is of another format, or a newer one.
    private func isBlank(_ connection: Connection) throws -> Bool {
        let sql: String = """
            SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
            FROM pragma_application_id, pragma_user_version
            """
        let header: [Int64] = try connection.rows(sql) { (0..<3).map($0.integer) }.flatMap { $0 }
        if header == [0, 0, 0] { return true }
        guard header[0] == applicationID else {
            throw Refusal(description: "it is another program's database, not a \(name)", isForeign: true)
        }
        guard header[1] <= version else {
            throw Refusal(
                description: "its format, \(header[1]), is newer than \(version); update the package")
        }
        return false
    }

    /// SQLite does not call the busy handler for this change, so processes that start together retry.
    private func useWriteAheadLog(_ connection: Connection) throws {
        let deadline: ContinuousClock.Instant = .now + Connection.patience
        while true {
            do {
                return try connection.run("PRAGMA journal_mode = WAL")
            } catch let error as SQLiteError where error.code == SQLITE_BUSY && .now < deadline {
                Connection.nap()
            }
        }
    }

    /// SQLite would open a file that it cannot write all the same, and leave side files that its owner cannot write.
    private static func obstacleToWriting(_ file: URL) -> String? {
        if access(file.deletingLastPathComponent().path, W_OK) != 0 { return "its folder is read-only" }
        return access(file.path, W_OK) != 0 && errno != ENOENT ? "this user may not write its file" : nil
    }

    /// Whether the side files that this process makes would be the file's owner's. SQLite gives root's away.
    private static func isOwn(_ file: URL) -> Bool {
        var status = stat()
        return stat(file.path, &status) == 0 && [0, status.st_uid].contains(geteuid())
    }

    static func size(of path: String) -> Int {
        var status = stat()
        return stat(path, &status) == 0 ? Int(status.st_size) : 0
    }
}
