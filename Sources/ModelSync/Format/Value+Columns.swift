import Foundation
import SwiftDataSQLite
import SyncMerge

// A value is spelled as its kind, a colon, and its text. Numbers are text too, since many JSON readers lose digits.
extension Value {
    init(_ column: SQLValue) {
        switch column {
        case .null: self = .null
        case .integer(let integer): self = .data("i:" + String(integer))
        case .real(let real): self = .data("r:" + real.description)
        case .text(let text): self = .data("t:" + text)
        case .blob(let data): self = .data("b:" + data.base64EncodedString())
        }
    }

    init(_ large: LargeValue) {
        self = .data("h:" + large.text)
    }

    init(link name: String?) {
        self = name.map(Value.link) ?? .null
    }

    init(spelled text: String?) {
        guard let text else {
            self = .null
            return
        }
        self = text.spelledKind == UInt8(ascii: "l") ? .link(text.spelledContent) : .data(text)
    }

    var spelling: String? {
        switch self {
        case .null: nil
        case .link(let name): "l:" + name
        case .data(let text): text
        }
    }

    /// `nil` for a link, a large value, or a spelling that makes no sense.
    var column: SQLValue? {
        guard case .data(let text) = self else { return self == .null ? .null : nil }
        return switch Unicode.Scalar(text.spelledKind) {
        case "i": Int64(text.spelledContent).map(SQLValue.integer)
        case "r": Double(text.spelledContent).flatMap { $0.isNaN ? nil : .real($0) }
        case "t": .text(text.spelledContent)
        case "b": Data(base64Encoded: text.spelledContent).map(SQLValue.blob)
        default: nil
        }
    }

    var large: LargeValue? {
        guard case .data(let text) = self, text.spelledKind == UInt8(ascii: "h") else { return nil }
        return LargeValue(text: text.spelledContent)
    }

    /// Whether two values stand for the same, although only one may travel apart.
    func isSame(as other: Value) -> Bool {
        guard self != other else { return true }
        guard let large = large ?? other.large, let data = (column ?? other.column)?.blob else {
            return false
        }
        return large.size == data.count && large.digest == Digest.of(data)
    }
}

// These go by bytes, since a text that starts with an accent would join it to the colon.
extension String {
    fileprivate var spelledKind: UInt8 {
        var bytes: UTF8View.Iterator = utf8.makeIterator()
        let kind: UInt8 = bytes.next() ?? 0
        return bytes.next() == UInt8(ascii: ":") ? kind : 0
    }

    fileprivate var spelledContent: String {
        var text: String = self
        return text.withUTF8 { String(decoding: $0.dropFirst(2), as: UTF8.self) }
    }
}
