import Foundation
import SwiftDataSQLite
import SyncMerge

/// The table of a store's records.
struct RecordTable {
    private typealias Flags = LocalRecord.Flags

    private static let select: String = #"""
        SELECT id, name, type, row, flags, revision, edition, awaited, repairs, deadSince, ownDeletion, formerBody, body,
          serverBody
        FROM "$sync.records" WHERE
        """#
    private static let byName: String = select + " name = ?1"
    private static let byRow: String = select + " type = ?1 AND row = ?2"
    private static let insert: String =
        #"INSERT INTO "$sync.records" VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)"#
    private static let update: String = #"""
        UPDATE "$sync.records" SET row = ?4, flags = ?5, revision = ?6, edition = ?7, awaited = ?8, repairs = ?9,
          deadSince = ?10, ownDeletion = ?11, formerBody = ?12, body = ?13, serverBody = ?14 WHERE id = ?1
        """#
    private static let isUnsent: String = "flags & 1"

    let connection: Connection

    init(_ connection: Connection) {
        self.connection = connection
    }

    func record(named name: String) throws -> LocalRecord? {
        try connection.firstRow(Self.byName, [.text(name)], as: Self.record)
    }

    func record(ofRow row: Int64, type: String) throws -> LocalRecord? {
        try connection.firstRow(Self.byRow, [.text(type), .integer(row)], as: Self.record)
    }

    /// The records have their bodies.
    func save(_ records: [LocalRecord]) throws {
        guard !records.isEmpty else { return }
        let insert: Statement = try connection.statement(Self.insert)
        for record in records {
            record.flags.set(.isUnsent, record.isUnsent)
            record.edition += 1
            record.isDirty = false
            try (record.id == nil ? insert : connection.statement(Self.update)).run([
                SQLValue(record.id), .text(record.name), .text(record.type), SQLValue(record.row),
                .integer(record.flags.rawValue), SQLValue(record.revision), .integer(record.edition),
                SQLValue(record.awaited), .integer(record.repairs), SQLValue(record.deadSince),
                SQLValue(record.ownDeletion), record.formerBody.map(SQLValue.blob) ?? .null,
                .blob(record.body ?? Data()), record.serverBody.map(SQLValue.blob) ?? .null,
            ])
            record.id = record.id ?? connection.lastRowID
        }
    }

    func names() throws -> [String] {
        try connection.texts(#"SELECT name FROM "$sync.records" ORDER BY id"#)
    }

    func hasRows(ofType type: String) throws -> Bool {
        try !connection.value(
            #"SELECT 1 FROM "$sync.records" WHERE type = ?1 AND row IS NOT NULL LIMIT 1"#, [.text(type)]
        ).isNull
    }

    /// The rows of a model's table that have no record.
    func unrecordedRows(of table: String, type: String) throws -> [Int64] {
        try connection.integers(
            #"""
            SELECT "$id" FROM \#(table) WHERE "$id" NOT IN
              (SELECT row FROM "$sync.records" WHERE type = ?1 AND row IS NOT NULL) ORDER BY 1
            """#, [.text(type)])
    }

    /// For a table that was dropped. Its records stay, and are not deleted.
    func forgetRows(ofType type: String) throws {
        try connection.run(
            #"UPDATE "$sync.records" SET row = NULL, flags = flags & ~?2, formerBody = NULL WHERE type = ?1"#,
            [.text(type), .integer(Flags.isShown.rawValue)])
    }

    /// The dead records whose values have been kept since some time or longer.
    func namesOfDead(since time: Int64) throws -> [String] {
        try connection.texts(
            #"SELECT name FROM "$sync.records" WHERE deadSince <= ?1 ORDER BY deadSince"#, [.integer(time)])
    }

    func hasDead(since time: Int64) throws -> Bool {
        try !connection.value(
            #"SELECT 1 FROM "$sync.records" WHERE deadSince <= ?1 LIMIT 1"#, [.integer(time)]
        ).isNull
    }

    func forEachWithLargeValues(_ body: (LocalRecord) throws -> Void) throws {
        try connection.query(Self.select + " flags & ?1", [.integer(Flags.hasLargeValues.rawValue)]) {
            try body(Self.record($0))
        }
    }

    func unsentCount() throws -> Int {
        Int(
            try connection.value(#"SELECT count(*) FROM "$sync.records" WHERE \#(Self.isUnsent)"#).integer
                ?? 0)
    }

    func hasUnsent() throws -> Bool {
        try !connection.value(#"SELECT 1 FROM "$sync.records" WHERE \#(Self.isUnsent) LIMIT 1"#).isNull
    }

    /// Calls `body` with the records after a place that are to be uploaded, until it returns `false`.
    func forEachUnsent(after place: Int64, _ body: (LocalRecord) throws -> Bool) throws {
        try connection.scan(Self.select + " \(Self.isUnsent) AND id > ?1 ORDER BY id", [.integer(place)]) {
            try body(Self.record($0))
        }
    }

    /// Notes that the server has accepted a record, unless that has changed since it was read. Returns whether it did.
    func markSent(_ sent: LocalRecord, as revision: String, upload: Int64) throws -> Bool {
        var flags: Flags = sent.flags.subtracting([
            .isUnsent, .hasLocalChanges, .isOnlyHere, .serverHasDamage,
        ])
        flags.set(.serverHasValues, sent.isLive)
        flags.set(.serverLacksValues, !sent.isLive)
        try connection.run(
            #"UPDATE "$sync.records" SET revision = ?3, flags = ?4, awaited = ?5, serverBody = NULL WHERE id = ?1 AND edition = ?2 AND +name = ?6"#,
            [
                SQLValue(sent.id), .integer(sent.edition), .text(revision), .integer(flags.rawValue),
                .integer(upload),
                .text(sent.name),
            ])
        return connection.changes == 1
    }

    /// The place of a record that has some revision, and the upload that it last awaited.
    func place(of source: SyncRecord) throws -> (id: Int64, awaited: Int64?)? {
        try connection.firstRow(
            #"SELECT id, awaited FROM "$sync.records" WHERE name = ?1 AND revision = ?2"#,
            [.text(source.name), SQLValue(source.revision)]
        ) { ($0.integer(at: 0), $0[1].integer) }
    }

    /// Has every record compared with the server's.
    func forgetRevisions() throws {
        try connection.run(
            #"UPDATE "$sync.records" SET flags = flags | ?1, edition = edition + 1, revision = NULL, serverBody = NULL, repairs = 0 WHERE NOT flags & ?2"#,
            [.integer(Flags([.isUnsent, .hasLocalChanges]).rawValue), .integer(Flags.isOnlyHere.rawValue)])
    }

    private static func record(_ row: Statement) -> LocalRecord {
        let record = LocalRecord(name: row[1].text ?? "", type: row[2].text ?? "")
        record.id = row.integer(at: 0)
        record.row = row[3].integer
        record.flags = Flags(rawValue: row.integer(at: 4))
        record.revision = row[5].text
        record.edition = row.integer(at: 6) & 0xffff_ffff_ffff
        record.awaited = row[7].integer
        record.repairs = row.integer(at: 8) & 0xff
        record.deadSince = row[9].integer
        record.ownDeletion = row[10].integer
        record.formerBody = row[11].blob
        record.body = row[12].blob ?? Data()
        record.serverBody = row[13].blob
        return record
    }
}

extension Connection {
    /// The first column of every row.
    func texts(_ sql: String, _ arguments: [SQLValue] = []) throws -> [String] {
        try rows(sql, arguments) { $0[0].text ?? "" }
    }
}
