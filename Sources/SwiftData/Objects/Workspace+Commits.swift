import RowStore

// Reading the store, and following what others commit to it.
//
// A commit waits in the inbox until the context's own thread takes it and marks the models that it names as
// stale. A stale model reads its row again when it is next used, and is then no longer stale. That is sound only
// if the read sees the commit, so the inbox is never emptied while a read is under way: its commits could be later than the read.
extension Workspace {
    var hasWaitingCommits: Bool { inbox.hasWaitingCommits }

    func catchUp() {
        if hasWaitingCommits && readDepth == 0 { apply(inbox.take()) }
    }

    /// Lends a connection to a class's store. A fetch looks for other processes' commits, and so may any read.
    func read<Result>(_ modelClass: _ModelClass, isFetch: Bool = false, _ body: (RowReader) throws -> Result)
        throws
        -> Result
    {
        try Callbacks.deferring {
            try database.read(from: database.store(of: modelClass)) { reader in
                if readDepth == 0 && (isFetch || !imitation.contains(.refreshOnlyByFetch)) {
                    try reader.store.noticeOutsideCommits()
                }
                return try deferringCommits { try body(reader) }
            }
        }
    }

    /// Applies the commits that are waiting, and no more until `body` has ended.
    func deferringCommits<Result>(_ body: () throws -> Result) rethrows -> Result {
        catchUp()
        readDepth += 1
        defer { readDepth -= 1 }
        return try body()
    }

    /// Runs `body` so that the loaded models, and all that it loads, show one moment of a class's store.
    func atOneMoment(_ modelClass: _ModelClass, _ body: () -> Void) throws {
        try read(modelClass) { reader in
            try reader.atOneMoment {
                // The moment may include commits that are not yet taken. They stay in the inbox, since it may not.
                try reader.store.noticeOutsideCommits()
                apply(database.feed.unseenCommits(for: observerRegistry))
                probe.testingOnce(body)
            }
        }
    }

    func hasRow(_ row: Int64, of modelClass: _ModelClass) throws -> Bool {
        try read(modelClass) { try $0.count(Selection(modelClass.table, rows: [row])) } > 0
    }

    func existingRows(among rows: [Int64], of modelClass: _ModelClass) throws -> Set<Int64> {
        var existing: Set<Int64> = []
        try read(modelClass) {
            try $0.forEachID(in: Selection(modelClass.table, rows: rows)) { existing.insert($0) }
        }
        return existing
    }

    func markStale(_ modelClass: _ModelClass, _ rowID: Int64, _ mask: PropertyMask) {
        guard let record = identityMap.node(modelClass, rowID)?.record else { return }
        record.stale.formUnion(mask)
        if record.watchBits != 0 { watches.noteChange(of: record, mask, isFromOutside: true) }
    }

    /// Observers of a model hear of what differs when it is next read or fetched.
    func markAllStale() {
        for modelClass in database.classes { identityMap.forEachRecord(of: modelClass) { $0.stale = .all } }
        watches.noteChangeOfAll()
    }

    private func apply(_ waiting: CommitInbox.Contents) {
        guard !waiting.isEmpty else { return }
        guard !imitation.contains(.refreshOnlyByFetch) else { return missedChanges += 1 }
        Callbacks.deferring {
            changes.cascade?.didReceiveCommits()
            if waiting.hasUnknownChanges { return markAllStale() }
            for commit in waiting.commits {
                database.forEachChange(in: commit, markStale)
                if let cascade = changes.cascade {
                    database.forEachChange(in: commit, cascade.didReceiveChange)
                }
            }
            for changes in hasLostRows ? waiting.commits.flatMap(\.tables) : [] {
                guard let modelClass = database.modelClass(of: changes.table) else { continue }
                for row in changes.inserted { markStale(modelClass, row, .all) }
            }
        }
    }
}
