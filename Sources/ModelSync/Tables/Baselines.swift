import Foundation
import SwiftDataSQLite

/// What the rows held in the properties that the present engine does not name, when an engine last synced those.
///
/// Say that a row's `color` is red, and an engine that lacks `color` takes over. The record's field goes on changing,
/// perhaps to blue, and the row's column does not. The next engine that has `color` compares the column with the
/// baseline. If it is still red, blue takes its place. If not, someone has edited it here.
struct Baselines {
    private let connection: Connection

    /// Makes the table, which a store need not have.
    init(_ connection: Connection) throws {
        self.connection = connection
        try connection.run(
            #"""
            CREATE TABLE IF NOT EXISTS "$sync.baselines" (type TEXT NOT NULL, row INTEGER NOT NULL, field TEXT NOT NULL,
              path TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (type, row, field))
            """#)
    }

    /// Keeps what the rows show of some properties, which are given as `Entity.property`.
    func keep(_ paths: [String], from records: RecordTable) throws {
        for (type, paths) in Dictionary(grouping: paths, by: { String($0.prefix { $0 != "." }) }) {
            for name in try records.names(ofType: type) {
                guard let record = try records.record(named: name), let row = record.row else { continue }
                let shown: [String: FieldValue] = record.shown
                for path in paths {
                    let property = String(path.dropFirst(type.count + 1))
                    // A property that has taken another's former name is in a field with a plus sign.
                    let field: String = shown[property + "+"] == nil ? property : property + "+"
                    try connection.run(
                        #"REPLACE INTO "$sync.baselines" VALUES (?1, ?2, ?3, ?4, ?5)"#,
                        [
                            .text(type), .integer(row), .text(field), .text(path),
                            .blob([field: shown[field] ?? .value(.null)].json),
                        ])
                }
            }
        }
    }

    /// The baseline of the first of a property's fields that has one.
    func value(ofRow row: Int64, type: String, fields: [String]) throws -> FieldValue? {
        for field in fields {
            let json: Data? = try connection.value(
                #"SELECT value FROM "$sync.baselines" WHERE type = ?1 AND row = ?2 AND field = ?3"#,
                [.text(type), .integer(row), .text(field)]
            ).blob
            if let json { return try JSONScanner.scan(json) { try [String: FieldValue](from: &$0) }[field] }
        }
        return nil
    }

    func removeAll(except paths: [String]) throws {
        try connection.run(#"DELETE FROM "$sync.baselines" WHERE path NOT IN \#(paths.sqlList)"#)
    }
}
