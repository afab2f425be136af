import Foundation
import SwiftDataShims

/// A value of one of SQLite's five storage classes.
package enum SQLValue: Sendable {
    case null
    case integer(Int64)
    case real(Double)
    case text(String)
    case blob(Data)

    package var integer: Int64? {
        if case .integer(let value) = self { value } else { nil }
    }

    package var text: String? {
        if case .text(let value) = self { value } else { nil }
    }

    package var blob: Data? {
        if case .blob(let value) = self { value } else { nil }
    }

    package var isNull: Bool {
        if case .null = self { true } else { false }
    }

    /// Row identifiers as one JSON array, which ``idsArgument`` turns back into rows.
    package static func ids(_ ids: [Int64]) -> SQLValue {
        var bytes: [UInt8] = []
        // Back to front, since that is the order in which a number's digits come.
        for id in ids.reversed() {
            var rest: UInt64 = id.magnitude
            if !bytes.isEmpty { bytes.append(UInt8(ascii: ",")) }
            repeat {
                bytes.append(UInt8(ascii: "0") + UInt8(rest % 10))
                rest /= 10
            } while rest > 0
            if id < 0 { bytes.append(UInt8(ascii: "-")) }
        }
        bytes.reverse()
        return .text("[" + String(decoding: bytes, as: UTF8.self) + "]")
    }

    /// The right side of an `IN` that reads ``ids(_:)`` from the first argument.
    package static let idsArgument: String = "(SELECT value FROM json_each(?1))"

    init(_ value: OpaquePointer?) {
        switch sqlite3_value_type(value) {
        case SQLITE_INTEGER:
            self = .integer(sqlite3_value_int64(value))
        case SQLITE_FLOAT:
            self = .real(sqlite3_value_double(value))
        case SQLITE_TEXT:
            self = .text(String(sqliteValue: value))
        case SQLITE_BLOB:
            let start: UnsafeRawPointer? = sqlite3_value_blob(value)
            self = .blob(start.map { Data(bytes: $0, count: Int(sqlite3_value_bytes(value))) } ?? Data())
        default:
            self = .null
        }
    }
}

extension SQLValue: Equatable {
    /// Compares what is stored: bytes and bits, not what they mean.
    package static func == (lhs: SQLValue, rhs: SQLValue) -> Bool {
        switch (lhs, rhs) {
        case (.null, .null): true
        case (.integer(let left), .integer(let right)): left == right
        case (.real(let left), .real(let right)): left.bitPattern == right.bitPattern
        case (.text(let left), .text(let right)): left.utf8.elementsEqual(right.utf8)
        case (.blob(let left), .blob(let right)): left == right
        default: false
        }
    }
}

extension String {
    init(sqliteValue value: OpaquePointer?) {
        let start: UnsafePointer<UInt8>? = sqlite3_value_text(value)
        let count = Int(sqlite3_value_bytes(value))
        self.init(decoding: UnsafeBufferPointer(start: start, count: count), as: UTF8.self)
    }

    /// This name as an SQL identifier.
    package var quoted: String {
        guard utf8.contains(UInt8(ascii: "\"")) else { return "\"\(self)\"" }
        return "\"" + String(unicodeScalars.flatMap { $0 == "\"" ? ["\"", "\""] : [Character($0)] }) + "\""
    }
}

/// Tells SQLite to copy the bytes that it is given.
var transient: sqlite3_destructor_type { unsafeBitCast(-1, to: sqlite3_destructor_type.self) }

extension SQLValue {
    /// Calls `body` with the bytes of text or a blob. The pointer is never null, which SQLite reads as NULL.
    static func withBytes<Result>(
        _ bytes: UnsafeRawBufferPointer, _ body: (UnsafePointer<CChar>, UInt64) -> Result
    ) -> Result {
        guard let start = bytes.baseAddress else { return body("", 0) }
        return body(start.assumingMemoryBound(to: CChar.self), UInt64(bytes.count))
    }
}

extension SQLValue {
    package init(_ integer: Int64?) {
        self = integer.map(SQLValue.integer) ?? .null
    }

    package init(_ text: String?) {
        self = text.map(SQLValue.text) ?? .null
    }
}
