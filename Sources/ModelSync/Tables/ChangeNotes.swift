import RowStore
import SwiftData
import SwiftDataSQLite

/// The rows that were written since the last capture.
///
/// Triggers note them. They run in the save's own transaction, whichever process saves, and a store that does not
/// sync has none. They also draw the random numbers and read the clock, so that a record's name and a change's
/// identity are in the file as soon as the change is.
struct ChangeNotes {
    struct Note {
        let type: String
        let row: Int64
        /// A pair's second row, or 0.
        let other: Int64
        /// `nil` if the row is older than the triggers, or was touched by a migration.
        let first: (random: Int64, time: Int64)?
        let last: Int64?
        let lastTime: Int64?
    }

    private static let events: [(name: String, row: String)] = [
        ("INSERT", "NEW"), ("UPDATE", "NEW"), ("DELETE", "OLD"),
    ]
    private static let now: String = "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"

    private let connection: Connection
    /// The notes on what the schema does not name wait for an engine whose schema does.
    private let view: StoreView

    init(_ reader: RowReader) {
        connection = reader.connection
        view = reader.view
    }

    var isEmpty: Bool {
        get throws {
            try connection.value(#"SELECT 1 FROM "$sync.changed" WHERE \#(view.isNamedType) LIMIT 1"#).isNull
        }
    }

    func all() throws -> [Note] {
        try connection.rows(
            #"SELECT type, row, other, "first", firstTime, "last", lastTime FROM "$sync.changed" WHERE \#(view.isNamedType) ORDER BY 1, 2, 3"#
        ) { row in
            Note(
                type: row[0].text ?? "", row: row.integer(at: 1), other: row.integer(at: 2),
                first: row[3].integer.map { ($0, row.integer(at: 4)) }, last: row[5].integer,
                lastTime: row[6].integer)
        }
    }

    func rows(ofType type: String) throws -> [Int64] {
        try connection.integers(
            #"SELECT row FROM "$sync.changed" WHERE type = ?1 ORDER BY row"#, [.text(type)])
    }

    /// When each property of a row was last set, for those that were set after its insertion.
    func editTimes(ofRow row: Int64, type: String) throws -> [String: Int] {
        var times: [String: Int] = [:]
        try connection.query(
            #"SELECT property, time FROM "$sync.edits" WHERE type = ?1 AND row = ?2"#,
            [.text(type), .integer(row)]
        ) { times[$0[0].text ?? ""] = Int($0.integer(at: 1)) }
        return times
    }

    func clear() throws {
        guard try !isEmpty else { return }
        try connection.run(#"DELETE FROM "$sync.changed" WHERE \#(view.isNamedType)"#)
        try connection.run(#"DELETE FROM "$sync.edits" WHERE \#(view.isNamedProperty)"#)
    }

    func isWatching(_ type: String) throws -> Bool {
        try connection.has("$sync.\(type).INSERT")
    }

    /// Replaces the triggers of all that the schema names, and notes every row of that.
    func watch(_ types: RecordTypes) throws {
        let unnamed: [String] =
            view.unnamedTypes.flatMap { type in Self.events.map { "$sync.\(type).\($0.name)" } }
            + view.unnamedProperties.map { "$sync." + $0.replacing(".", with: ".SET.", maxReplacements: 1) }
        for name in try connection.texts(
            "SELECT name FROM sqlite_master WHERE type = 'trigger' AND name GLOB '$sync.*'")
        where !unnamed.contains(name) {
            try connection.run("DROP TRIGGER \(name.quoted)")
        }
        for (type, table, keys) in types.tables {
            for (event, row) in Self.events {
                try connection.run(
                    """
                    CREATE TRIGGER \("$sync.\(type).\(event)".quoted) AFTER \(event) ON \(table) BEGIN
                    INSERT INTO "$sync.changed" (type, row, other, "first", firstTime)
                    VALUES (\(type.sqlLiteral), \(Self.pair(keys.map { "\(row).\($0)" })), random(), \(Self.now))
                    ON CONFLICT (type, row, other) DO UPDATE SET "last" = random(), lastTime = \(Self.now); END
                    """)
            }
            // The body names no column of the model, which would stop a migration from dropping it.
            for property in types.models[type]?.modelClass.syncedProperties.map(\.name) ?? [] {
                try connection.run(
                    """
                    CREATE TRIGGER \("$sync.\(type).SET.\(property)".quoted) AFTER UPDATE OF \(view.storedName(of: property, in: type).quoted) ON \(table) BEGIN
                    INSERT INTO "$sync.edits" VALUES (\(type.sqlLiteral), NEW.\(Table.id), \(property.sqlLiteral), \(Self.now))
                    ON CONFLICT (type, row, property) DO UPDATE SET time = excluded.time; END
                    """)
            }
            try connection.run(
                #"INSERT OR IGNORE INTO "$sync.changed" (type, row, other) SELECT ?1, \#(Self.pair(keys)) FROM \#(table)"#,
                [.text(type)])
        }
    }

    private static func pair(_ keys: [String]) -> String {
        (keys + ["0"]).prefix(2).joined(separator: ", ")
    }
}
