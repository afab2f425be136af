import Foundation

/// The Swift type of a property. Only its name is encoded, so only a plain one comes back as more than `Any`.
struct PropertyType: Codable, Equatable {
    private enum CodingKeys: CodingKey {
        case name, isOptional
    }

    private static let plainTypes: [any ColumnValue.Type] = [
        Int.self, Int8.self, Int16.self, Int32.self, Int64.self, UInt.self, UInt8.self, UInt16.self,
        UInt32.self,
        UInt64.self, Bool.self, Float.self, Double.self, String.self, Date.self, Data.self, UUID.self,
        URL.self,
        Decimal.self,
    ]

    let name: String
    let isOptional: Bool
    /// `nil` once decoded.
    private var known: Any.Type? = nil

    init(_ type: Any.Type) {
        name = String(describing: type)
        isOptional = type is any AnyOptional.Type
        known = type
    }

    var type: Any.Type {
        func variant<Plain: ColumnValue>(of: Plain.Type) -> Any.Type { isOptional ? Plain?.self : Plain.self }
        return known ?? Self.plainTypes.map { variant(of: $0) }.first { String(describing: $0) == name }
            ?? Any.self
    }

    static func == (lhs: PropertyType, rhs: PropertyType) -> Bool {
        guard let left = lhs.known, let right = rhs.known else { return lhs.name == rhs.name }
        return left == right
    }
}
