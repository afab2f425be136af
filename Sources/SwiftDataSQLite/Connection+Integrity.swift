import SwiftDataShims

extension Connection {
    /// Calls `body` with each thing that SQLite finds wrong with the pages and the indexes, up to a limit.
    ///
    /// Some damage stops SQLite part of the way, and then this throws.
    package func forEachStructuralFault(limit: Int, _ body: (String) throws -> Void) throws {
        try query("PRAGMA integrity_check(\(Int32(clamping: limit)))") { row in
            for line in row[0].text?.split(separator: "\n") ?? [] where line != "ok" && !line.hasPrefix("***")
            {
                try body(String(line))
            }
        }
    }
}

extension SQLiteError {
    /// Whether the file's contents are the cause, given that the statement suits a sound file.
    package var isDamage: Bool {
        [SQLITE_CORRUPT, SQLITE_NOTADB, SQLITE_ERROR, SQLITE_TOOBIG].contains(code)
    }
}

extension TypedColumns {
    /// Whether a column holds text that is not UTF-8, which reading repairs without a word.
    package func holdsInvalidText(at column: Int) -> Bool {
        let index = Int32(truncatingIfNeeded: column)
        guard sqlite3_column_type(statement, index) == SQLITE_TEXT else { return false }
        let start: UnsafePointer<UInt8>? = sqlite3_column_text(statement, index)
        let count = Int(sqlite3_column_bytes(statement, index))
        return String(validating: UnsafeBufferPointer(start: start, count: count), as: UTF8.self) == nil
    }
}
