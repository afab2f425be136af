/// Makes databases in memory that start as copies of a nearly empty one. It is for simulations.
///
/// Reading a schema and preparing statements take longer than the rest of a short simulation. So a copy that no one
/// holds any more is given the original's rows back, and is used again.
package final class DatabaseTemplate {
    private struct Table {
        let deletion: String
        let insertion: String
        let rows: [[SQLValue]]
    }

    /// The most copies that are kept.
    private static let limit: Int = 8

    private let original: Connection
    /// Those that have triggers come first, since emptying them writes to the others.
    private let tables: [Table]
    private var copies: [Connection] = []
    private var schemaVersion: SQLValue = .null

    /// The tables that have triggers must be empty.
    package init(copying source: Connection) throws {
        original = try Connection(path: nil)
        // A statement that may have to be undone first copies each page that it changes, so small pages are quicker.
        try original.run("PRAGMA page_size = 512")
        let definitions: String =
            "SELECT sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*' ORDER BY rowid"
        for definition in try source.rows(definitions, as: { $0[0].text ?? "" }) {
            try original.run(definition)
        }
        let sql: String = """
            SELECT name FROM sqlite_master WHERE type = 'table'
            ORDER BY name NOT IN (SELECT tbl_name FROM sqlite_master WHERE type = 'trigger')
            """
        tables = try source.rows(sql) { $0[0].text ?? "" }.map { name in
            let width: Int = try source.rows("SELECT 1 FROM pragma_table_info(?1)", [.text(name)]) { _ in }
                .count
            let places: String = Array(repeating: "?", count: width).joined(separator: ", ")
            return Table(
                deletion: "DELETE FROM \(name.quoted)",
                insertion: "INSERT INTO \(name.quoted) VALUES (\(places))",
                rows: try source.rows("SELECT * FROM \(name.quoted)") { row in (0..<width).map { row[$0] } })
        }
        try reset(original)
    }

    /// Returns a database that has the original's tables and rows.
    package func makeCopy() throws -> Connection {
        for index in copies.indices where isKnownUniquelyReferenced(&copies[index]) {
            if try copies[index].value("PRAGMA schema_version") == schemaVersion {
                try reset(copies[index])
            } else {
                copies[index] = try makeNewCopy()
            }
            return copies[index]
        }
        let copy: Connection = try makeNewCopy()
        if copies.count < Self.limit { copies.append(copy) }
        return copy
    }

    private func makeNewCopy() throws -> Connection {
        let copy = try Connection(path: nil)
        try original.copy(to: copy)
        for setting in ["secure_delete = OFF", "temp_store = MEMORY", "locking_mode = EXCLUSIVE"] {
            try copy.run("PRAGMA " + setting)
        }
        schemaVersion = try copy.value("PRAGMA schema_version")
        return copy
    }

    private func reset(_ copy: Connection) throws {
        copy.trace = nil
        try copy.transaction {
            for table in tables { try copy.run(table.deletion) }
            for table in tables {
                for row in table.rows { try copy.run(table.insertion, row) }
            }
        }
    }
}
