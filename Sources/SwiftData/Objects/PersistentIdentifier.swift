import RowStore

/// The identity of a model in its store. It can be passed between contexts, and encoded.
///
/// It is temporary until the model's first save, and it differs between synced devices.
public struct PersistentIdentifier: Hashable, Identifiable, Comparable, Codable, Sendable {
    /// The identity as an opaque value.
    public struct ID: Hashable, Sendable {
        let entityName: String
        let store: String?
        let key: Int64
    }

    private enum CodingKeys: CodingKey {
        case entityName, storeIdentifier, key
    }

    /// The identity as an opaque value.
    public let id: ID

    /// The name of the model's entity.
    public var entityName: String { id.entityName }

    /// The identity of the model's store, or `nil` while the identifier is temporary.
    public var storeIdentifier: String? { id.store }

    /// Whether the model has yet to be saved.
    public var isTemporary: Bool { id.store == nil }

    /// Returns the identifier that a store gives to the row with a key.
    ///
    /// The keys here are whole numbers. Any other gives an identifier that names no model, and equals only one made
    /// from the same key.
    public static func identifier<T: Comparable & CustomStringConvertible & Codable & Hashable>(
        for storeIdentifier: String, entityName: String, primaryKey: T
    ) throws -> PersistentIdentifier {
        let text: String = primaryKey.description
        let number: Int64? = Int64(text).flatMap { String($0) == text ? $0 : nil }
        return PersistentIdentifier(
            entityName: entityName, store: storeIdentifier,
            key: number ?? Int64(bitPattern: FNV.hash(text) | 1 << 63))
    }

    init(entityName: String, store: String?, key: Int64) {
        id = ID(entityName: entityName, store: store, key: key)
    }

    /// Decodes an identifier.
    public init(from decoder: any Decoder) throws {
        let container: KeyedDecodingContainer<CodingKeys> = try decoder.container(keyedBy: CodingKeys.self)
        self.init(
            entityName: try container.decode(String.self, forKey: .entityName),
            store: try container.decodeIfPresent(String.self, forKey: .storeIdentifier),
            key: try container.decode(Int64.self, forKey: .key))
    }

    /// Encodes the identifier.
    public func encode(to encoder: any Encoder) throws {
        var container: KeyedEncodingContainer<CodingKeys> = encoder.container(keyedBy: CodingKeys.self)
        try container.encode(entityName, forKey: .entityName)
        try container.encodeIfPresent(storeIdentifier, forKey: .storeIdentifier)
        try container.encode(id.key, forKey: .key)
    }

    /// Orders identifiers in a steady way that means nothing else.
    public static func < (lhs: PersistentIdentifier, rhs: PersistentIdentifier) -> Bool {
        (lhs.entityName, lhs.id.store ?? "~", lhs.id.key) < (rhs.entityName, rhs.id.store ?? "~", rhs.id.key)
    }
}
