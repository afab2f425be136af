import Foundation

/// A place that keeps the latest revision of each record, and lists what has changed.
///
/// A server need not understand records. It may deliver a change twice, and in any order.
public protocol SyncServer: Sendable {
    /// Text that stays the same for as long as the server keeps its data.
    func identity() async throws -> String

    /// Stores each record whose ``SyncRecord/revision`` is the server's present one, or that is new to it.
    ///
    /// - Parameter records: At most ``SyncRecord/batchLimit`` records.
    /// - Returns: A result for each record, in the same order.
    func upload(_ records: [SyncRecord]) async throws -> [UploadResult]

    /// Returns up to `limit` records that changed after a token, or since the start if that is `nil`.
    func changes(since token: String?, limit: Int) async throws -> ChangePage

    /// Returns ``identity()``, or `nil` if the server has no data of sync. It creates nothing.
    ///
    /// A store that has synced before asks this way. By default it calls ``identity()``.
    func existingIdentity() async throws -> String?

    /// Returns whether the server's data was copied from a server that had another identity, as by some kinds of restore.
    ///
    /// A store that had joined that one then goes on with this one. By default it is false.
    func isCopy(of identity: String) async throws -> Bool

    /// Returns changes, as far as the server can in the way that is asked for.
    ///
    /// By default it calls ``changes(since:limit:)``, and waits by polling.
    func changes(_ request: ChangeRequest) async throws -> ChangePage
}

extension SyncServer {
    /// Returns ``identity()``.
    public func existingIdentity() async throws -> String? {
        try await identity()
    }

    /// Returns false.
    public func isCopy(of identity: String) async throws -> Bool {
        false
    }

    /// Returns ``changes(since:limit:)``. If that is empty and the request waits, it first sleeps for one interval.
    public func changes(_ request: ChangeRequest) async throws -> ChangePage {
        let page: ChangePage = try await changes(since: request.token, limit: request.limit)
        if page.records.isEmpty && !page.hasMore, let interval = request.pollInterval {
            try await Task.sleep(for: interval)
        }
        return page
    }
}

/// What an engine asks a server for.
public struct ChangeRequest: Sendable {
    /// The last page's token, or `nil` to begin at the start.
    public let token: String?
    /// The most records to return.
    public let limit: Int
    /// Whether the server may leave out the records that are deleted by now. It is true only with no token.
    public let skipsDeletions: Bool
    /// If this is set and there are no changes, the server waits for some. It can give up and return none.
    ///
    /// A server that cannot be told of changes sleeps for this long.
    public let pollInterval: Duration?

    /// Creates a request.
    public init(token: String?, limit: Int, skipsDeletions: Bool = false, pollInterval: Duration? = nil) {
        self.token = token
        self.limit = max(1, limit)
        self.pollInterval = pollInterval
        self.skipsDeletions = skipsDeletions && token == nil
    }
}

extension ChangeRequest: Codable {
    private enum CodingKeys: String, CodingKey {
        case token, limit, skipsDeletions, pollInterval
    }

    /// Reads a request, whose interval is in seconds. A client can ask for no more than a batch, and a wait of a minute.
    public init(from decoder: any Decoder) throws {
        let members: KeyedDecodingContainer<CodingKeys> = try decoder.container(keyedBy: CodingKeys.self)
        self.init(
            token: try members.decodeIfPresent(String.self, forKey: .token),
            limit: min(try members.decode(Int.self, forKey: .limit), SyncRecord.batchLimit),
            skipsDeletions: try members.decodeIfPresent(Bool.self, forKey: .skipsDeletions) ?? false,
            pollInterval: try members.decodeIfPresent(Double.self, forKey: .pollInterval).map {
                .seconds($0 > 0 ? min($0, 60) : 0)
            })
    }

    /// Writes the request.
    public func encode(to encoder: any Encoder) throws {
        var members: KeyedEncodingContainer<CodingKeys> = encoder.container(keyedBy: CodingKeys.self)
        try members.encodeIfPresent(token, forKey: .token)
        try members.encode(limit, forKey: .limit)
        try members.encode(skipsDeletions, forKey: .skipsDeletions)
        try members.encodeIfPresent(pollInterval.map { $0 / .seconds(1) }, forKey: .pollInterval)
    }
}

/// One model, or one many-to-many pair, as it travels.
public struct SyncRecord: Hashable, Codable, Sendable {
    /// The most bytes in a record's body: 4 MiB. `Data` that is not a ``LargeValue`` counts as Base64.
    public static let sizeLimit: Int = 4 << 20
    /// The most records that are sent or asked for at a time.
    public static let batchLimit: Int = 400
    /// A batch or a page ends with the record that takes its bodies past this.
    package static let pageBytes: Int = 4 << 20

    /// The name, which is the same on every device.
    public let name: String
    /// In a download, the server's revision. In an upload, the one that it replaces, or `nil` if there is none.
    public let revision: String?
    /// A JSON object. It is empty if something other than a sync engine deleted the record.
    public let body: Data

    /// Creates a record.
    public init(name: String, revision: String?, body: Data) {
        self.name = name
        self.revision = revision
        self.body = body
    }
}

/// What a server did with one uploaded record.
public enum UploadResult: Codable, Sendable {
    /// It was stored, as this revision.
    case accepted(revision: String)
    /// The server has another revision, which is this one. With `nil` it has none, or could not store the record just now.
    case conflict(SyncRecord?)
    /// It was refused, and sending it again will not help.
    case rejected(reason: String)
}

/// Some of a server's changes.
public struct ChangePage: Codable, Sendable {
    /// The records that changed.
    public let records: [SyncRecord]
    /// What to ask with next time.
    public let token: String
    /// Whether more changes may be waiting.
    public let hasMore: Bool
    /// About how many changes come after this page, if the server knows. It makes a progress bar's total.
    public var remaining: Int?

    /// Creates a page.
    public init(records: [SyncRecord], token: String, hasMore: Bool) {
        self.records = records
        self.token = token
        self.hasMore = hasMore
    }
}
