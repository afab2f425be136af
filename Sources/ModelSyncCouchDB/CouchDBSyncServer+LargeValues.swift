import Foundation
import ModelSync

// Each piece is the attachment of a document of its own, named for the value and the piece's index.
extension CouchDBSyncServer: LargeValueServer {
    private static let piecePrefix: String = Document.reservedPrefix + "piece:"
    private static let listingLimit: Int = 2_000

    /// Returns the indices of the pieces of a value that the database lacks.
    public func missingPieces(of value: LargeValue) async throws -> [Int] {
        let prefix: String = Self.prefix(of: value)
        let present = Set<String>(try await documents(startingWith: prefix).map(\.name))
        return (0..<value.pieceCount).filter { !present.contains(prefix + "\($0)") }
    }

    /// Stores one piece of a value, in place of any that is there.
    public func store(_ piece: Data, at index: Int, of value: LargeValue) async throws {
        var response: CouchDBClient.Response = try await client.send(
            "PUT", Self.path(index, value), body: .bytes(piece))
        if response.status == 409, case let name = Self.prefix(of: value) + "\(index)",
            let present = try await documents(startingWith: name).first(where: { $0.name == name })
        {
            response = try await client.send(
                "PUT", Self.path(index, value), query: [("rev", present.revision)], body: .bytes(piece))
        }
        guard ![201, 202, 409].contains(response.status) else { return }
        let failure: SyncError = client.failure(response)
        // A validation function, or a limit on attachments, refuses this value alone.
        throw response.isForbidden || response.status == 413
            ? SyncError(.badRecords, failure.description) : failure
    }

    /// Returns one piece of a value, or `nil` if the database lacks it.
    public func piece(at index: Int, of value: LargeValue) async throws -> Data? {
        let response: CouchDBClient.Response = try await client.send("GET", Self.path(index, value))
        guard !response.isNotFound else { return nil }
        // A portal's page must not be taken for a damaged piece.
        guard response.status == 200,
            response.header("Content-Type")?.hasPrefix("application/octet-stream") == true
        else { throw client.failure(response) }
        return response.body
    }

    /// Returns the values of which the database has any piece.
    public func largeValues() async throws -> Set<LargeValue> {
        Set(
            try await documents(startingWith: Self.piecePrefix).compactMap {
                LargeValue(text: $0.name.split(separator: ":").dropFirst().prefix(2).joined(separator: ":"))
            })
    }

    /// Deletes all the pieces of a value. CouchDB frees their room when it next compacts the database.
    public func remove(_ value: LargeValue) async throws {
        let pieces: [(name: String, revision: String)] = try await documents(
            startingWith: Self.prefix(of: value))
        _ = try await write(pieces.map(Document.deletion)[...])
    }

    private static func prefix(of value: LargeValue) -> String {
        piecePrefix + value.text + ":"
    }

    private static func path(_ index: Int, _ value: LargeValue) -> String {
        "/\(prefix(of: value))\(index)/bytes"
    }

    private func documents(startingWith prefix: String) async throws -> [(name: String, revision: String)] {
        func key(_ name: String) -> String { String(decoding: JSON(name).text, as: UTF8.self) }
        var all: [(name: String, revision: String)] = []
        while true {
            let start: String = all.last.map { $0.name + " " } ?? prefix
            let response: CouchDBClient.Response = try await client.send(
                "GET", "/_all_docs",
                query: [
                    ("startkey", key(start)), ("endkey", key(prefix + "~")),
                    ("limit", "\(Self.listingLimit)"),
                ])
            guard let rows = response.json["rows"]?.elements?.map(\.members) else {
                throw client.failure(response)
            }
            let page: [(name: String, revision: String)] = rows.map {
                ($0["id"]?.string ?? "", $0["value"]?["rev"]?.string ?? "")
            }
            all += page
            guard page.count >= Self.listingLimit, page.last?.name ?? "" > start else { return all }
        }
    }
}
