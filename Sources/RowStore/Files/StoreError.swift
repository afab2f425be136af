import Foundation

/// Why a store or one of its files cannot be used, as the end of a sentence.
package struct StoreError: Error, CustomStringConvertible {
    package let description: String

    init(_ description: String) {
        self.description = description
    }

    init(file url: URL, _ error: any Error) {
        description = "the file \(url.path): \(error.localizedDescription)"
    }
}
