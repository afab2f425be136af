import Foundation
import SwiftData

extension ModelContext {
    private final class Counter: @unchecked Sendable {
        var value: Int?
    }

    /// Saves, and returns how many records the store says that it inserted, updated or deleted.
    ///
    /// It is `nil` if the store posts no `didSave`.
    func saveCountingRecords() throws -> Int? {
        let counter = Counter()
        let keys: [String] = [NotificationKey.insertedIdentifiers, .updatedIdentifiers, .deletedIdentifiers]
            .map(\.rawValue)
        let observer: any NSObjectProtocol = NotificationCenter.default.addObserver(
            forName: Self.didSave, object: self, queue: nil
        ) {
            let info: [AnyHashable: Any] = $0.userInfo ?? [:]
            counter.value = keys.reduce(0) { $0 + ((info[$1] as? [PersistentIdentifier])?.count ?? 0) }
        }
        defer { NotificationCenter.default.removeObserver(observer) }
        try save()
        return counter.value
    }
}
