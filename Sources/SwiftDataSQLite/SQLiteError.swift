import Foundation
import SwiftDataShims

/// A failure that SQLite reported. It never holds bound values.
package struct SQLiteError: Error, CustomStringConvertible {
    package let description: String
    let code: Int32

    /// Whether a statement was nested deeper, or had more arguments, than SQLite can parse.
    package var isTooComplex: Bool {
        code == SQLITE_ERROR
            && ["parser stack overflow", "tree is too large", "variable number", "Recursion limit"]
                .contains(where: description.contains)
    }

    init(code: Int32, connection: OpaquePointer?) {
        self.code = code & 0xFF
        var text = String(cString: sqlite3_errmsg(connection))
        if code == SQLITE_READONLY | (6 << 8) {
            text += ": its folder is read-only"
        } else if self.code == SQLITE_IOERR || self.code == SQLITE_CANTOPEN {
            let number: Int32 = sqlite3_system_errno(connection)
            if number != 0 { text += ": " + String(cString: strerror(number)) }
        }
        description = text
    }
}
