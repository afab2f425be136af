import Foundation
import SwiftDataSQLite

/// Writes the parts of a history entry. Numbers take seven bits a byte, the lowest first.
struct HistoryWriter {
    private(set) var bytes: [UInt8] = []

    init() {
        bytes.reserveCapacity(128)
    }

    mutating func write(_ number: Int) {
        write(bits: UInt64(number))
    }

    mutating func write(_ text: String) {
        var text: String = text
        text.withUTF8 {
            write($0.count)
            bytes.append(contentsOf: $0)
        }
    }

    /// Adds what another writer has written.
    mutating func write(written other: [UInt8]) {
        bytes += other
    }

    /// Each row is written as its distance from the one before, which is mostly one byte.
    @inline(__always)
    mutating func write(rows: some Collection<Int64>) {
        write(rows.count)
        var last: Int64 = 0
        for row in rows {
            write(signed: row &- last)
            last = row
        }
    }

    mutating func write(_ value: SQLValue) {
        switch value {
        case .null:
            write(0)
        case .integer(let integer):
            write(1)
            write(signed: integer)
        case .real(let real):
            write(2)
            write(bits: real.bitPattern)
        case .text(let text):
            write(3)
            write(text)
        case .blob(let data):
            write(4)
            write(data.count)
            bytes.append(contentsOf: data)
        }
    }

    private mutating func write(signed number: Int64) {
        write(bits: UInt64(bitPattern: (number << 1) ^ (number >> 63)))
    }

    private mutating func write(bits: UInt64) {
        var rest: UInt64 = bits
        while rest >= 0x80 {
            bytes.append(UInt8(truncatingIfNeeded: rest) | 0x80)
            rest >>= 7
        }
        bytes.append(UInt8(truncatingIfNeeded: rest))
    }
}

/// Reads what a ``HistoryWriter`` wrote. No bytes make it trap.
struct HistoryReader {
    static let damage = StoreError("its history is damaged. Clear it with deleteHistory")

    private var rest: ArraySlice<UInt8>

    init(_ bytes: [UInt8]) {
        rest = bytes[...]
    }

    var isAtEnd: Bool { rest.isEmpty }

    mutating func number() throws -> Int {
        guard let number = Int(exactly: try bits()) else { throw Self.damage }
        return number
    }

    /// The length of something that follows, each part of which takes at least a byte.
    mutating func count() throws -> Int {
        let count: Int = try number()
        guard count <= rest.count else { throw Self.damage }
        return count
    }

    mutating func text() throws -> String {
        String(decoding: try run(), as: UTF8.self)
    }

    mutating func rows() throws -> [Int64] {
        var last: Int64 = 0
        return try (0..<count()).map { _ in
            last &+= try signed()
            return last
        }
    }

    mutating func value() throws -> SQLValue {
        switch try number() {
        case 0: .null
        case 1: .integer(try signed())
        case 2: .real(Double(bitPattern: try bits()))
        case 3: .text(try text())
        case 4: .blob(Data(try run()))
        default: throw Self.damage
        }
    }

    private mutating func run() throws -> ArraySlice<UInt8> {
        let length: Int = try count()
        defer { rest = rest.dropFirst(length) }
        return rest.prefix(length)
    }

    private mutating func signed() throws -> Int64 {
        let bits: UInt64 = try bits()
        return Int64(bitPattern: bits >> 1) ^ -Int64(bits & 1)
    }

    private mutating func bits() throws -> UInt64 {
        var bits: UInt64 = 0
        for shift in stride(from: 0, to: 64, by: 7) {
            guard let byte = rest.popFirst() else { break }
            bits |= UInt64(byte & 0x7F) << UInt64(shift)
            if byte < 0x80 { return bits }
        }
        throw Self.damage
    }
}
