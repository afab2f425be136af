import Foundation
import ModelSync

/// Syncs through a database of Apache CouchDB, over HTTP or HTTPS.
///
/// ```swift
/// let server = CouchDBSyncServer(url: databaseURL, user: name, password: secret)
/// let engine = try SyncEngine(container: container, server: server)
/// ```
///
/// A store's first sync creates the database if it is missing and the user may. Give it over to sync: a document
/// that something else puts there is reported as a malformed record.
public struct CouchDBSyncServer: SyncServer {
    private static let identityPath: String = "/_local/model-sync"
    private static let patience: Duration = .seconds(2)

    let client: CouchDBClient

    /// Creates a server that signs in with a password. It makes no request until it is used.
    ///
    /// - Parameters:
    ///   - url: The database, as in `https://couch.example/notes`.
    ///   - user: The user's name, or `nil` for the one in the URL, if any.
    ///   - password: The user's password. It appears in no error and no description.
    ///   - timeout: How long a request can go without an answer.
    ///   - allowsPlainHTTP: Whether `http` may go to a host other than this machine, so that nothing is encrypted.
    public init(
        url: URL, user: String? = nil, password: String? = nil, timeout: Duration = .seconds(30),
        allowsPlainHTTP: Bool = false
    ) {
        self.init(
            url: url, user: user, password: password, timeout: timeout, patience: Self.patience,
            allowsPlainHTTP: allowsPlainHTTP
        ) {
            try await Task.sleep(for: $0)
        }
    }

    /// Creates a server that signs in with a token, or with other headers. It makes no request until it is used.
    ///
    /// ```swift
    /// CouchDBSyncServer(url: url) { ["Authorization": "Bearer \(try await account.newToken())"] }
    /// ```
    ///
    /// - Parameters:
    ///   - url: The database, as in `https://couch.example/notes`.
    ///   - timeout: How long a request can go without an answer.
    ///   - allowsPlainHTTP: Whether `http` may go to a host other than this machine, so that nothing is encrypted.
    ///   - headers: Called before the first request, and again each time that the server refuses what it last returned.
    ///     If it throws, the sync fails with that error, and `run()` tries again unless that is `unauthorized`.
    public init(
        url: URL, timeout: Duration = .seconds(30), allowsPlainHTTP: Bool = false,
        headers: @escaping @Sendable () async throws -> [String: String]
    ) {
        client = CouchDBClient(
            database: Result { () throws(SyncError) in
                try DatabaseAddress(url, allowsPlainHTTP: allowsPlainHTTP)
            },
            signIn: HeaderSignIn(headers), timeout: timeout, patience: Self.patience
        ) { try await Task.sleep(for: $0) }
    }

    package init(
        url: URL, user: String?, password: String?, timeout: Duration, patience: Duration,
        allowsPlainHTTP: Bool = false,
        pause: @escaping @Sendable (Duration) async throws -> Void
    ) {
        let parts = URLComponents(url: url, resolvingAgainstBaseURL: true)
        client = CouchDBClient(
            database: Result { () throws(SyncError) in
                try DatabaseAddress(url, allowsPlainHTTP: allowsPlainHTTP)
            },
            signIn: (user ?? parts?.user).map {
                PasswordSignIn(user: $0, password: password ?? parts?.password ?? "")
            },
            timeout: timeout, patience: patience, pause: pause)
    }

    /// The identity in a local document of the database. It is not replicated, just as change tokens are not.
    public func identity() async throws -> String {
        if let identity = try await identity(at: Self.identityPath) { return identity }
        var path: String? = try await proposalPath()
        if path == nil {
            let creation: CouchDBClient.Response = try await client.send("PUT", "")
            guard [201, 202, 412].contains(creation.status) else {
                let failure: SyncError = client.failure(creation)
                throw SyncError(
                    failure.kind, "The database does not exist, and could not be created. \(failure)")
            }
            path = try await proposalPath()
        }
        // The last writer of a local document wins. So devices that start together first agree through an
        // ordinary one, of which the first writer wins.
        guard let path else {
            throw SyncError(.serverFailure, "The database at \(client.address) is not ready. Sync again.")
        }
        let proposal: CouchDBClient.Response = try await client.send(
            "PUT", path, body: .json(["identity": JSON(UUID().uuidString)]))
        guard let identity = try await identity(at: path) else { throw client.failure(proposal) }
        let response: CouchDBClient.Response = try await client.send(
            "PUT", Self.identityPath, body: .json(["identity": JSON(identity)]))
        guard [201, 202, 409].contains(response.status) else { throw client.failure(response) }
        return identity
    }

    /// The database's identity, or `nil` if there is no database or nothing has synced with it.
    public func existingIdentity() async throws -> String? {
        if let identity = try await identity(at: Self.identityPath) { return identity }
        // A node of a cluster can lack a local document.
        guard let path = try await proposalPath() else { return nil }
        return try await identity(at: path)
    }

    /// Whether replication has filled the database from one that had an identity, as a restore does.
    public func isCopy(of identity: String) async throws -> Bool {
        // The proposals are named for numbers, and a colon comes straight after the digits.
        let response: CouchDBClient.Response = try await client.send(
            "GET", "/_all_docs",
            query: [
                ("startkey", #""\#(Document.reservedPrefix)0""#),
                ("endkey", #""\#(Document.reservedPrefix):""#),
                ("include_docs", "true"),
            ])
        guard !response.isNotFound else { return false }
        guard let rows = response.json["rows"]?.elements else { throw client.failure(response) }
        return rows.contains { $0["doc"]?["identity"]?.string == identity }
    }

    private func identity(at path: String) async throws -> String? {
        let response: CouchDBClient.Response = try await client.send("GET", path)
        guard !response.isNotFound else { return nil }
        guard let identity = response.json["identity"]?.string else { throw client.failure(response) }
        return identity
    }

    /// Where devices propose an identity, or `nil` if there is no database. A replica's is elsewhere.
    private func proposalPath() async throws -> String? {
        let response: CouchDBClient.Response = try await client.send("GET", "")
        guard !response.isNotFound else { return nil }
        guard response.status == 200 else { throw client.failure(response) }
        return
            "/\(Document.reservedPrefix)\(response.json["instance_start_time"]?.string.flatMap { Int($0) } ?? 0)"
    }
}

extension CouchDBSyncServer: CustomStringConvertible, CustomReflectable {
    /// The database's address, without credentials.
    public var description: String { "CouchDB at \(client.address)" }

    /// Shows only the address, so that `dump` cannot print the credentials.
    public var customMirror: Mirror { Mirror(self, children: ["address": client.address]) }
}
