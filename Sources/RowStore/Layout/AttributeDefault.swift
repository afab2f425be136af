import Foundation
import SwiftDataSQLite

/// An attribute's default, in a form that a build without the attribute can work out. Its JSON is part of the
/// store's format.
enum AttributeDefault: Codable, Equatable {
    case null
    case integer(Int64)
    case real(bits: UInt64)
    case text(String)
    case blob(Data)
    /// `Date()`
    case now
    /// `UUID()`
    case uuid
    /// `UUID().uuidString`
    case uuidText

    init(_ value: SQLValue) {
        switch value {
        case .null: self = .null
        case .integer(let number): self = .integer(number)
        case .real(let number): self = .real(bits: number.bitPattern)
        case .text(let text): self = .text(text)
        case .blob(let data): self = .blob(data)
        }
    }

    /// Recognises a default from two evaluations of it. Any other that varies is taken as its first value.
    init(_ first: SQLValue, _ second: SQLValue?, of kind: ColumnKind) {
        switch (kind, first) {
        case (.date, .real(let time)) where abs(Date.timeIntervalSinceReferenceDate - time) < 60: self = .now
        case (.uuid, _) where first != second: self = .uuid
        case (.text, .text(let text)) where first != second && UUID(uuidString: text) != nil: self = .uuidText
        default: self.init(first)
        }
    }

    /// Whether no two rows get the same value.
    var isDistinct: Bool { self == .uuid || self == .uuidText }

    func makeValue() -> SQLValue {
        switch self {
        case .null: .null
        case .integer(let number): .integer(number)
        case .real(let bits): .real(Double(bitPattern: bits))
        case .text(let text): .text(text)
        case .blob(let data): .blob(data)
        case .now: .real(Date.timeIntervalSinceReferenceDate)
        case .uuid: .blob(withUnsafeBytes(of: UUID().uuid) { Data($0) })
        case .uuidText: .text(UUID().uuidString)
        }
    }
}
