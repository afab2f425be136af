import Foundation
import SwiftData

/// How to fetch models in the order of a legacy attribute.
struct LegacySort<Model: PersistentModel> {
    let descriptor: (SortOrder) -> SortDescriptor<Model>
    /// Holds for all the models whose values reach an order, and for few others.
    let reaching: (_ order: Int64, _ relation: PredicateExpressions.ComparisonOperator) -> Condition<Model>

    /// Returns `nil` for a type of the app's own, whose order a store cannot know.
    static func by<Value>(_ keyPath: KeyPath<Model, Value>) -> LegacySort? {
        func sort<Stored: SortableLegacyValue>(_: Stored.Type) -> LegacySort? {
            if let path = keyPath as? KeyPath<Model, Stored> {
                return LegacySort(descriptor: { SortDescriptor(path.sendable, order: $0) }) {
                    .compares(path, $1, Stored(nearestTo: $0))
                }
            }
            return (keyPath as? KeyPath<Model, Stored?>).map { path in
                LegacySort(descriptor: { SortDescriptor(path.sendable, order: $0) }) {
                    .compares(optional: path, $1, Stored(nearestTo: $0))
                }
            }
        }
        let type: Any.Type = (Value.self as? any OptionalType.Type)?.wrappedType ?? Value.self
        guard let sortable = type as? any SortableLegacyValue.Type else { return nil }
        return sort(sortable)
    }
}

private protocol OptionalType {
    static var wrappedType: Any.Type { get }
}

extension Optional: OptionalType {
    fileprivate static var wrappedType: Any.Type { Wrapped.self }
}

private protocol SortableLegacyValue: Comparable, Codable, Sendable {
    init(nearestTo order: Int64)
}

extension SortableLegacyValue where Self: FixedWidthInteger {
    fileprivate init(nearestTo order: Int64) { self.init(clamping: order) }
}

extension Int: SortableLegacyValue {}
extension Int8: SortableLegacyValue {}
extension Int16: SortableLegacyValue {}
extension Int32: SortableLegacyValue {}
extension Int64: SortableLegacyValue {}
extension UInt8: SortableLegacyValue {}
extension UInt16: SortableLegacyValue {}
extension UInt32: SortableLegacyValue {}

extension Double: SortableLegacyValue {
    fileprivate init(nearestTo order: Int64) {
        let magnitude = Double(bitPattern: min(order.magnitude, Double.infinity.bitPattern))
        self = order < 0 ? -magnitude : magnitude
    }
}

extension Date: SortableLegacyValue {
    fileprivate init(nearestTo order: Int64) {
        self.init(timeIntervalSinceReferenceDate: Double(nearestTo: order))
    }
}
