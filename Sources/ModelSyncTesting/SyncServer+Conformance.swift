import Foundation
import ModelSync

/// A rule of `SyncServer` that a server breaks.
public struct ConformanceFailure: Error, CustomStringConvertible {
    /// The rule.
    public let description: String
}

extension SyncServer {
    /// Checks that a server of your own does what an engine relies on. The package's two servers pass the same checks.
    ///
    /// ```swift
    /// @Test func myServerCanSync() async throws { try await MyServer(database: "scratch").checkConformance() }
    /// ```
    ///
    /// The server must be empty. It is left with records that no engine can read, so throw it away afterwards.
    ///
    /// - Throws: ``ConformanceFailure`` for the first rule that it breaks, or the server's own error.
    public func checkConformance() async throws {
        let checks = ServerChecks(server: self)
        try await checks.identity()
        try await checks.revisions()
        try await checks.rivalUploads()
        try await checks.pages()
        try await checks.waiting()
        if let server = self as? any LargeValueServer { try await checks.largeValues(of: server) }
    }
}

private struct ServerChecks {
    let server: any SyncServer

    func identity() async throws {
        let identity: String = try await server.identity()
        try require(try await server.identity() == identity, "identity() must stay the same.")
        try require(
            try await server.existingIdentity() == identity,
            "existingIdentity() must be identity(), once there is one.")
        try require(
            try await !server.isCopy(of: UUID().uuidString),
            "isCopy(of:) must be false for a stranger's identity.")
        try require(
            try await changes(since: nil).records.isEmpty, "The checks need a server that has no records.")
    }

    func revisions() async throws {
        let name: String = #"a/b?c="d" é'%"#
        let first: String = try await accept(record(name))
        let second: String = try await accept(record(name, first, number: .max))
        try require(first != second, "Each upload of a record must get a new revision.")
        for stale in [first, nil] {
            let fresh: SyncRecord = record("after \(stale ?? "none")")
            let results: [UploadResult] = try await server.upload([record(name, stale, number: 2), fresh])
            guard results.count == 2, case .conflict(let present?) = results[0], case .accepted = results[1]
            else {
                throw ConformanceFailure(
                    description:
                        "An upload that lacks the present revision must get a conflict with the present record, "
                        + "in its place among the results, and hold up no other.")
            }
            try require(
                try present.name == name && present.revision == second && Body(present).number == .max,
                "A conflict must have the present record, with its name, its revision and its body's values unchanged."
            )
        }
    }

    func rivalUploads() async throws {
        let base: String = try await accept(record("rival"))
        let accepted: Int = try await withThrowingTaskGroup(of: [UploadResult].self) { group in
            for number in 1...8 as ClosedRange<Int64> {
                group.addTask { try await server.upload([record("rival", base, number: number)]) }
            }
            return try await group.reduce(0) {
                $0 + $1.count { if case .accepted = $0 { true } else { false } }
            }
        }
        try require(
            accepted == 1,
            "Of several uploads on one revision at the same time, exactly one must be accepted.")
    }

    func pages() async throws {
        let start: String = try await changes(since: nil).token
        let batch: [SyncRecord] = (0..<SyncRecord.batchLimit).map { record("batch \($0)") }
        let results: [UploadResult] = try await server.upload(batch)
        var revisions: [String: String?] = [:]
        for case (let sent, .accepted(let revision)) in zip(batch, results) {
            revisions[sent.name] = revision
        }
        try require(revisions.count == batch.count, "A whole batch of new records must be accepted.")
        let listed: (records: [String: SyncRecord], token: String) = try await changes(
            since: start, limit: 150)
        try require(
            revisions.allSatisfy { listed.records[$0.key]?.revision == $0.value },
            "The changes after a token must have every record that was uploaded since, with its revision.")
        try require(
            try await changes(since: listed.token).records.isEmpty,
            "After the last page's token there must be no changes.")
        let text = String(repeating: "x", count: SyncRecord.sizeLimit - 100)
        _ = try await accept(record("batch 0", revisions["batch 0"] ?? nil, text: text))
        try require(
            try await changes(since: listed.token).records["batch 0"].map { try Body($0).text } == text,
            "A record that changes must be listed again, whole, even if it is near the size limit.")
    }

    func waiting() async throws {
        var token: String = try await changes(since: nil).token
        async let upload: String = accept(record("awaited"))
        for attempt in 0..<3 {
            let page: ChangePage = try await server.changes(
                ChangeRequest(token: token, limit: 9, pollInterval: .milliseconds(10)))
            if page.records.contains(where: { $0.name == "awaited" }) { return _ = try await upload }
            if attempt == 0 { _ = try await upload }
            token = page.token
        }
        throw ConformanceFailure(
            description: "A request that waits must not pass over a change that comes meanwhile.")
    }

    func largeValues(of server: any LargeValueServer) async throws {
        let text = String(repeating: "0", count: 64) + ":\(LargeValue.pieceSize + 3)"
        let value: LargeValue = try JSONDecoder().decode(LargeValue.self, from: JSONEncoder().encode(text))
        let whole = Data(repeating: 0xff, count: LargeValue.pieceSize)
        try require(
            try await server.piece(at: 0, of: value) == nil, "A piece that was never stored must be nil.")
        try await server.store(whole, at: 0, of: value)
        try require(
            try await server.missingPieces(of: value) == [1],
            "missingPieces(of:) must list just those that are not stored.")
        try require(
            try await server.largeValues() == [value],
            "largeValues() must list a value of which any piece is stored.")
        for last in [Data([0, 1, 2]), Data([3, 4, 5])] {
            try await server.store(last, at: 1, of: value)
            try require(
                try await server.piece(at: 1, of: value) == last,
                "Storing a piece must replace the one that is there.")
        }
        try require(try await server.piece(at: 0, of: value) == whole, "A piece must come back unchanged.")
        try await server.remove(value)
        try require(
            try await server.missingPieces(of: value).count == 2, "remove(_:) must remove every piece.")
        try await server.store(whole, at: 0, of: value)
        try require(
            try await server.piece(at: 0, of: value) == whole,
            "A value that was removed must be able to come back.")
    }

    /// The last revision of each record that changed.
    private func changes(since start: String?, limit: Int = SyncRecord.batchLimit) async throws -> (
        records: [String: SyncRecord], token: String
    ) {
        var records: [String: SyncRecord] = [:]
        var token: String? = start
        for _ in 0..<10 * SyncRecord.batchLimit {
            let page: ChangePage = try await server.changes(since: token, limit: limit)
            try require(page.records.count <= limit, "A page must have no more records than were asked for.")
            for record in page.records { records[record.name] = record }
            guard page.hasMore else { return (records, page.token) }
            token = page.token
        }
        throw ConformanceFailure(description: "The pages of changes must come to an end.")
    }

    private func accept(_ record: SyncRecord) async throws -> String {
        guard case .accepted(let revision) = try await server.upload([record]).first else {
            throw ConformanceFailure(
                description: "A record that is new, or has the present revision, must be accepted.")
        }
        return revision
    }

    /// No text here needs escaping.
    private func record(_ name: String, _ revision: String? = nil, number: Int64 = 0, text: String = "🧭")
        -> SyncRecord
    {
        SyncRecord(
            name: name, revision: revision, body: Data(#"{"number":\#(number),"text":"\#(text)"}"#.utf8))
    }

    private func require(_ holds: Bool, _ rule: String) throws {
        guard holds else { throw ConformanceFailure(description: rule) }
    }
}

/// A server may spell a body's JSON in its own way.
private struct Body: Decodable {
    let number: Int64
    let text: String

    init(_ record: SyncRecord) throws {
        guard let body = try? JSONDecoder().decode(Body.self, from: record.body) else {
            throw ConformanceFailure(description: "A record's body must come back with its values unchanged.")
        }
        self = body
    }
}
