import StoreContract

/// Something that follows the commits of others.
package protocol CommitSubscriber: AnyObject, Sendable {
    /// Gets each commit before the next write to its store can start.
    var inbox: CommitInbox { get }
    /// Called on the writing thread once it holds no lock, so it can run anyone's code.
    func didPublish(_ commit: Commit)
    /// The same, when another program has committed and any row may have changed.
    func didPublishUnknownChanges()
}

extension CommitSubscriber {
    package func didPublishUnknownChanges() {}
}

/// The one way to write to some stores, and the publisher of what was written.
///
/// A commit is *in flight* from just before SQLite's `COMMIT`, is *delivered* to the inboxes just after it,
/// and is *published* when the locks are released. A subscriber hears nothing of a commit that it is the author of.
package final class CommitFeed: Sendable {
    private struct State {
        var subscribers: [ObjectIdentifier: any CommitSubscriber] = [:]
        var listeners: [Int: CommitListener.Handler] = [:]
        var lastListener: Int = 0
        /// Other processes' commits that are delivered, and still to be published.
        var outside: [Commit?] = []
        var inFlight: [Commit] = []
        var lastSequence: UInt64 = 0
    }

    private let state = Locked<State>(State())

    package init() {}

    package func subscribe(_ subscriber: any CommitSubscriber) {
        state.withLock { $0.subscribers[ObjectIdentifier(subscriber)] = subscriber }
    }

    package func unsubscribe(_ subscriber: any CommitSubscriber) {
        state.withLock { $0.subscribers[ObjectIdentifier(subscriber)] = nil }
    }

    package func listen(_ handler: @escaping CommitListener.Handler) -> CommitListener {
        let key: Int = state.withLock {
            $0.lastListener += 1
            $0.listeners[$0.lastListener] = handler
            return $0.lastListener
        }
        // The handler is released outside the lock.
        return CommitListener { [state] in _ = state.withLock { $0.listeners.removeValue(forKey: key) } }
    }

    /// Every commit that a read could see and that a subscriber has not taken, and perhaps later ones.
    package func unseenCommits(for subscriber: any CommitSubscriber) -> CommitInbox.Contents {
        state.withLock { state in
            var contents: CommitInbox.Contents = subscriber.inbox.peek()
            contents.commits += state.inFlight
            return contents
        }
    }

    /// Runs `body` in a transaction of each store, and returns what it changed.
    ///
    /// - Parameters:
    ///   - stores: The stores, always in the same order.
    ///   - author: What is writing.
    ///   - historyAuthor: The name that the history gives it.
    ///   - body: Writes, through the transaction of each store.
    @discardableResult
    package func write(
        to stores: [Store], author: (any CommitSubscriber)? = nil, historyAuthor: String? = nil,
        _ body: ([Transaction]) throws -> Void
    ) throws -> Commit {
        defer { publishOutsideCommits() }
        var commit = Commit(sequence: 0, author: nil, tables: [], pairs: [])
        do {
            defer { state.withLock { $0.inFlight.removeAll { $0.sequence == commit.sequence } } }
            try open(stores[...], after: []) { transactions in
                try body(transactions)
                for transaction in transactions { try transaction.updateUnnamedInverses() }
                commit = try launch(transactions, author: author.map { ObjectIdentifier($0) }, historyAuthor)
            } didCommit: {
                // With several stores this comes once for each, and a commit that comes twice does no harm.
                state.withLock {
                    for subscriber in Self.observerRegistry(of: commit, in: $0) {
                        subscriber.inbox.add(commit)
                    }
                }
            }
        }
        if commit.size > 0 { publish(commit) }
        return commit
    }

    /// Delivers what another process has committed, or with `nil` that any row may have changed.
    func deliverOutside(_ commit: Commit?) {
        state.withLock { state in
            for subscriber in state.subscribers.values { subscriber.inbox.add(commit) }
            state.outside.append(commit)
        }
    }

    /// Call it with no lock held, after anything that may have delivered some.
    func publishOutsideCommits() {
        for commit in state.withLock({ exchange(&$0.outside, with: []) }) { publish(commit) }
    }

    private func publish(_ commit: Commit?) {
        let (subscribers, listeners): ([any CommitSubscriber], [CommitListener.Handler]) = state.withLock {
            (Self.observerRegistry(of: commit, in: $0), Array($0.listeners.values))
        }
        for listener in listeners { listener(commit) }
        for subscriber in subscribers {
            if let commit { subscriber.didPublish(commit) } else { subscriber.didPublishUnknownChanges() }
        }
    }

    private func open(
        _ stores: ArraySlice<Store>, after opened: [Transaction], _ body: ([Transaction]) throws -> Void,
        didCommit: () -> Void
    ) throws {
        guard let store = stores.first else { return try body(opened) }
        try Transaction.run(in: store) { transaction in
            try open(stores.dropFirst(), after: opened + [transaction], body, didCommit: didCommit)
        } didCommit: {
            didCommit()
        }
    }

    private func launch(_ transactions: [Transaction], author: ObjectIdentifier?, _ historyAuthor: String?)
        throws -> Commit
    {
        var tables: [Commit.TableChanges] = []
        var marks: [HistoryMark] = []
        for transaction in transactions {
            let own: [Commit.TableChanges] = transaction.tableChanges
            if let mark = try transaction.writeHistory(of: own, author: historyAuthor) { marks.append(mark) }
            tables += own
        }
        return state.withLock { state in
            state.lastSequence += 1
            let commit = Commit(
                sequence: state.lastSequence, author: author, tables: tables,
                pairs: transactions.flatMap(\.pairs), marks: marks,
                tombstones: transactions.flatMap(\.tombstones))
            state.inFlight.append(commit)
            return commit
        }
    }

    private static func observerRegistry(of commit: Commit?, in state: State) -> [any CommitSubscriber] {
        commit?.size == 0 ? [] : state.subscribers.compactMap { $0 == commit?.author ? nil : $1 }
    }
}
