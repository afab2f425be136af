import Foundation
import SyncDigests

/// A SHA-256 that is being computed.
package struct Digest: ~Copyable {
    private let context: OpaquePointer? = EVP_MD_CTX_new()

    init() {
        let status: Int32 = EVP_DigestInit_ex(context, EVP_sha256(), nil)
        precondition(status == 1, "The system's libcrypto has no SHA-256.")
    }

    deinit {
        EVP_MD_CTX_free(context)
    }

    package static func of(_ data: Data) -> String {
        let digest = Digest()
        digest.add(data)
        return digest.finish()
    }

    static func of(file: URL) throws -> String {
        try of(FileHandle(forReadingFrom: file))
    }

    /// Reads a file from its start, a piece at a time.
    static func of(_ file: FileHandle) throws -> String {
        let digest = Digest()
        try file.seek(toOffset: 0)
        while let data = try file.read(upToCount: LargeValue.pieceSize), !data.isEmpty { digest.add(data) }
        return digest.finish()
    }

    private func add(_ data: Data) {
        _ = data.withUnsafeBytes { EVP_DigestUpdate(context, $0.baseAddress, $0.count) }
    }

    /// Returns the hash in hexadecimal.
    private func finish() -> String {
        var bytes: [UInt8] = Array(repeating: 0, count: 32)
        EVP_DigestFinal_ex(context, &bytes, nil)
        return bytes.map { String(format: "%02x", $0) }.joined()
    }
}
