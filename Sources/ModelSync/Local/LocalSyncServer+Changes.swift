import Foundation
import SwiftDataSQLite

extension LocalSyncServer {
    /// How long a request waits.
    private static let longestWait: Duration = .seconds(25)

    /// Returns the records that changed after a token, oldest first.
    public func changes(since token: String?, limit: Int) throws -> ChangePage {
        try page(for: ChangeRequest(token: token, limit: limit))
    }

    /// Returns changes. A request that waits is woken by any process's upload.
    public func changes(_ request: ChangeRequest) async throws -> ChangePage {
        guard let interval = request.pollInterval else { return try page(for: request) }
        let listener: ServerSignal.Listener = signal.listen()
        let first: ChangePage = try page(for: request)
        guard first.records.isEmpty else { return first }
        try await listener.wait(atMost: listener.hearsAllProcesses ? Self.longestWait : interval)
        return try page(for: request)
    }

    package func page(for request: ChangeRequest) throws -> ChangePage {
        try naming {
            try connection.snapshot {
                let end: Int64 = try connection.value("SELECT max(sequence) FROM records").integer ?? 0
                guard var token = ServerToken(request.token), token.sequence <= end,
                    try token.isValid(in: connection)
                else {
                    throw SyncError(
                        .serverReset,
                        "The sync server \(place) has lost changes that this device saw, as after a restore from a backup."
                    )
                }
                if request.skipsDeletions { token.skipsDeletionsThrough = end }
                var records: [SyncRecord] = []
                var bytes: Int = 0
                let sql: String = #"""
                    SELECT name, revision, body, sequence FROM records WHERE sequence > ?1
                    AND (sequence > ?2 OR NOT instr(body, CAST('"isDeleted":true' AS BLOB))) ORDER BY sequence
                    """#
                var isFull: Bool { records.count >= request.limit || bytes >= SyncRecord.pageBytes }
                if !isFull && token.sequence < end {
                    try connection.scan(
                        sql, [.integer(token.sequence), .integer(token.skipsDeletionsThrough)]
                    ) { row in
                        records.append(Self.record(row))
                        bytes += records[records.count - 1].body.count
                        token.sequence = row.integer(at: 3)
                        return !isFull
                    }
                    if !isFull { token.sequence = end }
                }
                var page = ChangePage(
                    records: records, token: try token.text(in: connection), hasMore: token.sequence < end)
                page.remaining = Int(end - token.sequence)
                return page
            }
        }
    }
}

/// A place in the embedded server's changes.
///
/// After a restore from a backup, the sequence numbers that were lost are used again. So each instance of the server
/// starts an *epoch* at its first upload, with a random mark, and a token carries the mark of its number's epoch.
struct ServerToken {
    var sequence: Int64 = 0
    /// Deletions up to this number are left out.
    var skipsDeletionsThrough: Int64 = 0
    /// `nil` in a token of the first release.
    private var mark: String?

    init?(_ text: String?) {
        guard let parts = text?.split(separator: ".", omittingEmptySubsequences: false) else { return }
        guard let sequence = Int64(parts[0]), let through = parts.count == 3 ? Int64(parts[2]) : 0 else {
            return nil
        }
        self.sequence = sequence
        skipsDeletionsThrough = through
        mark = parts.count == 3 ? String(parts[1]) : nil
    }

    static func startEpoch(in connection: Connection) throws {
        try connection.run(
            "REPLACE INTO epochs SELECT coalesce(max(sequence), 0) + 1, ?1 FROM records",
            [.text(String(UInt64.random(in: .min ... .max), radix: 36))])
    }

    func isValid(in connection: Connection) throws -> Bool {
        try mark == nil || mark == presentMark(in: connection)
    }

    func text(in connection: Connection) throws -> String {
        "\(sequence).\(try presentMark(in: connection)).\(sequence < skipsDeletionsThrough ? skipsDeletionsThrough : 0)"
    }

    private func presentMark(in connection: Connection) throws -> String {
        try connection.value(
            "SELECT mark FROM epochs WHERE start <= ?1 ORDER BY start DESC LIMIT 1", [.integer(sequence)]
        ).text ?? ""
    }
}
