import Foundation

/// Why a sync did not finish. Local data is never lost, and the next sync takes up where this one stopped.
public struct SyncError: Error, CustomStringConvertible, LocalizedError {
    /// A kind of error.
    public struct Kind: Hashable, Codable, Sendable {
        private let name: String

        /// The container cannot sync: it breaks CloudKit's rules or is read-only, or no one store is named.
        public static let unsupportedContainer = Kind(name: "unsupportedContainer")
        /// The server refused the user name, the password or the token.
        public static let unauthorized = Kind(name: "unauthorized")
        /// The server cannot be reached, or did not answer in time.
        public static let unreachable = Kind(name: "unreachable")
        /// The server's address is malformed or not encrypted, or its certificate is not trusted.
        public static let misconfigured = Kind(name: "misconfigured")
        /// The server is not the one that the store has joined, or is empty. Nothing was sent to it.
        public static let wrongServer = Kind(name: "wrongServer")
        /// A server throws this for a token from a past that it has lost, as after a restore. The engine mends that itself.
        public static let serverReset = Kind(name: "serverReset")
        /// The server failed, or gave an answer that makes no sense.
        public static let serverFailure = Kind(name: "serverFailure")
        /// Some records are malformed, too large or refused. All the others were synced.
        public static let badRecords = Kind(name: "badRecords")
    }

    /// The kind of error.
    public let kind: Kind
    /// The cause, and the fix where there is one. It holds no credentials and no field's value.
    public let description: String
    /// For ``Kind/badRecords``, what is wrong with each record.
    public private(set) var problems: [SyncProblem] = []
    /// How long the server asked to be left alone, if it did.
    public var retryAfter: Duration?

    /// The reasons of ``problems``, by the records' names.
    public var recordProblems: [String: String] {
        Dictionary(problems.map { ($0.record, $0.reason) }) { $1 }
    }

    /// The same as ``description``.
    public var errorDescription: String? { description }

    /// Creates an error, for a server to throw.
    public init(_ kind: Kind, _ description: String) {
        self.kind = kind
        self.description = description
    }

    init(_ problems: some Collection<SyncProblem>) {
        let sorted: [SyncProblem] = problems.sorted { $0.record < $1.record }
        let lines: [String] =
            ["\(sorted.count) record(s) did not sync. All the others did."]
            + sorted.prefix(5).map(\.description)
        self.init(.badRecords, lines.joined(separator: "\n"))
        self.problems = sorted
    }
}

/// So that a server's error can reach an engine over a network. ``problems`` is left out: only an engine has those.
extension SyncError: Codable {
    private enum CodingKeys: String, CodingKey {
        case kind, description, retryAfter
    }
}
