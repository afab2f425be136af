import Foundation
import ModelSync

extension CouchDBSyncServer {
    /// How long a long poll lasts, and so how long its lost reply goes unnoticed.
    private static let longestWait: Duration = .seconds(5)
    /// How many long polls a request that waits makes before it gives up.
    private static let pollLimit: Int = 5

    /// Reads a page of the `_changes` feed.
    public func changes(since token: String?, limit: Int) async throws -> ChangePage {
        try await changes(ChangeRequest(token: token, limit: limit))
    }

    /// Reads a page of the `_changes` feed. A request that waits is a long poll.
    public func changes(_ request: ChangeRequest) async throws -> ChangePage {
        var token = FeedToken(request.token)
        try await checkAnchors(of: token)
        if request.skipsDeletions {
            let response: CouchDBClient.Response = try await client.send("GET", "")
            guard let end = response.json["update_seq"]?.sequence else { throw client.failure(response) }
            token.resumption = end
        }
        var query: [(String, String)] = [("since", token.sequence)]
        var selector: CouchDBClient.Body?
        var wait: Duration = .zero
        if token.resumption != nil {
            query.append(("filter", "_selector"))
            // No test but `$exists` matches a document that lacks the member.
            let tests: [JSON] = [["$ne": true], ["$exists": false]]
            selector = .json(["selector": ["$or": JSON(tests.map { ["record.isDeleted": $0] as JSON })]])
        } else if request.pollInterval != nil {
            wait = Self.longestWait
            query += [("feed", "longpoll"), ("timeout", "\(Int(wait / .milliseconds(1)))")]
        }
        func read(_ more: [(String, String)]) async throws -> (response: CouchDBClient.Response, feed: Feed) {
            let response: CouchDBClient.Response = try await client.send(
                selector == nil ? "GET" : "POST", "/_changes", query: query + more, body: selector, wait: wait
            )
            return (response, Feed(response))
        }
        let options: [(String, String)] = [
            ("limit", "\(request.limit)"), ("include_docs", "true"), ("conflicts", "true"),
        ]
        var (response, feed) = try await read(options)
        for _ in 1..<Self.pollLimit where wait > .zero && feed.rows.isEmpty && feed.end != nil {
            (response, feed) = try await read(options)
        }
        var hasMore: Bool = feed.isPartial || feed.rows.count >= request.limit
        // The first document alone is larger or deeper than any record. Another shard's may come first the next time.
        let lacksDocuments: Bool = feed.isPartial && feed.rows.isEmpty
        if lacksDocuments { (response, feed) = try await read([("limit", "1")]) }
        guard response.status == 200, let end = feed.end else { throw client.failure(response) }
        var records: [SyncRecord] = []
        for document in feed.rows.compactMap(Document.init(row:)) {
            records +=
                try await lacksDocuments
                ? Array(self.read([document.record.name]).values) : [resolve(document)]
            token.anchor(document)
        }
        token.sequence = end
        let endsSkipping: Bool = !hasMore && token.resumption != nil
        if endsSkipping {
            token.sequence = token.resumption ?? end
            token.resumption = nil
            hasMore = true
        }
        var page = ChangePage(records: records, token: token.text, hasMore: hasMore)
        page.remaining = endsSkipping ? 0 : feed.pending
        return page
    }

    /// Throws if the database has lost a revision that the device saw. Its identity survives a restore of its files.
    private func checkAnchors(of token: FeedToken) async throws {
        guard !token.anchors.isEmpty else { return }
        let revisions: [String: String] = Dictionary(token.anchors.map { ($0.name, $0.revision) }) { $1 }
        let difference: CouchDBClient.Response = try await client.send(
            "POST", "/_revs_diff", body: .json(.object(revisions.mapValues { JSON([JSON($0)]) })))
        guard difference.status == 200 else { throw client.failure(difference) }
        let missing: [String] = difference.json.members.keys.filter { revisions[$0] != nil }
        guard !missing.isEmpty else { return }
        // CouchDB also forgets a revision once its document has had many more: 1,000 by default.
        let present: CouchDBClient.Response = try await client.send(
            "POST", "/_all_docs", body: .json(["keys": JSON(missing.map { JSON($0) })]))
        guard let rows = present.json["rows"]?.elements else { throw client.failure(present) }
        let setting: CouchDBClient.Response = try await client.send("GET", "/_revs_limit")
        guard let limit = setting.json.integer else { throw client.failure(setting) }
        func generation(_ revision: String?) -> Int { Int(UInt32(revision?.prefix { $0 != "-" } ?? "") ?? 0) }
        let isOutgrown: Bool = zip(missing, rows).allSatisfy {
            generation($1["value"]?["rev"]?.string) - generation(revisions[$0]) >= limit
        }
        guard isOutgrown else {
            throw SyncError(
                .serverReset,
                "CouchDB at \(client.address) has lost changes that this device saw, as after a restore from a backup."
            )
        }
    }
}

/// A reply of `_changes`.
private struct Feed {
    let rows: [[String: JSON]]
    /// Where the next page starts, or `nil` if the reply makes no sense.
    let end: String?
    let pending: Int?
    /// Whether the reply was cut, or has a document that cannot be read. It then ends with the last row before that.
    let isPartial: Bool

    init(_ response: CouchDBClient.Response) {
        let json: JSON = response.json
        let results: [JSON]? = json["results"]?.elements
        isPartial = response.body.starts(with: #"{"results":["#.utf8) && results == nil
        pending = json["pending"]?.integer.map { min(max(0, $0), 1 << 40) }
        guard isPartial else {
            rows = results?.map(\.members) ?? []
            end = results == nil ? nil : json["last_seq"]?.sequence
            return
        }
        // CouchDB writes each row on a line of its own.
        let lines: [Data] = response.body.split { $0 == UInt8(ascii: "\n") || $0 == UInt8(ascii: "\r") }
        rows = Array(
            lines.dropFirst().lazy.map {
                JSON(text: $0.last == UInt8(ascii: ",") ? $0.dropLast() : $0).members
            }
            .prefix { $0["seq"] != nil })
        end = rows.last?["seq"]?.sequence
    }
}
