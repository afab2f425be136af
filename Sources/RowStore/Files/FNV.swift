import Foundation
import SwiftDataShims

/// FNV-1a of 64 bits. Stores and servers keep its values, and Swift's `Hasher` gives other ones in every process.
package enum FNV {
    /// The hash of no bytes.
    package static let empty: UInt64 = 0xcbf2_9ce4_8422_2325

    /// The hash of some bytes, or of those that follow the ones whose hash is `start`.
    package static func hash(_ bytes: some ContiguousBytes, after start: UInt64 = empty) -> UInt64 {
        bytes.withUnsafeBytes { swiftdata_fnv1a(start, $0.baseAddress, $0.count) }
    }

    package static func hash(_ text: String, after start: UInt64 = empty) -> UInt64 {
        var text: String = text
        return text.withUTF8 { hash($0, after: start) }
    }
}
