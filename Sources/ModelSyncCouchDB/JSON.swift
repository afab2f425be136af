import Foundation

/// Any JSON value. A record's body passes through as one, since a server need not understand it.
enum JSON: Codable {
    case null
    case bool(Bool)
    case integer(Int)
    case real(Double)
    case string(String)
    case array([JSON])
    case object([String: JSON])

    var members: [String: JSON] {
        if case .object(let members) = self { members } else { [:] }
    }

    var elements: [JSON]? {
        if case .array(let elements) = self { elements } else { nil }
    }

    var string: String? {
        if case .string(let text) = self { text } else { nil }
    }

    var integer: Int? {
        if case .integer(let number) = self { number } else { nil }
    }

    var isTrue: Bool {
        if case .bool(true) = self { true } else { false }
    }

    var isObject: Bool {
        if case .object = self { true } else { false }
    }

    /// A place in the feed of changes, which is text or a number.
    var sequence: String? { string ?? integer.map(String.init) }

    /// Nothing that was decoded, or built of text and integers, can fail to be encoded.
    var text: Data {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        return (try? encoder.encode(self)) ?? Data()
    }

    /// What is not JSON, or nests deeper than Foundation reads, gives `null`.
    init(text: Data) {
        self = (try? JSONDecoder().decode(JSON.self, from: text)) ?? .null
    }

    init(from decoder: any Decoder) throws {
        let value: any SingleValueDecodingContainer = try decoder.singleValueContainer()
        func read<Kind: Decodable>(_ make: (Kind) -> JSON) throws -> JSON? {
            do {
                return make(try value.decode(Kind.self))
            } catch DecodingError.typeMismatch {
                return nil
            }
        }
        self =
            try value.decodeNil()
            ? .null
            : read(JSON.string) ?? read(JSON.object) ?? read(JSON.array) ?? read(JSON.bool)
                ?? (try? read(JSON.integer)) ?? .real(value.decode(Double.self))
    }

    subscript(name: String) -> JSON? { members[name] }

    func encode(to encoder: any Encoder) throws {
        var value: any SingleValueEncodingContainer = encoder.singleValueContainer()
        switch self {
        case .null: try value.encodeNil()
        case .bool(let bool): try value.encode(bool)
        case .integer(let number): try value.encode(number)
        case .real(let number): try value.encode(number)
        case .string(let text): try value.encode(text)
        case .array(let elements): try value.encode(elements)
        case .object(let members): try value.encode(members)
        }
    }
}

extension JSON: ExpressibleByDictionaryLiteral, ExpressibleByBooleanLiteral {
    init(_ string: String) {
        self = .string(string)
    }

    init(_ elements: some Sequence<JSON>) {
        self = .array(Array(elements))
    }

    /// Members that are `nil` are left out.
    init(dictionaryLiteral members: (String, JSON?)...) {
        self = .object(Dictionary(members) { $1 }.compactMapValues { $0 })
    }

    init(booleanLiteral value: Bool) {
        self = .bool(value)
    }
}
