import Foundation
import SyncDigests

/// A SHA-256 that is being computed.
package struct Digest {
    private var state: sync_sha256 = sync_sha256()

    package init() {
        sync_sha256_start(&state)
    }

    package static func of(_ data: Data) -> String {
        var digest: Digest = Digest()
        digest.add(data)
        return digest.finish()
    }

    package mutating func add(_ data: Data) {
        data.withUnsafeBytes { sync_sha256_add(&state, $0.baseAddress, $0.count) }
    }

    /// Returns the hash in hexadecimal.
    package mutating func finish() -> String {
        var bytes: [UInt8] = Array(repeating: 0, count: 32)
        sync_sha256_finish(&state, &bytes)
        return String(unsafeUninitializedCapacity: 64) { text in
            for place in 0..<64 {
                let digit: UInt8 = place.isMultiple(of: 2) ? bytes[place / 2] >> 4 : bytes[place / 2] & 15
                text[place] = digit + (digit < 10 ? 48 : 87)
            }
            return 64
        }
    }
}
