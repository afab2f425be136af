import Foundation
import ModelSync

extension CouchDBSyncServer {
    /// The errors of one document that sending it again cannot mend. Any other may pass, as a node's failure does.
    private static let refusals: Set<String> = [
        "forbidden", "unauthorized", "doc_validation", "illegal_docid", "bad_request", "too_large",
        "document_too_large",
    ]

    /// Stores records with one `_bulk_docs` request.
    ///
    /// A cluster answers 202 if too few nodes took a document. That counts as stored: the others copy it when they can.
    public func upload(_ records: [SyncRecord]) async throws -> [UploadResult] {
        var results: [UploadResult] = records.map { _ in
            .rejected(reason: "its name, body or size does not suit CouchDB")
        }
        var waiting: [(index: Int, json: JSON)] = records.enumerated().compactMap { index, record in
            Document.json(for: record).map { (index, $0) }
        }
        var conflicts: [Int] = []
        var backoff = Backoff(longest: CouchDBClient.longestPause)
        for attempt in 0...CouchDBClient.retries where !waiting.isEmpty {
            if attempt > 0 { try await client.pause(backoff.next()) }
            waiting = zip(waiting, try await write(waiting.map(\.json)[...])).compactMap { document, result in
                results[document.index] = result ?? .conflict(nil)
                if case .conflict = result { conflicts.append(document.index) }
                return result == nil ? document : nil
            }
        }
        let current: [String: SyncRecord] = try await read(conflicts.map { records[$0].name }[...])
        for index in conflicts {
            let present: SyncRecord? = current[records[index].name]
            // A request that was sent twice meets its own document.
            let isOwn: Bool = present?.body == JSON(text: records[index].body).text
            results[index] =
                (isOwn ? present?.revision : nil).map { .accepted(revision: $0) } ?? .conflict(present)
        }
        return results
    }

    /// Returns a result for each document, or `nil` for a failure that may pass. A conflict's record is not fetched.
    func write(_ documents: ArraySlice<JSON>) async throws -> [UploadResult?] {
        guard !documents.isEmpty else { return [] }
        let response: CouchDBClient.Response = try await client.send(
            "POST", "/_bulk_docs", body: .json(["docs": JSON(documents)]))
        // One document that is too large, or invalid, fails the whole request. Halving finds it.
        if response.status == 413
            || (response.status == 400 && response.reason != nil && !response.refusesSignIn)
        {
            guard documents.count > 1 else {
                return [
                    response.reason == nil
                        ? .rejected(reason: "it is too large for a proxy in front of CouchDB (status 413)")
                        : Self.rejection(response.json.members)
                ]
            }
            let middle: Int = documents.startIndex + documents.count / 2
            return try await write(documents[..<middle]) + write(documents[middle...])
        }
        // The results are in the documents' order. One that is a node's failure has no `id`.
        guard let rows = response.json.elements, rows.count == documents.count else {
            throw client.failure(response)
        }
        return rows.map(\.members).map { row in
            guard let error = row["error"] else { return row["rev"]?.string.map { .accepted(revision: $0) } }
            if error.string == "conflict" { return .conflict(nil) }
            return Self.refusals.contains(error.string ?? "") ? Self.rejection(row) : nil
        }
    }

    /// The document's record, after merging the revisions that are in conflict and deleting those that lost.
    func resolve(_ document: Document) async throws -> SyncRecord {
        let winner: SyncRecord = document.record
        guard !document.conflicts.isEmpty else { return winner }
        var losers: [SyncRecord] = []
        for revision in document.conflicts {
            let wanted: JSON = ["id": JSON(winner.name), "rev": JSON(revision)]
            let response: CouchDBClient.Response = try await client.send(
                "POST", "/_bulk_get", body: .json(["docs": JSON([wanted])]))
            guard response.status == 200 else { throw client.failure(response) }
            guard let results = response.json["results"]?.elements else { return winner }
            losers += results.flatMap { $0["docs"]?.elements ?? [] }.compactMap {
                $0["ok"].flatMap { Document($0.members)?.record }
            }
        }
        guard !losers.isEmpty, let body = SyncRecord.joining(([winner] + losers).map(\.body)),
            let json = Document.json(
                for: SyncRecord(name: winner.name, revision: winner.revision, body: body)),
            case .accepted(let revision) = try await write([json])[0]
        else { return winner }
        _ = try await write(
            losers.map { Document.deletion(of: winner.name, revision: $0.revision ?? "") }[...])
        return SyncRecord(name: winner.name, revision: revision, body: body)
    }

    private static func rejection(_ members: [String: JSON]) -> UploadResult {
        .rejected(reason: CouchDBClient.words(ofError: members).joined(separator: ": "))
    }

    /// The present records of some names. A document that cannot be read gives a malformed one.
    func read(_ names: ArraySlice<String>, withDocuments: Bool = true) async throws -> [String:
        SyncRecord]
    {
        guard !names.isEmpty else { return [:] }
        let response: CouchDBClient.Response = try await client.send(
            "POST", "/_all_docs",
            query: withDocuments ? [("include_docs", "true"), ("conflicts", "true")] : [],
            body: .json(["keys": JSON(names.map { JSON($0) })]))
        let rows: [JSON]? = response.json["rows"]?.elements
        // Some document is larger or deeper than any record.
        if rows == nil && response.status == 200 && withDocuments {
            guard names.count > 1 else { return try await read(names, withDocuments: false) }
            let middle: Int = names.startIndex + names.count / 2
            return try await read(names[..<middle]).merging(read(names[middle...])) { $1 }
        }
        guard let rows else { throw client.failure(response) }
        var records: [String: SyncRecord] = [:]
        for document in rows.compactMap({ Document(row: $0.members) }) {
            records[document.record.name] = try await resolve(document)
        }
        return records
    }
}
