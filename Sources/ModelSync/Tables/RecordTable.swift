import Foundation
import RowStore
import SwiftDataSQLite

/// The tables in a store that hold its records, and its place in the server's changes.
struct RecordTable {
    /// A record's place among the others, and what it held when it was read.
    struct Snapshot {
        let place: Int64
        fileprivate let unsent: SQLValue
        fileprivate let content: SQLValue
    }

    private static let columns: String = "name, type, row, revision, unsent, content, substitutes"

    let connection: Connection
    private let view: StoreView

    /// The condition for the records to upload. Those of unnamed types wait for an engine that can settle their conflicts.
    private var isUnsent: String { "unsent IS NOT NULL AND \(view.isNamedType)" }

    init(_ reader: RowReader) {
        connection = reader.connection
        view = reader.view
    }

    func state(_ key: String) throws -> String? {
        try connection.value(#"SELECT value FROM "$sync.state" WHERE key = ?1"#, [.text(key)]).text
    }

    func setState(_ key: String, to value: String?) throws {
        guard let value else {
            return try connection.run(#"DELETE FROM "$sync.state" WHERE key = ?1"#, [.text(key)])
        }
        try connection.run(#"REPLACE INTO "$sync.state" VALUES (?1, ?2)"#, [.text(key), .text(value)])
    }

    func record(named name: String) throws -> LocalRecord? {
        try connection.firstRow(Self.byName, [.text(name)], as: Self.record)
    }

    func record(ofRow row: Int64, type: String) throws -> LocalRecord? {
        try connection.firstRow(Self.byRow, [.text(type), .integer(row)], as: Self.record)
    }

    func save(_ record: LocalRecord) throws {
        let unsent: SQLValue? = record.unsent.map { changes in
            var writer: JSONWriter = JSONWriter()
            writer.object(changes) { $0.string($1.text) }
            return .blob(writer.data)
        }
        try connection.run(
            Self.upsert,
            [
                .text(record.name), .text(record.content.type), SQLValue(record.row),
                SQLValue(record.revision),
                unsent ?? .null,
                .blob(record.content.body(withChecksum: false)),
                record.substitutes.isEmpty ? .null : .blob(record.substitutes.json),
            ])
        for cause in record.content.causes {
            for above in [cause.parent] + cause.formerHolders {
                try connection.run(
                    #"INSERT OR IGNORE INTO "$sync.causes" VALUES (?1, ?2)"#,
                    [.text(above), .text(record.name)])
            }
        }
    }

    func name(ofRow row: Int64, type: String) throws -> String? {
        try connection.value(
            #"SELECT name FROM "$sync.records" WHERE type = ?1 AND row = ?2"#, [.text(type), .integer(row)]
        ).text
    }

    /// The row of a record, if it has arrived, is of this type and is not deleted.
    func row(of name: String, type: String) throws -> Int64? {
        try connection.value(
            #"SELECT row FROM "$sync.records" WHERE name = ?1 AND +type = ?2"#, [.text(name), .text(type)]
        ).integer
    }

    func revision(of name: String) throws -> String? {
        try revisionIfKnown(of: name) ?? nil
    }

    /// Returns `nil` if there is no such record, and `.some(nil)` if it has no revision.
    func revisionIfKnown(of name: String) throws -> String?? {
        try connection.firstRow(#"SELECT revision FROM "$sync.records" WHERE name = ?1"#, [.text(name)]) {
            $0[0].text
        }
    }

    func hasRecords(ofType type: String) throws -> Bool {
        try !connection.value(#"SELECT 1 FROM "$sync.records" WHERE type = ?1 LIMIT 1"#, [.text(type)]).isNull
    }

    func names(ofType type: String) throws -> [String] {
        try connection.texts(#"SELECT name FROM "$sync.records" WHERE type = ?1"#, [.text(type)])
    }

    func namesWithSubstitutes() throws -> [String] {
        try connection.texts(#"SELECT name FROM "$sync.records" WHERE substitutes IS NOT NULL"#)
    }

    /// The records that a cascade has ever deleted along with one, or because that one no longer held them.
    func names(below parent: String) throws -> [String] {
        try connection.texts(#"SELECT child FROM "$sync.causes" WHERE parent = ?1"#, [.text(parent)])
    }

    /// Notes a record that a cascade has deleted, and whose fate waits for the end of the download.
    func noteLeaving(_ name: String) throws {
        try connection.run(#"INSERT OR IGNORE INTO "$sync.leaving" VALUES (?1)"#, [.text(name)])
    }

    func leavingNames() throws -> [String] {
        try connection.texts(#"SELECT name FROM "$sync.leaving""#)
    }

    func takeLeaving() throws -> [String] {
        try hasLeaving() ? connection.texts(#"DELETE FROM "$sync.leaving" RETURNING name"#) : []
    }

    func hasLeaving() throws -> Bool {
        try !connection.value(#"SELECT 1 FROM "$sync.leaving" LIMIT 1"#).isNull
    }

    func unsentCount() throws -> Int {
        Int(
            try connection.value(#"SELECT count(*) FROM "$sync.records" WHERE \#(isUnsent)"#).integer
                ?? 0)
    }

    func hasUnsent() throws -> Bool {
        try !connection.value(#"SELECT 1 FROM "$sync.records" WHERE \#(isUnsent) LIMIT 1"#).isNull
    }

    /// Calls `body` with the records after a place that are to be uploaded, until it returns `false`.
    func forEachUnsent(after place: Int64, _ body: (LocalRecord, Snapshot) throws -> Bool) throws {
        let sql: String =
            #"SELECT \#(Self.columns), id FROM "$sync.records" WHERE \#(isUnsent) AND id > ?1 ORDER BY id"#
        try connection.scan(sql, [.integer(place)]) { row in
            try body(Self.record(row), Snapshot(place: row.integer(at: 7), unsent: row[4], content: row[5]))
        }
    }

    /// Makes an upload the device's copy of its record, unless that has changed since. Returns whether it did.
    func markSent(_ upload: SyncRecord, as revision: String, ifStill old: Snapshot) throws -> Bool {
        try connection.run(
            #"""
            UPDATE "$sync.records" SET revision = ?3, content = ?4, unsent = NULL
            WHERE id = ?1 AND +name = ?2 AND revision IS NOT ?3 AND content IS ?5 AND unsent IS ?6 AND substitutes IS NULL
            """#,
            [
                .integer(old.place), .text(upload.name), .text(revision),
                .blob(RecordContent.removingChecksum(from: upload.body)), old.content, old.unsent,
            ])
        return connection.changes == 1
    }

    /// Calls `body` with each record that has a large value.
    func forEachWithLargeValues(_ body: (LocalRecord) throws -> Void) throws {
        let sql: String =
            #"SELECT \#(Self.columns) FROM "$sync.records" WHERE instr(content, CAST('"$large.' AS BLOB))"#
        try connection.query(sql) { try body(Self.record($0)) }
    }

    func forgetRevision(of name: String) throws {
        try connection.run(#"UPDATE "$sync.records" SET revision = NULL WHERE name = ?1"#, [.text(name)])
    }

    /// Has every record compared with the server's.
    func forgetRevisions() throws {
        try connection.run(#"DELETE FROM "$sync.state" WHERE key = 'token'"#)
        try connection.run(
            #"UPDATE "$sync.records" SET revision = NULL, unsent = coalesce(unsent, CAST('{}' AS BLOB))"#)
    }

    private static let byName: String = #"SELECT \#(columns) FROM "$sync.records" WHERE name = ?1"#
    private static let byRow: String =
        #"SELECT \#(columns) FROM "$sync.records" WHERE type = ?1 AND row = ?2"#
    private static let upsert: String = #"""
        INSERT INTO "$sync.records" (\#(columns)) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
        ON CONFLICT (name) DO UPDATE SET row = ?3, revision = ?4, unsent = ?5, content = ?6, substitutes = ?7
        """#

    /// A copy that is damaged counts as empty and as never sent, so that the row and the server's record fill it again.
    private static func record(_ row: Statement) -> LocalRecord {
        var record: LocalRecord = LocalRecord(
            name: row[0].text ?? "", row: row[2].integer, content: RecordContent(type: row[1].text ?? ""))
        do {
            let content: RecordContent = try RecordContent(row[5].blob ?? Data())
            if let json = row[4].blob {
                var unsent: [String: Change] = [:]
                try JSONScanner.scan(json) { try $0.members { unsent[$1] = Change(text: try $0.string()) } }
                record.unsent = unsent
            }
            if let json = row[6].blob {
                record.substitutes = try JSONScanner.scan(json) { try .init(from: &$0) }
            }
            (record.content, record.revision) = (content, row[3].text)
            guard content.fields.values.contains(where: { $0.large != nil }) else { return record }
            // The first release keeps what the row has beside a large value, which it cannot download.
            for (name, field) in try RecordContent.spelledFields(of: row[5].blob ?? Data())
            where content.fields[name]?.large != nil {
                if record.unsent?[name] == nil {
                    record.substitutes[name] = field
                } else {
                    record.content.fields[name] = field
                }
            }
        } catch {
            record.unsent = [:]
        }
        return record
    }
}

extension Connection {
    /// The first column of every row.
    func texts(_ sql: String, _ arguments: [SQLValue] = []) throws -> [String] {
        try rows(sql, arguments) { $0[0].text ?? "" }
    }
}
