import Foundation
import SwiftDataSQLite

/// A store's connections: one that writes, and up to ``readerLimit`` that read, opened as they are needed.
///
/// A read takes a connection of its own, so it waits for no writer. It uses the writer's in two cases: when
/// its thread is writing, so that it sees that transaction, and when there is no other, as in memory.
///
/// A process that may not make the `-wal` and `-shm` files opens the store as `immutable`. A writer makes both before it
/// writes, so the pool looks for them before and after each read. Once they exist it opens an ordinary read-only connection,
/// and a read that they overtook throws.
///
/// This is the one place that ``Locked`` does not serve: writes nest, and readers wait for each other.
final class ConnectionPool: @unchecked Sendable {
    static let readerLimit: Int = 4

    /// Replaced only in a read-only store, when it is outdated.
    private var writer: Connection
    /// Held for a whole write, the wait for other processes included.
    private let writeLock = NSRecursiveLock()
    /// Guards what follows, and the writer while it is in no transaction. It is never held for long.
    private let state = NSCondition()
    private var writingThread: pthread_t?
    private var idleReaders: [Connection] = []
    private var busyReaders: [pthread_t: Connection] = [:]
    private var trace: (@Sendable (String) -> Void)?
    /// Set once, before other threads can reach the store.
    var usesReaders: Bool = false

    init(writer: Connection) {
        self.writer = writer
        Collation.install(in: writer)
    }

    deinit {
        // The last connection to close folds the log into the file, and that should be the writer.
        idleReaders = []
    }

    var readerCount: Int { state.withLock { idleReaders.count + busyReaders.count } }

    func setTrace(_ trace: (@Sendable (String) -> Void)?) {
        state.withLock {
            self.trace = trace
            for connection in idleReaders + [writer] { connection.trace = trace }
        }
    }

    func read<Result>(_ body: (Connection) throws -> Result) throws -> Result {
        guard usesReaders else {
            return try writeLock.withLock {
                try replaceOutdatedWriter()
                return try Self.read(through: writer, body)
            }
        }
        let thread: pthread_t = pthread_self()
        let held: Connection? = state.withLock { writingThread == thread ? writer : busyReaders[thread] }
        if let held { return try body(held) }
        let reader: Connection = try takeReader(for: thread)
        defer {
            state.withLock {
                busyReaders[thread] = nil
                idleReaders.append(reader)
                state.broadcast()
            }
        }
        return try Self.read(through: reader, body)
    }

    /// Keeps this process's other writers out while `body` runs. It learns whether a transaction is under way.
    func withWriteLock(_ body: (_ isNested: Bool) throws -> Void) rethrows {
        try writeLock.withLock { try body(state.withLock { writingThread != nil }) }
    }

    /// Under the write lock, runs `body` in a transaction, after `didLock`, which no ``withIdleWriter(_:)`` overlaps.
    /// Nor does one overlap `willUnlock`, which learns whether it has committed.
    func transaction(
        isNested: Bool, didLock: (Connection) throws -> Void, willUnlock: (Bool) -> Void,
        _ body: (Connection) throws -> Void
    ) throws {
        if isNested { return try writer.transaction { try body(writer) } }
        try waitForOthers { try begin(then: didLock) }
        var didCommit: Bool = false
        defer {
            willUnlock(didCommit)
            state.withLock { writingThread = nil }
        }
        try writer.finishTransaction { try body(writer) }
        didCommit = true
    }

    /// Runs `body` with the writer, unless that is in a transaction.
    func withIdleWriter(_ body: (Connection) throws -> Void) throws {
        try state.withLock {
            guard writingThread == nil else { return }
            try replaceOutdatedWriter()
            try body(writer)
        }
    }

    /// Leaves nothing of deleted rows in the file's free pages or in its log. It waits for reads that could show them.
    func removeDeletedContent() throws {
        try withWriteLock { isNested in
            guard usesReaders, !isNested else { return }
            try waitForOthers { try writer.runIfFree("VACUUM") }
            try waitForOthers { try writer.emptyLogIfFree() }
        }
    }

    /// Waiting inside SQLite would keep the writer from the readers that ask it about other processes.
    private func waitForOthers(until succeeds: () throws -> Bool) throws {
        guard try Connection.retry(until: { try state.withLock(succeeds) }) else {
            throw StoreError("another process has kept it locked for ten minutes")
        }
    }

    private static func read<Result>(through connection: Connection, _ body: (Connection) throws -> Result)
        throws -> Result
    {
        guard connection.isImmutable else { return try body(connection) }
        // A file that changes under an immutable connection can give wrong rows, or look damaged.
        let outcome = Swift.Result { try body(connection) }
        guard !connection.isOutdated else {
            throw StoreError("a process that can write it opened it during this read. Try again")
        }
        return try outcome.get()
    }

    private func replaceOutdatedWriter() throws {
        if writer.isOutdated { writer = try openReader() }
    }

    private func begin(then didLock: (Connection) throws -> Void) throws -> Bool {
        try checkFile()
        guard try writer.runIfFree("BEGIN IMMEDIATE") else { return false }
        do {
            try didLock(writer)
        } catch {
            try? writer.run("ROLLBACK")
            throw error
        }
        assert(writingThread == nil, "Two transactions overlap.")
        writingThread = pthread_self()
        return true
    }

    private func takeReader(for thread: pthread_t) throws -> Connection {
        try state.withLock {
            while idleReaders.isEmpty && busyReaders.count >= Self.readerLimit { state.wait() }
            idleReaders.removeAll(where: \.isOutdated)
            let reader: Connection = try idleReaders.popLast() ?? openReader()
            assert(busyReaders[thread] == nil, "A thread's reads share one connection.")
            busyReaders[thread] = reader
            return reader
        }
    }

    private func openReader() throws -> Connection {
        if writingThread == nil { try checkFile() }
        let reader: Connection = try writer.reopened()
        Collation.install(in: reader)
        reader.trace = trace
        return reader
    }

    private func checkFile() throws {
        if writer.hasLostItsFile { throw StoreError("its file was removed or replaced while it was open") }
    }
}
