import SwiftDataShims

/// Copies a database's log into its file, and only while nothing can commit.
///
/// SQLite's own checkpoints run beside other connections' commits. Before 3.51.3 that can lose them, which SQLite
/// calls the WAL-reset bug. For example:
///
/// 1. A starts a checkpoint, and reads that the log has 1,000 frames. B has just copied them all.
/// 2. B commits. Since all was copied, it starts the log again from frame 1.
/// 3. A goes on, and records that 1,000 frames are copied. No checkpoint will copy B's next 1,000.
///
/// So a second connection holds the write lock for the whole checkpoint, which makes step 2 wait. The one that
/// checkpoints cannot hold it, since it must be in no transaction. The checkpoint that SQLite runs when the last
/// connection closes is safe as it is: it has the file to itself.
final class Checkpointer {
    /// SQLite's default: about 4 MB.
    private static let frameLimit: Int32 = 1_000

    private let handle: OpaquePointer?
    private let path: String
    /// Opened for the first checkpoint.
    private var lockHolder: Connection?

    /// Takes over a connection's automatic checkpoints. It must be kept for as long as that commits.
    init(of handle: OpaquePointer?) {
        self.handle = handle
        path = String(cString: sqlite3_db_filename(handle, "main"))
        sqlite3_wal_hook(
            handle,
            { pointer, _, _, frameCount in
                guard let pointer, frameCount >= Checkpointer.frameLimit else { return SQLITE_OK }
                // The commit is already durable. If this fails, the next commit tries again.
                _ = try? Unmanaged<Checkpointer>.fromOpaque(pointer).takeUnretainedValue().checkpoint()
                return SQLITE_OK
            }, Unmanaged.passUnretained(self).toOpaque())
    }

    /// Returns whether the whole log is now in the file. It waits for no writer and no reader.
    func checkpoint() throws -> Bool {
        let lockHolder: Connection = try self.lockHolder ?? Connection(path: path, mode: .existing)
        self.lockHolder = lockHolder
        guard try lockHolder.runIfFree("BEGIN IMMEDIATE") else { return false }
        defer { try? lockHolder.run("ROLLBACK") }
        var frameCount: Int32 = 0
        var copiedCount: Int32 = 0
        let code: Int32 = sqlite3_wal_checkpoint_v2(
            handle, "main", SQLITE_CHECKPOINT_PASSIVE, &frameCount, &copiedCount)
        if code & 0xFF == SQLITE_BUSY { return false }
        guard code == SQLITE_OK else { throw SQLiteError(code: code, connection: handle) }
        return copiedCount == frameCount
    }
}

extension Connection {
    /// Removes every earlier transaction from the `-wal` file. Returns false if a reader or a writer is in the way.
    ///
    /// The first commit after a whole checkpoint starts the log again, and cuts the file to `journal_size_limit`. SQLite's
    /// `TRUNCATE` checkpoint would do it in one step, but goes on without the write lock if it cannot get that.
    package func emptyLogIfFree() throws -> Bool {
        guard let checkpointer, let logPath else { return true }
        guard try checkpointer.checkpoint() else { return false }
        try run("PRAGMA journal_size_limit = 0")
        defer { try? run("PRAGMA journal_size_limit = -1") }
        // This writes the first page, unchanged.
        let version: Int64 = try value("PRAGMA user_version").integer ?? 0
        guard try runIfFree("PRAGMA user_version = \(version)") else { return false }
        // SQLite may pad a commit with a second copy of its page.
        return try FileFormat.size(of: logPath) < 3 * (value("PRAGMA page_size").integer ?? 0)
    }
}
