import Foundation

/// One round of traffic between a replica and its server.
package struct Exchange {
    /// How many times one round merges and sends a record again, while other devices keep changing it.
    private static let attemptLimit: Int = 20
    /// How many times one sync uploads what its last download led to.
    private static let roundLimit: Int = 3

    let replica: Replica
    let server: any SyncServer
    var board: StatusBoard?
    var progress: (@Sendable (SyncReport) -> Void)?
    package var tally: Tally = Tally()

    package init(replica: Replica, server: any SyncServer) {
        self.replica = replica
        self.server = server
    }

    /// Throws unless the server is the one that the store syncs with. A store that has none takes this one.
    nonisolated(nonsending) func join() async throws {
        try Task.checkCancellation()
        guard let known = try replica.state(.server) else {
            let identity: String = try await server.identity()
            return try replica.writeTables { try SyncState($0).set(.server, to: identity) }
        }
        let identity: String? = try await server.existingIdentity()
        guard identity != known else { return }
        throw SyncError(
            .serverReset,
            (identity == nil
                ? "The server has no such database, or nothing has synced with it. "
                : "The server's data was reset, or it is another database than this store synced with. ")
                + "Check the address and the user first: rejoin() uploads all of this device's data there, "
                + "for all of that database's users to read, and merges its data into this store.")
    }

    /// Moves all the records that are waiting, both ways.
    package nonisolated(nonsending) mutating func catchUp() async throws {
        try await join()
        try await downloadAndResend()
        // The server lists our own uploads too, and reading past them now keeps the next sync small. That can bring
        // another device's deletion or its new rows, and so more to send.
        for _ in 0..<Self.roundLimit {
            try await upload()
            guard try replica.awaitsDownload() else { return }
            let before: Int = tally.report.downloaded
            try await download(showsProgress: false)
            guard tally.report.downloaded > before || tally.hasMerged else { return }
            tally.hasMerged = false
        }
    }

    /// Downloads all that is waiting, and has what the server should have listed by then sent again.
    package nonisolated(nonsending) mutating func downloadAndResend() async throws {
        let awaited: Int64? = try replica.lastAwaitedUpload()
        try await download()
        try replica.resendUnlisted(upTo: awaited)
    }

    /// Downloads all that is waiting. `first` is a page that has been fetched already.
    nonisolated(nonsending) mutating func download(startingWith first: ChangePage? = nil, showsProgress: Bool = true) async throws {
        var token: String? = try replica.state(.token)
        var next: ChangePage? = first
        while true {
            try Task.checkCancellation()
            let page: ChangePage
            if let fetched = next.take() {
                page = fetched
            } else {
                page = try await server.changes(
                    ChangeRequest(token: token, limit: SyncRecord.batchLimit, skipsDeletions: true))
            }
            let isIdle: Bool = page.records.isEmpty && page.token == token
            try replica.receive(
                page.records, token: isIdle ? nil : page.token, isLast: isIdle || !page.hasMore, &tally)
            guard !isIdle else { break }
            if showsProgress {
                board?.update {
                    $0.download.completed += page.records.count
                    $0.download.total =
                        $0.download.completed + (page.hasMore ? page.remaining ?? SyncRecord.batchLimit : 0)
                }
            }
            progress?(tally.report)
            guard page.hasMore else { break }
            token = page.token
        }
    }

    package nonisolated(nonsending) mutating func upload() async throws {
        for _ in 0..<Self.attemptLimit {
            tally.report.waiting = try replica.captureChanges(&tally)
            showUploads()
            guard tally.report.waiting > 0 else { return }
            tally.hasConflicts = false
            var cursor: Int64 = 0
            while case let batch = try replica.nextUploads(
                after: &cursor, sendsLargeValues: server is any LargeValueServer),
                !batch.isEmpty
            {
                try await send(
                    batch.filter {
                        !tally.unsendable.contains($0.record.name)
                            && !tally.postponed.contains($0.record.name)
                    })
            }
            guard tally.hasConflicts else { return }
            tally.hasMerged = true
        }
        throw SyncError(.serverFailure, "The server kept refusing records as out of date. Sync again.")
    }

    private nonisolated(nonsending) mutating func send(_ batch: [Upload]) async throws {
        try Task.checkCancellation()
        guard !batch.isEmpty else { return }
        for next in batch where next.problem == nil {
            do {
                for (value, source) in next.values { try await upload(value, from: source) }
            } catch let error as SyncError where error.kind == .badRecords {
                next.problem = RecordProblem("the server refused its large value: \(error)")
            }
        }
        let records: [SyncRecord] = batch.filter { $0.problem == nil }.map(\.record)
        let results: [UploadResult] = records.isEmpty ? [] : try await server.upload(records)
        guard results.count == records.count else {
            throw SyncError(
                .serverFailure, "The server gave \(results.count) results for \(records.count) records.")
        }
        let before: Int = tally.report.uploaded
        try replica.settle(batch, results, &tally)
        showUploads(completed: tally.report.uploaded - before)
        progress?(tally.report)
    }

    private func showUploads(completed: Int = 0) {
        board?.update {
            $0.waiting = tally.report.waiting
            $0.upload.completed += completed
            $0.upload.total = $0.upload.completed + tally.report.waiting
        }
    }
}
