import Foundation

/// One round of traffic between a replica and its server.
package struct Exchange {
    /// How many times one round merges and sends a record again, while other devices keep changing it.
    private static let attemptLimit: Int = 20
    /// How many times one sync uploads what its last download led to.
    private static let roundLimit: Int = 3
    /// With this many records, it pays to have the server and the store work at once.
    private static let overlapCount: Int = 100

    let replica: Replica
    let server: any SyncServer
    var board: StatusPublisher?
    var progress: (@Sendable (SyncReport) -> Void)?
    package var tally = Tally()
    /// Whether the next batch can go without asking who the server is.
    var isJustConfirmed: Bool = false

    package init(replica: Replica, server: any SyncServer) {
        self.replica = replica
        self.server = server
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
    nonisolated(nonsending) mutating func download(
        startingWith first: ChangePage? = nil, showsProgress: Bool = true
    ) async throws {
        var token: String? = try replica.state(.token)
        // Most of what follows an upload is that upload, which is not worth reading.
        let readsAhead: Bool = try replica.lastAwaitedUpload() == nil
        var next: Page? = first.map(Page.init)
        while true {
            try Task.checkCancellation()
            let page: Page
            if let fetched = next.take() {
                page = fetched
            } else {
                page = try await Page(after: token, from: server)
            }
            try await confirmServer(of: page.records)
            let isIdle: Bool = page.records.isEmpty && page.source.token == token
            let isLast: Bool = isIdle || !page.source.hasMore
            if !isLast && page.records.count >= Self.overlapCount {
                async let following: Page = { [server] in
                    try await Page(after: page.source.token, from: server, readingAll: readsAhead)
                }()
                try take(page, token: page.source.token, isLast: false, showsProgress: showsProgress)
                next = try await following
            } else {
                try take(
                    page, token: isIdle ? nil : page.source.token, isLast: isLast,
                    showsProgress: showsProgress)
            }
            guard !isLast else { return }
            token = page.source.token
        }
    }

    package nonisolated(nonsending) mutating func upload() async throws {
        for _ in 0..<Self.attemptLimit {
            tally.report.waiting = try replica.captureChanges(&tally)
            showUploads()
            guard tally.report.waiting > 0 else { return }
            tally.hasConflicts = false
            try await uploadEachOnce()
            guard tally.hasConflicts else { return }
            tally.hasMerged = true
        }
        throw SyncError(.serverFailure, "The server kept refusing records as out of date. Sync again.")
    }

    private mutating func take(_ page: Page, token: String?, isLast: Bool, showsProgress: Bool) throws {
        try replica.receive(page.records, token: token, isLast: isLast, &tally)
        guard token != nil else { return }
        if showsProgress {
            board?.update {
                $0.download.completed += page.records.count
                $0.download.total =
                    $0.download.completed + (isLast ? 0 : page.source.remaining ?? SyncRecord.batchLimit)
            }
        }
        progress?(tally.report)
    }

    /// While the server has one batch, the store takes in the answers to the last, and reads the next.
    private nonisolated(nonsending) mutating func uploadEachOnce() async throws {
        var cursor: Int64 = 0
        var answered: (batch: [Upload], results: [UploadResult])?
        func settle() throws {
            if let (batch, results) = answered.take() { try replica.settle(batch, results, &tally) }
        }
        func read() throws -> [Upload] {
            try replica.nextUploads(after: &cursor, sendsLargeValues: server is any LargeValueServer)
        }
        do {
            var next: [Upload] = try read()
            while !next.isEmpty {
                try Task.checkCancellation()
                if !exchange(&isJustConfirmed, with: false) { try await confirmServer() }
                let batch: [Upload] = try await uploadLargeValues(
                    of: next.filter { !tally.isGivenUp($0.record.name) })
                let records: [SyncRecord] = batch.filter { $0.problem == nil }.map(\.record)
                if batch.contains(where: { !$0.values.isEmpty }) { try await confirmServer() }
                let results: [UploadResult]
                if records.count >= Self.overlapCount {
                    async let reply: [UploadResult] = { [server] in
                        try await server.results(ofUploading: records)
                    }()
                    try settle()
                    next = try read()
                    results = try await reply
                } else {
                    try settle()
                    next = try read()
                    results = try await server.results(ofUploading: records)
                }
                guard !batch.isEmpty else { continue }
                answered = (batch, results)
                count(results)
            }
        } catch {
            try settle()
            throw error
        }
        try settle()
    }

    private mutating func count(_ results: [UploadResult]) {
        let accepted: Int = results.count { if case .accepted = $0 { true } else { false } }
        tally.report.uploaded += accepted
        tally.report.waiting = max(0, tally.report.waiting - accepted)
        showUploads(completed: accepted)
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

/// A page of changes, on its way into the store.
private struct Page: Sendable {
    let source: ChangePage
    let records: [Download]

    init(_ source: ChangePage) {
        self.source = source
        records = source.records.map(Download.init)
    }

    nonisolated(nonsending) init(after token: String?, from server: any SyncServer, readingAll: Bool = false)
        async throws
    {
        self.init(
            try await server.changes(
                ChangeRequest(token: token, limit: SyncRecord.batchLimit, skipsDeletions: true)))
        if readingAll { _ = records.concurrentMap(\.reading) }
    }
}

extension SyncServer {
    fileprivate nonisolated(nonsending) func results(ofUploading records: [SyncRecord]) async throws
        -> [UploadResult]
    {
        let results: [UploadResult] = records.isEmpty ? [] : try await upload(records)
        guard results.count == records.count else {
            throw SyncError(
                .serverFailure, "The server gave \(results.count) results for \(records.count) records.")
        }
        return results
    }
}
