import Foundation
import SwiftDataSQLite

/// A field of a record: an attribute's column value, the name of a to-one's target, or a value that travels apart.
///
/// In JSON it is `null`, or a string that starts with its kind. Numbers are strings too, because
/// JSON's own lose digits in many programs.
enum FieldValue: Equatable {
    case value(SQLValue)
    case link(String)
    case large(LargeValue)

    init(link name: String?) {
        self = name.map(FieldValue.link) ?? .value(.null)
    }

    var value: SQLValue? {
        if case .value(let value) = self { value } else { nil }
    }

    var link: String? {
        if case .link(let name) = self { name } else { nil }
    }

    var large: LargeValue? {
        if case .large(let value) = self { value } else { nil }
    }

    /// Whether two fields stand for the same, although only one may travel apart.
    func isSame(as other: FieldValue) -> Bool {
        switch (self, other) {
        case (.large(let large), .value(.blob(let data))), (.value(.blob(let data)), .large(let large)):
            large.size == data.count && large.digest == Digest.of(data)
        default: self == other
        }
    }
}

extension FieldValue {
    init(from scanner: inout JSONScanner) throws {
        guard !scanner.takeNull() else {
            self = .value(.null)
            return
        }
        var whole: String = try scanner.string()
        let (kind, text): (UInt8, String) = whole.withUTF8 {
            guard $0.count >= 2, $0[1] == UInt8(ascii: ":") else { return (0, "") }
            return ($0[0], String(decoding: UnsafeBufferPointer(rebasing: $0[2...]), as: UTF8.self))
        }
        let parsed: FieldValue? =
            switch Unicode.Scalar(kind) {
            case "i": Int64(text).map { .value(.integer($0)) }
            case "r": Double(text).flatMap { $0.isNaN ? nil : .value(.real($0)) }
            case "t": .value(.text(text))
            case "b": Data(base64Encoded: text).map { .value(.blob($0)) }
            case "l": .link(text)
            case "h": LargeValue(text: text).map(FieldValue.large)
            default: nil
            }
        guard let parsed else { throw JSONScanner.Failure() }
        self = parsed
    }

    /// The kind `h` is for the store's own tables. A record spells a large value in a way that the first release can pass on.
    func write(to writer: inout JSONWriter) {
        switch self {
        case .value(.null): writer.raw("null")
        case .value(.integer(let integer)): writer.string(String(integer), prefix: "i:")
        case .value(.real(let real)): writer.string(real.description, prefix: "r:")
        case .value(.text(let text)): writer.string(text, prefix: "t:")
        case .value(.blob(let data)): writer.string(data.base64EncodedString(), prefix: "b:")
        case .link(let name): writer.string(name, prefix: "l:")
        case .large(let value): writer.string(value.text, prefix: "h:")
        }
    }
}

extension [String: FieldValue] {
    init(from scanner: inout JSONScanner) throws {
        self.init(minimumCapacity: 6)
        try scanner.members { scanner, name in self[name] = try FieldValue(from: &scanner) }
    }

    var json: Data {
        var writer: JSONWriter = JSONWriter()
        writer.object(self) { $1.write(to: &$0) }
        return writer.data
    }
}
