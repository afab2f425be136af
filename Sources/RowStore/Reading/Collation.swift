import Foundation
import SwiftDataSQLite

/// The ways to compare text other than by byte.
package enum Collation: String, CaseIterable {
    /// As Finder sorts names: Apple's `localizedStandard`.
    case standard
    /// By the locale's rules alone, so "a10" comes before "a2": Apple's `localized`.
    case localized
    /// As Swift's `==` and `<`, for which "é" equals "e" with an accent.
    case lexical
    case decimal

    private static let locale: Locale = .current
    /// Danish sorts "aa" last, Czech puts "ch" after "h", and so on. English has no such rule.
    static let sortsPlainLettersByByte: Bool = locale.language.languageCode == .english

    static func install(in connection: Connection) {
        for collation in allCases { connection.addCollation(collation.rawValue, collation.compare) }
    }

    /// Compares as SQLite does: NULL, then numbers, then text, then blobs.
    package static func compare(_ lhs: SQLValue, _ rhs: SQLValue, by collation: Collation?)
        -> ComparisonResult
    {
        switch (lhs, rhs) {
        case (.integer(let left), .integer(let right)):
            return order(left, right)
        case (.real(let left), .real(let right)):
            return order(left, right)
        case (.text(var left), .text(var right)):
            return left.withUTF8 { left in
                right.withUTF8 {
                    (collation?.compare ?? bytewise)(UnsafeRawBufferPointer(left), UnsafeRawBufferPointer($0))
                }
            }
        case (.blob(let left), .blob(let right)):
            return left.withUnsafeBytes { left in right.withUnsafeBytes { bytewise(left, $0) } }
        default:
            return order(rank(lhs), rank(rhs))
        }
    }

    private func compare(_ lhs: UnsafeRawBufferPointer, _ rhs: UnsafeRawBufferPointer) -> ComparisonResult {
        if isBytewise(lhs) && isBytewise(rhs) { return Self.bytewise(lhs, rhs) }
        let left = String(decoding: lhs, as: UTF8.self)
        let right = String(decoding: rhs, as: UTF8.self)
        switch self {
        case .standard:
            let options: String.CompareOptions = [
                .numeric, .caseInsensitive, .widthInsensitive, .forcedOrdering,
            ]
            return left.compare(right, options: options, range: nil, locale: Self.locale)
        case .localized:
            return left.compare(right, options: [], range: nil, locale: Self.locale)
        case .lexical:
            return Self.order(left, right)
        case .decimal:
            // NaN comes last, as it does among reals.
            let numbers: [Decimal] = [left, right].compactMap { Decimal(string: $0) }.filter { !$0.isNaN }
            return numbers.count == 2 ? Self.order(numbers[0], numbers[1]) : Self.bytewise(lhs, rhs)
        }
    }

    private func isBytewise(_ text: UnsafeRawBufferPointer) -> Bool {
        switch self {
        case .standard, .localized:
            Self.sortsPlainLettersByByte && text.allSatisfy { $0 &- UInt8(ascii: "a") < 26 }
        case .lexical: text.allSatisfy { $0 < 0x80 }
        case .decimal: false
        }
    }

    private static func bytewise(_ lhs: UnsafeRawBufferPointer, _ rhs: UnsafeRawBufferPointer)
        -> ComparisonResult
    {
        guard let left = lhs.baseAddress, let right = rhs.baseAddress else {
            return order(lhs.count, rhs.count)
        }
        let difference: Int32 = memcmp(left, right, min(lhs.count, rhs.count))
        return difference == 0 ? order(lhs.count, rhs.count) : order(difference, 0)
    }

    private static func order<Value: Comparable>(_ lhs: Value, _ rhs: Value) -> ComparisonResult {
        lhs < rhs ? .orderedAscending : rhs < lhs ? .orderedDescending : .orderedSame
    }

    private static func rank(_ value: SQLValue) -> Int {
        switch value {
        case .null: 0
        case .integer, .real: 1
        case .text: 2
        case .blob: 3
        }
    }
}
