import Foundation
import SwiftDataSQLite

/// The history of a store in a file.
///
/// `$history` has a row for each transaction that changed a model. The newest row is never removed, only emptied, so
/// no identifier is used twice.
final class HistoryTable: HistoryStorage {
    static let definition: String =
        #"CREATE TABLE IF NOT EXISTS "$history" (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, entry BLOB)"#

    private let store: StoreIdentity

    init(of store: StoreIdentity) {
        self.store = store
    }

    func append(_ entry: [UInt8]?, at mark: HistoryMark, through writer: Connection) throws {
        // Opening a store writes nothing, so one from an earlier release gets the table now.
        if mark.id == 1 { try writer.run(Self.definition) }
        try writer.run(
            #"INSERT INTO "$history" VALUES (?1, ?2, ?3)"#,
            [.integer(mark.id), .integer(mark.time), entry.map { .blob(Data($0)) } ?? .null])
    }

    func prune(upTo newest: Int64, _ limits: HistoryLimits, through writer: Connection) throws {
        try writer.run(#"DELETE FROM "$history" WHERE id <= ?1"#, [.integer(newest &- limits.count)])
        guard try Self.size(after: .min, writer) > limits.bytes else { return }
        try writer.run(
            #"""
            DELETE FROM "$history" WHERE id < ?1 AND id IN (SELECT id FROM
            (SELECT id, sum(length(entry)) OVER (ORDER BY id DESC) AS size FROM "$history") WHERE size > ?2)
            """#, [.integer(newest), .integer(limits.bytes)])
    }

    func delete(_ ids: [Int64]?, through writer: Connection) throws {
        guard try exists(writer) else { return }
        let test: String = ids == nil ? "1" : "id IN \(SQLValue.idsArgument)"
        try writer.run(
            #"UPDATE "$history" SET entry = NULL WHERE entry NOT NULL AND \#(test)"#, [.ids(ids ?? [])])
        try writer.run(
            #"DELETE FROM "$history" WHERE entry IS NULL AND id < (SELECT max(id) FROM "$history")"#)
    }

    /// Replaces each entry's bytes.
    func rewrite(through writer: Connection, _ transform: ([UInt8]) -> [UInt8]) throws {
        guard try exists(writer) else { return }
        for id in try writer.integers(#"SELECT id FROM "$history" WHERE typeof(entry) = 'blob'"#) {
            let stored: SQLValue = try writer.value(
                #"SELECT entry FROM "$history" WHERE id = ?1"#, [.integer(id)])
            let old = Array(stored.blob ?? Data())
            let new: [UInt8] = transform(old)
            guard new != old else { continue }
            try writer.run(
                #"UPDATE "$history" SET entry = ?2 WHERE id = ?1"#, [.integer(id), .blob(Data(new))])
        }
    }

    /// SQLite commits the rows, or rolls them back.
    func endTransaction(didCommit: Bool, lastCommitted id: Int64) {}

    /// The newest transaction, deleted or not, if there has been one.
    func newest(through reader: Connection) throws -> HistoryMark? {
        guard try exists(reader) else { return nil }
        return try reader.firstRow(#"SELECT id, time FROM "$history" ORDER BY id DESC LIMIT 1"#, [], as: mark)
    }

    func oldestID(through reader: Connection) throws -> Int64? {
        guard try exists(reader) else { return nil }
        return try reader.value(#"SELECT id FROM "$history" WHERE entry NOT NULL ORDER BY id LIMIT 1"#)
            .integer
    }

    func scan(
        after id: Int64, since time: Int64, through reader: Connection,
        _ body: (HistoryMark, [UInt8]) throws -> Bool
    ) throws {
        guard try exists(reader) else { return }
        try reader.scan(
            #"SELECT id, time, entry FROM "$history" WHERE id > ?1 AND time >= ?2 AND entry NOT NULL ORDER BY id"#,
            [.integer(id), .integer(time)]
        ) { try body(mark($0), Array($0[2].blob ?? Data())) }
    }

    /// The bytes of the entries after an identifier.
    static func size(after id: Int64, _ reader: Connection) throws -> Int64 {
        try reader.value(#"SELECT sum(length(entry)) FROM "$history" WHERE id > ?1"#, [.integer(id)]).integer
            ?? 0
    }

    private func exists(_ reader: Connection) throws -> Bool {
        try !reader.value("SELECT 1 FROM sqlite_master WHERE name = '$history'").isNull
    }

    private func mark(_ row: Statement) -> HistoryMark {
        HistoryMark(store: store, id: row.integer(at: 0), time: row.integer(at: 1))
    }
}
