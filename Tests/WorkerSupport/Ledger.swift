import Foundation
import SwiftData
import TestSupport

/// Each save adds three postings and counts itself, so half a save would show.
@Model public final class Ledger {
    public var name: String = ""
    public var saves: Int = 0
    @Attribute(.externalStorage) public var receipt: Data?
    @Relationship(deleteRule: .cascade, inverse: \Posting.ledger) public var postings: [Posting]? = []

    public init(_ name: String) {
        self.name = name
    }

    /// More than the 1,000 pages at which a commit checkpoints, and each differs from the save before.
    public static func longName(after saves: Int) -> String {
        longText(Unicode.Scalar(UInt8(ascii: "0") + UInt8(saves % 10)), count: 4_200_000)
    }

    public func post() {
        saves += 1
        receipt = Data("\(saves)".utf8)
        for _ in 0..<3 { Posting().ledger = self }
    }
}

@Model public final class Posting {
    public var ledger: Ledger?

    public init() {}
}
