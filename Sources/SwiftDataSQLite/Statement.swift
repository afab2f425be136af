import Foundation
import SwiftDataShims

/// A prepared statement. Columns count from 0, and arguments from 1.
package final class Statement {
    /// The most bytes that the arguments of a statement are given, and that one of them is.
    private static let roomLimits: (all: Int, each: Int) = (32 << 10, 512)

    private let handle: OpaquePointer?
    private let argumentCount: Int
    /// Holds short texts and blobs, for each of which SQLite would allocate and free a copy. It is made at first need.
    private var room: UnsafeMutableRawPointer?

    init(_ sql: String, connection: OpaquePointer?) throws {
        var handle: OpaquePointer?
        let code: Int32 = sqlite3_prepare_v2(connection, sql, -1, &handle, nil)
        guard code == SQLITE_OK else { throw SQLiteError(code: code, connection: connection) }
        self.handle = handle
        argumentCount = Int(sqlite3_bind_parameter_count(handle))
    }

    deinit {
        sqlite3_finalize(handle)
        room?.deallocate()
    }

    var isBusy: Bool { sqlite3_stmt_busy(handle) != 0 }

    package subscript(column: Int) -> SQLValue {
        SQLValue(sqlite3_column_value(handle, Int32(truncatingIfNeeded: column)))
    }

    package var typedColumns: TypedColumns { TypedColumns(statement: handle) }

    /// A column as an integer, with NULL as 0.
    package func integer(at column: Int) -> Int64 {
        sqlite3_column_int64(handle, Int32(truncatingIfNeeded: column))
    }

    package func bind(_ value: SQLValue, at argument: Int) throws {
        let index = Int32(truncatingIfNeeded: argument)
        let code: Int32
        switch value {
        case .null:
            code = sqlite3_bind_null(handle, index)
        case .integer(let integer):
            code = sqlite3_bind_int64(handle, index, integer)
        case .real(let real):
            code = sqlite3_bind_double(handle, index, real)
        case .text(var text):
            code = text.withUTF8 {
                lend(UnsafeRawBufferPointer($0), to: index) {
                    sqlite3_bind_text64(handle, index, $0, $1, $2, UInt8(SQLITE_UTF8))
                }
            }
        case .blob(let data):
            code = data.withUnsafeBytes {
                lend($0, to: index) { sqlite3_bind_blob64(handle, index, $0, $1, $2) }
            }
        }
        guard code == SQLITE_OK else { throw error(code) }
    }

    /// Frees SQLite's copies of the arguments, which would last as long as the statement.
    package func clearArguments() {
        sqlite3_clear_bindings(handle)
    }

    /// Binds the arguments that the statement uses, from the first, and runs it to its end.
    package func run(_ arguments: [SQLValue] = [], row: (Statement) throws -> Void = { _ in }) throws {
        try scan(arguments) {
            try row($0)
            return true
        }
    }

    /// Runs the statement until it ends, or `row` returns `false`.
    func scan(_ arguments: [SQLValue], row: (Statement) throws -> Bool) throws {
        defer { sqlite3_reset(handle) }
        for offset in 0..<min(arguments.count, argumentCount) { try bind(arguments[offset], at: offset + 1) }
        while true {
            let code: Int32 = sqlite3_step(handle)
            if code == SQLITE_DONE { return }
            guard code == SQLITE_ROW else { throw error(code) }
            guard try row(self) else { return }
        }
    }

    /// Calls one of SQLite's binding functions with bytes that last until the argument is bound again.
    @inline(__always)
    private func lend(
        _ bytes: UnsafeRawBufferPointer, to argument: Int32,
        _ bind: (UnsafePointer<CChar>, UInt64, sqlite3_destructor_type?) -> Int32
    ) -> Int32 {
        let size: Int = min(Self.roomLimits.each, Self.roomLimits.all / max(1, argumentCount))
        guard let start = bytes.baseAddress, bytes.count <= size, argument >= 1, argument <= argumentCount
        else {
            return SQLValue.withBytes(bytes) { bind($0, $1, transient) }
        }
        let room: UnsafeMutableRawPointer =
            room ?? .allocate(byteCount: size * argumentCount + 1, alignment: 1)
        self.room = room
        let copy: UnsafeMutableRawPointer = room + size * Int(argument - 1)
        copy.copyMemory(from: start, byteCount: bytes.count)
        return bind(copy.assumingMemoryBound(to: CChar.self), UInt64(bytes.count), nil)
    }

    private func error(_ code: Int32) -> SQLiteError {
        SQLiteError(code: code, connection: sqlite3_db_handle(handle))
    }
}
