// A store syncs only with the server that it has joined.
extension Exchange {
    /// Throws unless the server is the store's, or was restored from that. A store that has none takes this one.
    nonisolated(nonsending) func join() async throws {
        try Task.checkCancellation()
        guard let known = try replica.state(.server) else {
            return try await adoptServer(replacing: nil)
        }
        let identity: String? = try await server.existingIdentity()
        guard identity != known else { return }
        guard try await server.isCopy(of: known) else { throw Self.wrongServer(isEmpty: identity == nil) }
        try await adoptServer(replacing: known)
    }

    /// Comes before each upload, and between fetching a page and storing it. What is behind a server's address can change
    /// at any time, as when another user signs in.
    nonisolated(nonsending) func confirmServer() async throws {
        guard let known = try replica.state(.server), try await server.existingIdentity() != known else {
            return
        }
        throw SyncError(.serverReset, "The server is no longer the one that this sync began with.")
    }

    /// A page that has one of the store's own records needs no request to show where it is from.
    nonisolated(nonsending) func confirmServer(of page: [Download]) async throws {
        // Any account can have a record that is named for what is in it.
        let names: [String] = page.prefix(8).map(\.source.name).filter { !$0.contains(":") }
        let isOwn: Bool =
            try page.isEmpty
            || replica.read { reader in
                try names.contains { try RecordTable(reader.connection).record(named: $0)?.revision != nil }
            }
        if !isOwn { try await confirmServer() }
    }

    /// Has every record compared with the server's, after that has lost changes. It gets nothing that it has not had before.
    nonisolated(nonsending) func recoverFromReset() async throws {
        try await join()
        try replica.forgetRevisions()
    }

    /// Runs `body`, and once more if it finds that the server was restored from a backup.
    nonisolated(nonsending) mutating func mendingReset<Result>(
        _ body: nonisolated(nonsending) (inout Exchange) async throws -> Result
    ) async throws -> Result {
        for _ in 0..<2 {
            do {
                return try await body(&self)
            } catch let error as SyncError where error.kind == .serverReset {
                try await recoverFromReset()
            }
        }
        throw SyncError(.serverFailure, "The server keeps losing changes that it has listed. Sync again.")
    }

    /// Another engine may join the store to its own server meanwhile.
    private nonisolated(nonsending) func adoptServer(replacing known: String?) async throws {
        let identity: String = try await server.identity()
        guard try replica.join(identity, replacing: known) else { throw Self.wrongServer(isEmpty: false) }
    }

    private static func wrongServer(isEmpty: Bool) -> SyncError {
        SyncError(
            .wrongServer,
            (isEmpty
                ? "The server has no such database, or nothing has synced with it. "
                : "It is another database than this store syncs with, or its data was reset. ")
                + "Nothing was sent. Check the address and the user. For another account, use another store, or erase this one."
        )
    }
}
