import Foundation
import SwiftDataSQLite

/// What a store remembers of its sync as a whole.
struct SyncState {
    enum Key: String {
        case format
        /// The identity of the server that the store has joined.
        case server
        /// Random text, which is new after an erasure and after a move to another server.
        case enrolment
        case token
        /// Present once a download has reached the end of the server's changes.
        case hasDownloaded
        /// The ``StoreView/signature`` of the engine that last took the store over.
        case signature
        /// A ``SchemaAdoption.KnownSchemas``.
        case schema
        /// For each large value on the server that no record uses, since when.
        case unusedValues
        /// When the server's space was last reclaimed.
        case reclaimed
    }

    private let connection: Connection

    init(_ connection: Connection) {
        self.connection = connection
    }

    subscript(key: Key) -> String? {
        get throws {
            try connection.value(#"SELECT value FROM "$sync.state" WHERE key = ?1"#, [.text(key.rawValue)])
                .text
        }
    }

    func set(_ key: Key, to value: String?) throws {
        try connection.run(
            value == nil
                ? #"DELETE FROM "$sync.state" WHERE key = ?1"#
                : #"REPLACE INTO "$sync.state" VALUES (?1, ?2)"#,
            [.text(key.rawValue), SQLValue(value)])
    }

    /// What is damaged counts as absent.
    func decoded<Value: Decodable>(_ key: Key) throws -> Value? {
        try self[key].flatMap { try? JSONDecoder().decode(Value.self, from: Data($0.utf8)) }
    }

    func set(_ key: Key, encoding value: some Encodable) throws {
        try set(key, to: String(decoding: try JSONEncoder().encode(value), as: UTF8.self))
    }
}
