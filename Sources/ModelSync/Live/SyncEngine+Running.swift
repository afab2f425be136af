import Foundation
import RowStore
import SwiftData

extension SyncEngine {
    private static let reclaimingInterval: Int = 24 * 3600

    /// Syncs until the task is cancelled: soon after each save to the store, by any process, and each change on the server.
    ///
    /// It rides out outages, with pauses that grow, and mends a server that was restored from a backup. Records
    /// that cannot sync are listed in ``status``, and stop nothing. While nothing happens it uses no thread.
    ///
    /// - Throws: `CancellationError`, or a ``SyncError`` that waiting cannot mend: ``SyncError/Kind/unauthorized``,
    ///   ``SyncError/Kind/misconfigured``, ``SyncError/Kind/wrongServer``, or ``SyncError/Kind/unsupportedContainer`` if
    ///   the store was erased. Or an error of the store.
    public func run() async throws {
        try await withTaskExecutorPreference(BlockingExecutor.shared) {
            var backoff = Backoff(longest: options.longestPause)
            while true {
                let start: ContinuousClock.Instant = .now
                do {
                    try await follow()
                } catch {
                    try Task.checkCancellation()
                    board.update { $0.note(error) }
                    try await prepareToRetry(after: error)
                    if start.duration(to: .now) > options.longestPause { backoff.reset() }
                    try await pause(backoff.next(atLeast: (error as? SyncError)?.retryAfter))
                }
            }
        }
    }

    /// Throws unless trying again can help.
    private func prepareToRetry(after error: any Error) async throws {
        guard !(error is SwiftDataError) else { throw error }
        guard let kind = (error as? SyncError)?.kind else { return }
        if [.unauthorized, .misconfigured, .wrongServer, .unsupportedContainer].contains(kind) {
            throw error
        }
        guard kind == .serverReset else { return }
        do {
            try await Exchange(replica: replica, server: server).recoverFromReset()
        } catch let other as SyncError where other.kind == .unreachable || other.kind == .serverFailure {
            return
        } catch {
            board.update { $0.note(error) }
            throw error
        }
    }

    /// Waits, and meanwhile keeps the count of waiting records up to date.
    private func pause(_ duration: Duration) async throws {
        let saves: AsyncStream<Void> = replica.store.commits()
        try showBacklog()
        try await withThrowingTaskGroup(of: Void.self) { group in
            group.addTask { for await _ in saves { try self.showBacklog() } }
            group.addTask { try await Task.sleep(for: duration) }
            try await group.next()
            group.cancelAll()
        }
    }

    /// Catches up, and then follows both sides until something fails. Large values have a task of their own, so that
    /// a video on its way down holds up no edit.
    private func follow() async throws {
        let saves: AsyncStream<Void> = replica.store.commits()
        let (uploads, askToUpload) = AsyncStream<Void>.makeStream(bufferingPolicy: .bufferingNewest(1))
        let (values, askForValues) = AsyncStream<Void>.makeStream(bufferingPolicy: .bufferingNewest(1))
        try await exchange { try await $0.catchUp() }
        askToUpload.yield()
        askForValues.yield()
        try await withThrowingTaskGroup(of: Void.self) { group in
            group.addTask { for await _ in saves { askToUpload.yield() } }
            group.addTask { for await _ in uploads { try await self.uploadIfNeeded() } }
            group.addTask {
                for await _ in values {
                    try await self.tendLargeValues()
                    askToUpload.yield()
                }
            }
            group.addTask {
                while true {
                    try await self.awaitChanges()
                    askToUpload.yield()
                    askForValues.yield()
                }
            }
            try await group.next()
            throw CancellationError()
        }
    }

    private func uploadIfNeeded() async throws {
        guard try replica.hasUncapturedChanges() || replica.hasUnsentRecords() else { return }
        try await exchange { exchange in
            async let confirmation: Void = Exchange(replica: replica, server: server).confirmServer()
            _ = try replica.captureChanges(&exchange.tally)
            try await confirmation
            exchange.isJustConfirmed = true
            try await exchange.upload()
            exchange.tally.problems = [:]
            _ = try exchange.tally.result()
        }
    }

    private func awaitChanges() async throws {
        let token: String? = try replica.state(.token)
        let mark: Int64? = try replica.lastAwaitedUpload()
        let page: ChangePage = try await server.changes(
            ChangeRequest(token: token, limit: SyncRecord.batchLimit, pollInterval: options.pollInterval))
        if page.records.isEmpty && !page.hasMore {
            var exchange = Exchange(replica: replica, server: server)
            try await exchange.join()
            try await exchange.download(startingWith: page)
            try replica.resendUnlisted(upTo: mark)
        } else {
            try await exchange { try await $0.download(startingWith: page) }
        }
    }

    private func tendLargeValues() async throws {
        try replica.forgetDeleted(olderThan: Self.keepingPeriod)
        guard server is any LargeValueServer else { return }
        if try !replica.read({ try Backlog($0.connection).wantedValues() }).isEmpty {
            try await exchange { try await $0.downloadLargeValues() }
        }
        let last: Int = try replica.state(.reclaimed).flatMap(Int.init) ?? 0
        if abs(Int(Date().timeIntervalSince1970) - last) >= Self.reclaimingInterval {
            try await reclaimSpace()
        }
    }
}
