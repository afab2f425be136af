import Foundation
import Observation
import SwiftData

/// Syncs a store with a server, a record for each model, as CloudKit does.
///
/// ```swift
/// let engine = try SyncEngine(container: container, server: server)
/// let task = Task { try await engine.run() }
/// ```
///
/// Creating an engine switches sync on for good: from then on every save, by any process, notes what
/// it changed. Data that the store already has is uploaded by the first sync.
public final class SyncEngine: Observable, Sendable {
    /// The settings of an engine.
    public struct Options: Sendable {
        /// The most bytes of a value in external storage that travel inside its record: 1 KiB.
        public var inlineLimit: Int = 1 << 10
        /// How often ``SyncEngine/run()`` asks a server that cannot tell of changes by itself: every 2 seconds.
        public var pollInterval: Duration = .seconds(2)
        /// The longest pause of ``SyncEngine/run()`` between two tries during an outage: 1 minute.
        public var longestPause: Duration = .seconds(60)

        /// Creates the default settings.
        public init() {}
    }

    /// The author of the history's transactions that sync writes.
    public static let historyAuthor: String = "ModelSync"

    package let replica: Replica
    let server: any SyncServer
    let options: Options
    let board = StatusPublisher()

    /// What the engine is doing, and what is in its way. Observation tracks it, on any thread.
    public var status: SyncStatus { board.status }

    /// What arrives from other devices, from now on. Each call makes a sequence of its own, which keeps what is not yet read.
    public var events: AsyncStream<SyncEvent> { replica.arrivals.stream() }

    /// Prepares one store of a container for sync. It does not contact the server.
    ///
    /// - Parameters:
    ///   - container: The container. Its other stores can have engines of their own, or stay local.
    ///   - store: The name of the store's configuration, or `nil` if there is only one.
    ///   - server: The server.
    ///   - options: The settings.
    /// - Throws: ``SyncError`` if the store's models break CloudKit's rules.
    public convenience init(
        container: ModelContainer, store: String? = nil, server: any SyncServer, options: Options = Options()
    ) throws {
        try self.init(
            container: container, store: store, server: server, options: options, rules: LaterEditWins())
    }

    package init(
        container: ModelContainer, store: String?, server: any SyncServer, options: Options,
        rules: any SyncRules
    ) throws {
        let inlineLimit: Int =
            server is any LargeValueServer
            ? min(options.inlineLimit, SyncRecord.sizeLimit) : SyncRecord.sizeLimit
        self.replica = try Replica(
            container, storeName: store, rules: rules, inlineLimit: max(0, inlineLimit))
        self.server = server
        self.options = options
        try showBacklog()
    }

    /// Downloads other devices' changes, and uploads this one's saved changes.
    ///
    /// Open contexts see what was downloaded, and keep their unsaved edits. Cancelling the task stops the
    /// sync after the batch that is under way.
    ///
    /// - Parameter progress: Called after each batch, with the counts so far.
    /// - Returns: How many records moved.
    /// - Complexity: In proportion to what changed.
    @discardableResult
    public func sync(progress: (@Sendable (SyncReport) -> Void)? = nil) async throws -> SyncReport {
        try await withTaskExecutorPreference(BlockingExecutor.shared) {
            try await syncHere(progress: progress)
        }
    }

    /// Syncs on the caller's executor, so that a simulation never changes threads.
    package nonisolated(nonsending) func syncHere(progress: (@Sendable (SyncReport) -> Void)?) async throws
        -> SyncReport
    {
        try await exchange(progress: progress) { exchange in
            try await exchange.mendingReset { exchange in
                try await exchange.catchUp()
                try await exchange.downloadLargeValues()
                // A value that could not be downloaded is asked for in its record.
                if !exchange.tally.problems.isEmpty { try await exchange.upload() }
            }
            try replica.forgetDeleted(olderThan: Self.keepingPeriod)
            return try exchange.tally.result()
        }
    }

    /// Moves the store to this engine's server, with all its data. No local data is removed.
    ///
    /// No error calls for this: a server that was restored from a backup is mended without it. The store's other engines stop.
    ///
    /// - Warning: All of the store's data goes to the server that the engine has, and all of that server's comes
    ///   here. Check that it is the right database, and the right user's.
    public func rejoin() throws {
        try replica.leaveServer()
    }

    /// Removes from the server the large values that no record has used for a week, and sends again those that it has
    /// lost. ``run()`` does this once a day.
    ///
    /// - Returns: The size of the values that were removed, in bytes.
    @discardableResult
    public func reclaimSpace() async throws -> Int {
        try await reclaimSpace(onServer: .seconds(7 * 24 * 3600), onDevice: Self.keepingPeriod)
    }

    /// Does what ``reclaimSpace()`` does, sooner. It also drops this device's ``recentlyDeleted()`` models of that age.
    ///
    /// - Parameter grace: How long this store must have seen a value unused, or a model deleted. It covers uploads that
    ///   are under way, and deletions that an offline device may yet overrule.
    /// - Returns: The size of the values that were removed from the server, in bytes.
    @discardableResult
    public func reclaimSpace(unusedFor grace: Duration) async throws -> Int {
        try await reclaimSpace(onServer: grace, onDevice: min(grace, Self.keepingPeriod))
    }

    private func reclaimSpace(onServer grace: Duration, onDevice age: Duration) async throws -> Int {
        try await withTaskExecutorPreference(BlockingExecutor.shared) {
            try await exchange { exchange in
                _ = try replica.captureChanges(&exchange.tally)
                try replica.forgetDeleted(olderThan: age, tidiesFiles: true)
                try await exchange.join()
                return try await exchange.mendingReset { try await $0.reclaimSpace(after: grace) }
            }
        }
    }

    /// Runs `body` while the status says that the engine is syncing.
    package nonisolated(nonsending) func exchange<Result>(
        progress: (@Sendable (SyncReport) -> Void)? = nil,
        _ body: nonisolated(nonsending) (inout Exchange) async throws -> Result
    ) async throws -> Result {
        var exchange = Exchange(replica: replica, server: server)
        exchange.board = board
        exchange.progress = progress
        board.begin()
        do {
            let result: Result = try await body(&exchange)
            try showBacklog()
            board.end(with: nil)
            return result
        } catch {
            try? showBacklog()
            // Bad records are listed as problems, and stop nothing.
            board.end(with: (error as? SyncError)?.kind == .badRecords ? nil : error)
            throw error
        }
    }

    func showBacklog() throws {
        var unreported = Tally()
        let waiting: Int = try replica.captureChanges(&unreported)
        let problems: [SyncProblem] = try replica.problems()
        board.update {
            $0.waiting = waiting
            $0.problems = problems
        }
    }
}
