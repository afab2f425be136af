import Foundation
import OrderingCore
import SwiftData

/// Gives parts of one list without loading the rest. Each answer is `nil` if a fetch cannot give it.
protocol RowSource {
    /// Whether fetches order the rows as the list does, as far as those at the ends show.
    var isOrdered: Bool { get }
    /// How many rows the list shows.
    var count: Int? { get }

    /// The rows whose stored key reaches an edge's, nearest first. Rows with equal keys come in any order.
    func rows(from edge: Row?, isForward: Bool, limit: Int) -> [Row]?
    func haveEqualKeys(_ lhs: Row, _ rhs: Row) -> Bool
    /// Whether fetches put a row where the list does.
    func canPlace(_ row: Row) -> Bool
}

/// The attribute that a list's rows are fetched in the order of.
struct SortKey<Holder: PersistentModel, Value: Comparable & Codable & Sendable> {
    let keyPath: KeyPath<Holder, Value>
    let value: (Row) -> Value
    let descriptor: (SortOrder) -> SortDescriptor<Holder>
}

extension SortKey where Value == Int64 {
    /// An entry's `order`, which is right even if a version of the app that knows no keys wrote it.
    static func order(_ keyPath: KeyPath<Holder, Int64>) -> SortKey {
        SortKey(keyPath: keyPath, value: { $0.order }) { SortDescriptor(keyPath.sendable, order: $0) }
    }
}

extension SortKey where Value == String {
    static func text(_ keyPath: KeyPath<Holder, String>) -> SortKey {
        SortKey(keyPath: keyPath, value: { $0.key }) {
            SortDescriptor(keyPath.sendable, comparator: .lexical, order: $0)
        }
    }
}

/// A ``RowSource`` that makes keyset fetches.
struct FetchedRows<Holder: PersistentModel, Value: Comparable & Codable & Sendable>: RowSource {
    let session: ListSession
    let form: any ListForm
    /// Which holders are the list's.
    let scope: Condition<Holder>?
    /// Which of those have an item.
    let visible: Condition<Holder>?
    let key: SortKey<Holder, Value>
    let prefetched: [PartialKeyPath<Holder>]

    /// The empty key sorts first, and most malformed ones at one end or the other.
    var isOrdered: Bool {
        Value.self == Int64.self
            || [true, false].allSatisfy {
                rows(from: nil, isForward: $0, limit: 1)?.contains(where: \.isKeyless) == false
            }
    }

    var count: Int? {
        // An entry is hidden as soon as its item is deleted, but matches until the save.
        guard visible == nil || !session.hasDeletions else { return nil }
        return session.count(FetchDescriptor(predicate: Condition.all(scope, visible)))
    }

    func rows(from edge: Row?, isForward: Bool, limit: Int) -> [Row]? {
        let range: Condition<Holder>? = edge.map {
            .compares(key.keyPath, isForward ? .greaterThanOrEqual : .lessThanOrEqual, key.value($0))
        }
        var descriptor = FetchDescriptor<Holder>(
            predicate: Condition.all(scope, range), sortBy: [key.descriptor(isForward ? .forward : .reverse)])
        descriptor.fetchLimit = limit
        descriptor.relationshipKeyPathsForPrefetching = prefetched
        return session.fetch(descriptor)?.map(form.row)
    }

    func haveEqualKeys(_ lhs: Row, _ rhs: Row) -> Bool {
        key.value(lhs) == key.value(rhs)
    }

    func canPlace(_ row: Row) -> Bool { !row.isKeyless }

    /// Loads all the holders and their items, for a store that would load each by a statement of its own.
    func prefetch() -> [Holder]? {
        var descriptor = FetchDescriptor<Holder>(predicate: scope?.predicate)
        descriptor.relationshipKeyPathsForPrefetching = prefetched
        return session.fetch(descriptor)
    }
}
