import SwiftDataSQLite

/// Why a row was deleted along with another.
package struct Cascade {
    package let entity: String
    package let row: Int64
    /// The nearest row above this one in the cascade.
    package let parentEntity: String
    package let parentRow: Int64
    /// The row's to-one that the cascade came through, if the relationship has one at this end.
    package let link: String?
    /// The parent's to-one that the cascade came through, if the relationship has one at that end alone.
    package let parentLink: String?
    /// False if the row was in a model that was never saved, so that the link does not name the parent.
    package var isDirect: Bool = true
    /// The last values of the attributes that mean something only with the link, by name.
    package var tiedValues: [String: SQLValue] = [:]

    package init(
        entity: String, row: Int64, parentEntity: String, parentRow: Int64, link: String?, parentLink: String?
    ) {
        (self.entity, self.row, self.link) = (entity, row, link)
        (self.parentEntity, self.parentRow, self.parentLink) = (parentEntity, parentRow, parentLink)
    }
}

// A store keeps its cascades only once something, such as sync, has asked it to.
extension Transaction {
    package func startKeepingCascades() throws {
        try connection.run(
            #"""
            CREATE TABLE IF NOT EXISTS "$cascades" (entity TEXT NOT NULL, row INTEGER NOT NULL,
              parentEntity TEXT NOT NULL, parentRow INTEGER NOT NULL, link TEXT, parentLink TEXT,
              isDirect INTEGER NOT NULL)
            """#)
        try connection.run(
            #"CREATE TABLE IF NOT EXISTS "$cascades.values" (cascade INTEGER NOT NULL, name TEXT NOT NULL, value)"#
        )
    }

    package func keepsCascades() throws -> Bool {
        try !connection.value("SELECT 1 FROM sqlite_master WHERE name = '$cascades'").isNull
    }

    package func keep(_ cascade: Cascade) throws {
        try connection.run(
            #"INSERT INTO "$cascades" VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)"#,
            [
                .text(cascade.entity), .integer(cascade.row), .text(cascade.parentEntity),
                .integer(cascade.parentRow), SQLValue(cascade.link), SQLValue(cascade.parentLink),
                .integer(cascade.isDirect ? 1 : 0),
            ])
        let number: SQLValue = .integer(connection.lastRowID)
        for (name, value) in cascade.tiedValues {
            try connection.run(
                #"INSERT INTO "$cascades.values" VALUES (?1, ?2, ?3)"#, [number, .text(name), value])
        }
    }

    /// Forgets why some rows were deleted, now that they are back.
    package func forgetCascades(of rows: [Int64], in table: Table) throws {
        guard try keepsCascades() else { return }
        let test: String = "entity = ?2 AND row IN \(SQLValue.idsArgument)"
        for sql in [
            #"DELETE FROM "$cascades.values" WHERE cascade IN (SELECT rowid FROM "$cascades" WHERE \#(test))"#,
            #"DELETE FROM "$cascades" WHERE \#(test)"#,
        ] {
            try connection.run(sql, [.ids(rows), .text(table.name)])
        }
    }

    /// Returns the cascades that were kept, and forgets them.
    package func takeCascades() throws -> [Cascade] {
        guard try !connection.value(#"SELECT 1 FROM "$cascades" LIMIT 1"#).isNull else { return [] }
        var values: [Int64: [String: SQLValue]] = [:]
        try connection.query(#"DELETE FROM "$cascades.values" RETURNING *"#) {
            values[$0.integer(at: 0), default: [:]][$0[1].text ?? ""] = $0[2]
        }
        return try connection.rows(#"DELETE FROM "$cascades" RETURNING *, rowid"#) {
            var cascade: Cascade = Cascade(
                entity: $0[0].text ?? "", row: $0.integer(at: 1), parentEntity: $0[2].text ?? "",
                parentRow: $0.integer(at: 3), link: $0[4].text, parentLink: $0[5].text)
            (cascade.isDirect, cascade.tiedValues) = (
                $0.integer(at: 6) != 0, values[$0.integer(at: 7)] ?? [:]
            )
            return cascade
        }
    }
}
