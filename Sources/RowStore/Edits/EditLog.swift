import SwiftDataSQLite

/// The edits that sync has yet to take. Only a store that syncs has a log.
///
/// Triggers write most of it, in the save's own transaction, whichever program saves. They also read the clock and draw
/// the random numbers, so a copy of the store agrees with its original about every edit that both have.
package struct EditLog {
    /// All that has happened to one property of one row, or to the row's existence.
    package struct Note {
        /// In place of a property: the row was inserted or deleted. The value is a random number.
        package static let existence: String = ""
        /// In place of a property: a cascade deleted the row. The value is the parent's `Entity.relationship`.
        package static let cascade: String = "$cascade"
        /// In place of a property: a migration dropped the table, so its row numbers mean nothing now.
        package static let drop: String = "$drop"

        package var entity: String
        package var row: Int64
        /// The store's name for the property.
        package var property: String
        /// The other row of a pair, the parent's row of a cascade, or 0.
        package var other: Int64 = 0
        /// When the first write was saved, in milliseconds since 1970.
        package var firstTime: Int64 = 0
        /// When a user's last write was saved, raised so that it is later than the one before.
        package var time: Int64 = 0
        /// How many of the writes were a user's.
        package var count: Int64 = 0
        /// Whether a migration made the first write. A note with no count and no migration only keeps a value.
        package var isMigration: Bool = false
        /// The last value, where the row may not have it: the row is gone, or the target of this link is.
        package var value: SQLValue = .null

        package init(entity: String, row: Int64, property: String) {
            self.entity = entity
            self.row = row
            self.property = property
        }

        /// A time or a count from a file that may be damaged, as one that can be counted on from.
        package static func bounded(_ number: Int64) -> Int64 {
            min(max(0, number), 1 << 50)
        }
    }

    enum Author: Int64 {
        /// Nothing is noted.
        case sync = -1
        case migration, user
    }

    static let table: String = #""$edits""#
    /// Has one row, which tells the triggers who is writing. Outside a transaction that is always a user.
    static let author: String = #""$edits.author""#
    static let now: String = "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"

    let reader: RowReader

    var connection: Connection { reader.connection }

    /// The notes on what the schema does not name wait for a build that names it.
    private var isNamed: String {
        let view: StoreView = reader.view
        guard !view.isExact else { return "1" }
        return "entity NOT IN \(view.unnamedTypes.sqlList) AND entity || '.' || property NOT IN "
            + (view.unnamedProperties + view.unnamedTypes).sqlList
    }

    package init(_ reader: RowReader) {
        self.reader = reader
    }

    package var exists: Bool {
        get throws { try connection.has("$edits") }
    }

    package var isEmpty: Bool {
        get throws { try connection.value("SELECT 1 FROM \(Self.table) WHERE \(isNamed) LIMIT 1").isNull }
    }

    /// Calls `body` with each note, in the order of entities and rows, and forgets them all.
    package func take(_ body: (Note) throws -> Void) throws {
        try connection.query("SELECT * FROM \(Self.table) WHERE \(isNamed) ORDER BY 1, 2, 3, 4") { row in
            var note = Note(entity: row[0].text ?? "", row: row.integer(at: 1), property: row[2].text ?? "")
            note.other = row.integer(at: 3)
            note.firstTime = Note.bounded(row.integer(at: 4))
            note.time = Note.bounded(row.integer(at: 5))
            note.count = Note.bounded(row.integer(at: 6))
            note.isMigration = row.integer(at: 7) != 0
            note.value = row[8]
            try body(note)
        }
        try connection.run("DELETE FROM \(Self.table) WHERE \(isNamed)")
    }

    /// Returns the entities whose tables were dropped, and forgets that they were.
    package func takeDroppedEntities() throws -> [String] {
        try connection.rows(
            "DELETE FROM \(Self.table) WHERE property = ?1 RETURNING entity", [.text(Note.drop)]
        ) { $0[0].text ?? "" }
    }

    /// Puts a note in the log as it is.
    package func put(_ note: Note) throws {
        try connection.run(
            "REPLACE INTO \(Self.table) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
            [
                .text(note.entity), .integer(note.row), .text(note.property), .integer(note.other),
                .integer(note.firstTime), .integer(note.time), .integer(note.count),
                .integer(note.isMigration ? 1 : 0), note.value,
            ])
    }

    package func forget(_ property: String, ofRow row: Int64, in entity: String) throws {
        try connection.run(
            "DELETE FROM \(Self.table) WHERE entity = ?1 AND row = ?2 AND property = ?3",
            [.text(entity), .integer(row), .text(property)])
    }

    /// Runs `body` so that its writes are not noted.
    package func paused(_ body: () throws -> Void) throws {
        try setAuthor(.sync)
        try body()
        try setAuthor(reader.store.isMigrating ? .migration : .user)
    }

    func setAuthor(_ author: Author) throws {
        try connection.run("UPDATE \(Self.author) SET kind = ?1", [.integer(author.rawValue)])
    }

    /// The store's clock, which a simulation replaces.
    package var currentTime: Int64 {
        get throws { try connection.value("SELECT \(Self.now)").integer ?? 0 }
    }
}

extension Connection {
    /// Whether the database has a table, an index or a trigger.
    package func has(_ name: String) throws -> Bool {
        try !value("SELECT 1 FROM sqlite_master WHERE name = ?1", [.text(name)]).isNull
    }

    /// Drops the triggers whose names start with some text.
    package func dropTriggers(startingWith prefix: String) throws {
        let sql: String = "SELECT name FROM sqlite_master WHERE type = 'trigger' AND instr(name, ?1) = 1"
        for name in try rows(sql, [.text(prefix)], as: { $0[0].text ?? "" }) {
            try run("DROP TRIGGER \(name.quoted)")
        }
    }
}

extension String {
    var sqlLiteral: String { "'" + replacing("'", with: "''") + "'" }
}

extension [String] {
    /// The right side of an `IN`.
    var sqlList: String { "(\(map(\.sqlLiteral).joined(separator: ", ")))" }
}
