import Foundation

/// A value in external storage that travels apart from its record, in pieces.
public struct LargeValue: Hashable, Sendable {
    /// The most bytes that a value can have: 250 MiB.
    public static let sizeLimit: Int = 250 << 20
    /// The bytes in each piece but the last: 1 MiB.
    public static let pieceSize: Int = 1 << 20

    /// The SHA-256 of the value, in lowercase hexadecimal.
    public let digest: String
    /// The number of bytes.
    public let size: Int

    /// The number of pieces.
    public var pieceCount: Int { (size + Self.pieceSize - 1) / Self.pieceSize }

    /// The digest and the size, with a colon between them. A server can keep the value under this name.
    public var text: String { "\(digest):\(size)" }

    init(digest: String, size: Int) {
        self.digest = digest
        self.size = size
    }

    /// Reads ``text``, or returns `nil` if it is not that of a value.
    public init?(text: String) {
        let parts: [Substring] = text.split(separator: ":", maxSplits: 1)
        guard parts.count == 2, parts[0].utf8.count == 64, let size = Int(parts[1]),
            (1..<1 << 50).contains(size),
            parts[0].utf8.allSatisfy({ (48...57).contains($0) || (97...102).contains($0) })
        else { return nil }
        self.init(digest: String(parts[0]), size: size)
    }

    func range(ofPiece index: Int) -> Range<Int> {
        index * Self.pieceSize..<min(size, (index + 1) * Self.pieceSize)
    }
}

extension LargeValue: Codable {
    /// Reads ``text``.
    public init(from decoder: any Decoder) throws {
        let container: any SingleValueDecodingContainer = try decoder.singleValueContainer()
        guard let value = LargeValue(text: try container.decode(String.self)), value.size <= Self.sizeLimit
        else {
            throw DecodingError.dataCorruptedError(
                in: container, debugDescription: "It is not the digest and size of a large value.")
        }
        self = value
    }

    /// Writes ``text``.
    public func encode(to encoder: any Encoder) throws {
        try text.encode(to: encoder)
    }
}

/// A server that also keeps large values. With any other, a value must fit in its record.
///
/// Storing a piece again replaces it, which is how a damaged one is mended.
public protocol LargeValueServer: SyncServer {
    /// Returns the indices of the pieces of a value that the server lacks.
    func missingPieces(of value: LargeValue) async throws -> [Int]
    /// Stores one piece of a value.
    func store(_ piece: Data, at index: Int, of value: LargeValue) async throws
    /// Returns one piece of a value, or `nil` if the server lacks it.
    func piece(at index: Int, of value: LargeValue) async throws -> Data?
    /// Returns the values of which the server has any piece.
    func largeValues() async throws -> Set<LargeValue>
    /// Removes all the pieces of a value.
    func remove(_ value: LargeValue) async throws
}
