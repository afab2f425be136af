import SwiftDataShims

// What a simulation needs of a database.
extension Connection {
    final class Source {
        var next: () -> SQLValue

        init(_ next: @escaping () -> SQLValue) {
            self.next = next
        }
    }

    /// Replaces all that another database holds with what this one does.
    package func copy(to other: Connection) throws {
        let backup: OpaquePointer? = sqlite3_backup_init(other.handle, "main", handle, "main")
        guard backup != nil else { throw SQLiteError(code: SQLITE_ERROR, connection: other.handle) }
        let code: Int32 = sqlite3_backup_step(backup, -1)
        sqlite3_backup_finish(backup)
        guard code == SQLITE_DONE else { throw SQLiteError(code: code, connection: other.handle) }
    }

    /// Has one of SQL's own functions, such as `random`, return the numbers that a closure gives.
    package func replaceFunction(_ name: String, argumentCount: Int32, with next: @escaping () -> SQLValue) {
        // Registering a function again would have SQLite prepare every statement again.
        if let source = callbacks.sources[name] { return source.next = next }
        let source = Source(next)
        callbacks.sources[name] = source
        sqlite3_create_function_v2(
            handle, name, argumentCount, SQLITE_UTF8, Unmanaged.passRetained(source).toOpaque(),
            { context, _, _ in
                switch Unmanaged<Source>.fromOpaque(sqlite3_user_data(context)).takeUnretainedValue().next() {
                case .integer(let integer): sqlite3_result_int64(context, integer)
                case .real(let real): sqlite3_result_double(context, real)
                default: sqlite3_result_null(context)
                }
            }, nil, nil, { source in if let source { Unmanaged<Source>.fromOpaque(source).release() } })
    }
}
