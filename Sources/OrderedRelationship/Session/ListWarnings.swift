import Foundation
import StoreContract

/// Tells the developer, once each, of risks that only show at run time.
package enum ListWarnings {
    private static let texts = Locked<Set<String>>([])

    package static var issued: Set<String> { texts.withLock { $0 } }

    static func issue(_ text: String) {
        guard texts.withLock({ $0.insert(text).inserted }) else { return }
        try? FileHandle.standardError.write(contentsOf: Data("OrderedRelationship: warning: \(text)\n".utf8))
    }
}
