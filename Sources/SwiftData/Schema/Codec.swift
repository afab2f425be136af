import Foundation
import RowStore
import SwiftDataSQLite

/// Turns values of one type into column values, and back.
struct Codec<Value> {
    let kind: ColumnKind
    let placeholder: Value?
    let encode: (Value) throws -> SQLValue
    let decode: (SQLValue) throws -> Value

    /// The codec of any type that can be stored without a transformer.
    static var dynamic: Codec? {
        func open<Column: ColumnValue>(column: Column.Type) -> Codec? { Codec<Column>.column as? Codec }
        func open<Coded: Codable>(coded: Coded.Type) -> Codec? { Codec<Coded>.json as? Codec }
        if let type = Value.self as? any ColumnValue.Type { return open(column: type) }
        return (Value.self as? any Codable.Type).flatMap { open(coded: $0) }
    }

    static func transformed(by find: @escaping () throws -> ValueTransformer) -> Codec {
        nullable(kind: .transformed) { value in
            let plain: Any? = (value as? any AnyOptional)?.wrappedValue ?? value
            let output: Any? = try find().transformedValue(plain)
            guard let data = output as? Data ?? (output as? NSData).map(Data.init(referencing:)) else {
                throw CodecError("its transformer did not return Data")
            }
            return .blob(data)
        } decode: { stored in
            guard let output = try find().reverseTransformedValue(stored.blob), let value = output as? Value
            else {
                throw CodecError("its transformer did not return a \(Value.self)")
            }
            return value
        }
    }

    /// A codec that stores `nil` as NULL, and leaves all else to the closures.
    private static func nullable(
        kind: ColumnKind, encode: @escaping (Value) throws -> SQLValue,
        decode: @escaping (SQLValue) throws -> Value
    ) -> Codec {
        guard let type = Value.self as? any AnyOptional.Type, let none = type.none as? Value else {
            return Codec(kind: kind, placeholder: nil, encode: encode, decode: decode)
        }
        return Codec(
            kind: kind, placeholder: .some(none),
            encode: { ($0 as? any AnyOptional)?.wrappedValue == nil ? .null : try encode($0) },
            decode: { $0.isNull ? none : try decode($0) })
    }
}

extension Codec where Value: ColumnValue {
    static var column: Codec {
        Codec(kind: Value.kind, placeholder: Value.placeholder) {
            $0.stored
        } decode: { stored in
            guard let value = Value(stored: stored) else { throw CodecError("it is not a \(Value.self)") }
            return value
        }
    }
}

extension Codec where Value: Codable {
    static var standard: Codec { dynamic ?? json }

    fileprivate static var json: Codec {
        let encoder = JSONEncoder()
        let decoder = JSONDecoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        encoder.nonConformingFloatEncodingStrategy = .convertToString(
            positiveInfinity: "inf", negativeInfinity: "-inf", nan: "nan")
        decoder.nonConformingFloatDecodingStrategy = .convertFromString(
            positiveInfinity: "inf", negativeInfinity: "-inf", nan: "nan")
        return nullable(kind: .json) { value in
            .text(String(decoding: try encoder.encode(value), as: UTF8.self))
        } decode: { stored in
            do {
                return try decoder.decode(Value.self, from: Data((stored.text ?? "").utf8))
            } catch DecodingError.keyNotFound(let key, _) {
                throw CodecError(
                    "it lacks the key '\(key.stringValue)' of \(Value.self)",
                    fix:
                        "Codable ignores a member's default: make '\(key.stringValue)' optional, or write an init(from:) that uses decodeIfPresent."
                )
            } catch {
                throw CodecError("it does not decode as \(Value.self)")
            }
        }
    }
}

/// Why a value cannot be encoded or decoded, as the end of a sentence.
struct CodecError: Error, CustomStringConvertible {
    let description: String
    /// A sentence that says how to change the type so that the value decodes.
    let fix: String?

    init(_ description: String, fix: String? = nil) {
        self.description = description
        self.fix = fix
    }
}

/// An optional of any type.
protocol AnyOptional {
    static var none: Self { get }
    static var wrappedType: Any.Type { get }
    var wrappedValue: Any? { get }
}

extension Optional: AnyOptional {
    static var wrappedType: Any.Type { Wrapped.self }
    var wrappedValue: Any? { map { $0 } }
}
