/// A place in a list. There is always room between two different positions.
///
/// A position is a signed 64-bit whole part, ``order``, plus a fraction of any length. Its ``key``
/// is the text that a model stores:
///
/// ```swift
/// Position(order: 0).key  // "cbbbbbbbbbbbbbbbbbbbbb"
/// ```
///
/// Keys sort as their positions do, whether they are compared by byte or as Finder compares names.
public struct Position: Comparable, Hashable, Sendable {
    /// The whole part: the greatest integer that is not above the position.
    public let order: Int64

    /// The position as text, in a format that never changes.
    ///
    /// It is base 8 over the letters `bcjmptvw`: 22 digits of `order + 2^63`, then the digits of the
    /// fraction with no trailing `b`.
    public let key: String

    /// Creates the position that has this whole part and no fraction.
    public init(order: Int64) {
        self.order = order
        self.key = String(unsafeUninitializedCapacity: KeyFormat.wholeDigits) { letters in
            KeyFormat.write(whole: KeyFormat.whole(of: order), to: letters)
            return KeyFormat.wholeDigits
        }
    }

    /// Reads a key, or returns `nil` if the text is not one.
    ///
    /// - Complexity: O(length of the key).
    public init?(key: String) {
        var key: String = key
        guard let whole = key.withUTF8(KeyFormat.whole(ofKey:)) else { return nil }
        self.init(whole: whole, key: key)
    }

    init(whole: UInt64, key: String) {
        self.order = KeyFormat.order(of: whole)
        self.key = key
    }

    /// Returns whether the first position comes before the second.
    @inlinable
    public static func < (lhs: Position, rhs: Position) -> Bool {
        lhs.order != rhs.order ? lhs.order < rhs.order : lhs.key < rhs.key
    }

    /// Returns whether two positions are the same place.
    @inlinable
    public static func == (lhs: Position, rhs: Position) -> Bool {
        lhs.order == rhs.order && lhs.key == rhs.key
    }

    /// Whether the position has no fraction.
    package var isWhole: Bool { key.utf8.count == KeyFormat.wholeDigits }

    /// Whether nothing fits before this position.
    package var isLowest: Bool {
        order == .min && isWhole
    }
}

extension Position: Codable {
    /// Decodes a position from its key.
    public init(from decoder: any Decoder) throws {
        let container: any SingleValueDecodingContainer = try decoder.singleValueContainer()
        guard let position = Position(key: try container.decode(String.self)) else {
            throw DecodingError.dataCorruptedError(
                in: container, debugDescription: "The text is not a position key.")
        }
        self = position
    }

    /// Encodes the position as its key.
    public func encode(to encoder: any Encoder) throws {
        var container: any SingleValueEncodingContainer = encoder.singleValueContainer()
        try container.encode(key)
    }
}
