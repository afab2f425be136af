import Foundation
import RowStore
import SwiftDataSQLite

/// A type that has a column form of its own, from which it comes back exactly.
protocol ColumnValue: SendableMetatype {
    static var kind: ColumnKind { get }
    /// What is read where the value cannot be had.
    static var placeholder: Self { get }
    init?(stored: SQLValue)
    var stored: SQLValue { get }
}

// What does not fit SQLite's integers or reals (NaN, and a `UInt64` above `Int64.max`) is a blob of
// big-endian bytes. Blobs sort after all numbers, which is right for both.
extension FixedWidthInteger {
    fileprivate var bytes: Data { withUnsafeBytes(of: bigEndian) { Data($0) } }

    fileprivate init?(bytes: Data) {
        guard bytes.count == MemoryLayout<Self>.size else { return nil }
        self.init(bigEndian: bytes.withUnsafeBytes { $0.loadUnaligned(as: Self.self) })
    }
}

extension ColumnValue where Self: FixedWidthInteger {
    static var kind: ColumnKind { .integer }
    static var placeholder: Self { 0 }

    init?(stored: SQLValue) {
        guard
            let value = stored.integer.flatMap(Self.init(exactly:))
                ?? stored.blob.flatMap(UInt64.init(bytes:)).flatMap(Self.init(exactly:))
        else { return nil }
        self = value
    }

    var stored: SQLValue { Int64(exactly: self).map(SQLValue.integer) ?? .blob(bytes) }
}

extension Int: ColumnValue {}
extension Int8: ColumnValue {}
extension Int16: ColumnValue {}
extension Int32: ColumnValue {}
extension Int64: ColumnValue {}
extension UInt: ColumnValue {}
extension UInt8: ColumnValue {}
extension UInt16: ColumnValue {}
extension UInt32: ColumnValue {}
extension UInt64: ColumnValue {}

extension Bool: ColumnValue {
    static var kind: ColumnKind { .bool }
    static var placeholder: Bool { false }

    init?(stored: SQLValue) {
        guard let integer = stored.integer, integer == 0 || integer == 1 else { return nil }
        self = integer == 1
    }

    var stored: SQLValue { .integer(self ? 1 : 0) }
}

extension Double: ColumnValue {
    init?(stored: SQLValue) {
        switch stored {
        case .real(let real): self = real
        case .integer(let integer): self.init(integer)
        default:
            guard let bits = stored.blob.flatMap(UInt64.init(bytes:)) else { return nil }
            self.init(bitPattern: bits)
        }
    }

    var stored: SQLValue { isNaN ? .blob(bitPattern.bytes) : .real(self) }
}

extension ColumnValue where Self: BinaryFloatingPoint {
    static var kind: ColumnKind { .real }
    static var placeholder: Self { 0 }

    init?(stored: SQLValue) {
        guard let real = Double(stored: stored) else { return nil }
        self.init(real)
    }

    var stored: SQLValue { Double(self).stored }
}

extension Float: ColumnValue {}
extension Float16: ColumnValue {}
extension CGFloat: ColumnValue {}

extension Date: ColumnValue {
    static var kind: ColumnKind { .date }
    static var placeholder: Date { Date(timeIntervalSinceReferenceDate: 0) }

    init?(stored: SQLValue) {
        guard let interval = Double(stored: stored) else { return nil }
        self.init(timeIntervalSinceReferenceDate: interval)
    }

    var stored: SQLValue { timeIntervalSinceReferenceDate.stored }
}

extension String: ColumnValue {
    static var kind: ColumnKind { .text }
    static var placeholder: String { "" }

    init?(stored: SQLValue) {
        guard let text = stored.text else { return nil }
        self = text
    }

    var stored: SQLValue { .text(self) }
}

extension Data: ColumnValue {
    static var kind: ColumnKind { .data }
    static var placeholder: Data { Data() }

    init?(stored: SQLValue) {
        guard let data = stored.blob else { return nil }
        self = data
    }

    var stored: SQLValue { .blob(self) }
}

extension UUID: ColumnValue {
    static var kind: ColumnKind { .uuid }
    static var placeholder: UUID { UUID(uuid: (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)) }

    init?(stored: SQLValue) {
        guard let data = stored.blob, data.count == 16 else { return nil }
        self.init(uuid: data.withUnsafeBytes { $0.loadUnaligned(as: uuid_t.self) })
    }

    var stored: SQLValue { .blob(withUnsafeBytes(of: uuid) { Data($0) }) }
}

extension URL: ColumnValue {
    static var kind: ColumnKind { .url }
    static var placeholder: URL { URL(fileURLWithPath: "/") }

    /// A relative URL is its base, a line feed, and its own text.
    init?(stored: SQLValue) {
        guard let parts = stored.text?.split(separator: "\n").map(String.init), let last = parts.last else {
            return nil
        }
        self.init(string: last, relativeTo: parts.count == 2 ? URL(string: parts[0]) : nil)
    }

    var stored: SQLValue {
        .text(baseURL.map { "\($0.absoluteString)\n\(relativeString)" } ?? relativeString)
    }
}

extension Decimal: ColumnValue {
    static var kind: ColumnKind { .decimal }
    static var placeholder: Decimal { 0 }

    init?(stored: SQLValue) {
        guard let text = stored.text, let value = text == "NaN" ? .nan : Decimal(string: text) else {
            return nil
        }
        self = value
    }

    var stored: SQLValue { .text(description) }
}

extension Optional: ColumnValue where Wrapped: ColumnValue {
    static var kind: ColumnKind { Wrapped.kind }
    static var placeholder: Wrapped? { nil }

    init?(stored: SQLValue) {
        if stored.isNull {
            self = .none
        } else {
            guard let wrapped = Wrapped(stored: stored) else { return nil }
            self = .some(wrapped)
        }
    }

    var stored: SQLValue { self?.stored ?? .null }
}
