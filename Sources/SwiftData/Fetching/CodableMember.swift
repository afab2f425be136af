import Observation
import RowStore
import StoreContract
import SwiftDataSQLite

/// A key path into a `Codable` attribute of a fetched model, such as `\.address.city`.
///
/// Nothing lists such key paths, and one cannot be taken apart. So it is tried on a copy of one model, where
/// Observation tells which attribute it reads. The copy then takes each row's value of that attribute in turn.
final class CodableMember {
    let attribute: AttributeProperty
    let kind: ColumnKind
    private let copy: Node
    private let read: (AnyObject) throws -> SQLValue

    /// Returns `nil` unless the key path reads one `Codable` attribute and no other property, and SQL can compare
    /// what it gives.
    init?<T: PersistentModel>(_ keyPath: PartialKeyPath<T>, triedOn sample: Node) throws {
        func column<Value>(of: Value.Type) -> (kind: ColumnKind, read: (AnyObject) throws -> SQLValue)? {
            guard let typed = keyPath as? KeyPath<T, Value>, let codec = Codec<Value>.dynamic else {
                return nil
            }
            return (codec.kind, { try codec.encode(unsafeDowncast($0, to: T.self)[keyPath: typed]) })
        }
        let valueType: any Any.Type = type(of: keyPath).valueType
        guard let column = _openExistential(valueType, do: column), column.kind != .json else { return nil }
        let copy: Node = try Self.copy(of: sample)
        let used: [ModelProperty] = sample.record.modelClass.properties.filter { property in
            Self.depends(on: property, of: copy) { _ = try? column.read(copy.model) }
        }
        copy.record.removeLinks()
        guard used.count == 1, let attribute = used[0] as? AttributeProperty, attribute.holdsMembers else {
            return nil
        }
        self.attribute = attribute
        self.kind = column.kind
        self.copy = copy
        self.read = column.read
    }

    /// The member of a stored value of the attribute.
    func value(in stored: SQLValue) throws -> SQLValue {
        try attribute.load(stored, into: copy.model)
        return try read(copy.model)
    }

    /// It is in no context, so nothing hears of what is done to it.
    private static func copy(of sample: Node) throws -> Node {
        let modelClass: _ModelClass = sample.record.modelClass
        let copy: Node = modelClass.makePlaceholder(type(of: sample.model))
        for attribute in modelClass.attributes {
            if let value = try attribute.stored(in: sample.model) {
                try attribute.load(value, into: copy.model)
            }
        }
        for toOne in modelClass.toOnes where !toOne.isOptional {
            copy.record.setLink(
                Link(object: try _LinkEnd(sample, toOne).loadTarget()?.model), at: toOne.linkIndex)
        }
        return copy
    }

    private static func depends(on property: ModelProperty, of copy: Node, _ read: () -> Void) -> Bool {
        let hasFired = Locked<Bool>(false)
        withObservationTracking(read) { hasFired.withLock { $0 = true } }
        copy.record.observers?.willSet(property.index)
        copy.record.observers?.didSet(property.index)
        return hasFired.withLock { $0 }
    }
}

extension AttributeProperty {
    /// Whether the attribute is stored as JSON.
    var holdsMembers: Bool { kind == .json && isStored }
}
