import Foundation
import SwiftDataShims

// Reading a database without making its `-wal` and `-shm` files.
//
// A reader makes them if they are missing. It cannot in a folder that it may not write, and those of another user would
// make the owner's saves fail. While they are missing the file has no writer, so it is read as immutable, under a shared
// lock. A writer that comes later makes both before it writes, and that lock keeps it from removing them. So for as long
// as they are missing the file is unchanged, and from then on an ordinary read-only connection can use them.
extension Connection {
    /// Opens a file to read, and makes no file beside it.
    static func readingWithoutSideFiles(path: String) throws -> Connection {
        let connection = try Connection(path: path, mode: .immutable)
        let hasLog: Bool = connection.logPath.map(FileFormat.size) ?? 0 > 0
        if connection.isOutdated { return try connection.reopened() }
        guard !hasLog else {
            throw FileFormat.Refusal(
                description: "its -wal file cannot be read without a -shm file; open it once as a user "
                    + "who owns it and can write it")
        }
        // Without a log, the lock would keep every writer out.
        return connection.usesLog ? connection : try Connection(path: path, mode: .readOnly)
    }

    package var isImmutable: Bool { mode == .immutable }

    /// Whether the file is read as immutable, and another connection may be writing it. Then use ``reopened()``.
    package var isOutdated: Bool {
        guard mode == .immutable, let logPath else { return false }
        return access(logPath.dropLast(3) + "shm", F_OK) == 0 && access(logPath, F_OK) == 0
    }

    /// Differs after another connection has committed, and from that of the outdated connection that this replaced.
    package func dataVersion() throws -> Int64 {
        mode == .immutable ? -1 : try value("PRAGMA data_version").integer ?? 0
    }

    /// Takes the lock that SQLite skips for an immutable file. Closing the connection releases it.
    func takeSharedLock() throws {
        guard let file, let lock = file.pointee.pMethods?.pointee.xLock else { return }
        // Any other failure means a file system that has no locks, such as some read-only ones.
        guard Self.retry(until: { lock(file, SQLITE_LOCK_SHARED) != SQLITE_BUSY }) else {
            throw FileFormat.Refusal(description: "another process has kept it locked for ten minutes")
        }
    }

    /// Whether the file's header says that it is in WAL mode. An immutable connection's `journal_mode` does not.
    private var usesLog: Bool {
        var writeVersion: UInt8 = 0
        _ = file?.pointee.pMethods?.pointee.xRead(file, &writeVersion, 1, 18)
        return writeVersion == 2
    }

    /// SQLite's own descriptor of the file. Closing another would drop this process's locks.
    var file: UnsafeMutablePointer<sqlite3_file>? {
        var file: UnsafeMutablePointer<sqlite3_file>?
        sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, &file)
        return file
    }
}
