import Foundation
import RowStore
import SwiftDataSQLite

/// A fetch's order, as SQL for saved rows and as the same comparison for unsaved models.
struct SortOrdering {
    private struct Key {
        let path: [RelationshipProperty]
        /// `nil` sorts by identifier.
        let attribute: AttributeProperty?
        let collation: Collation?
        let isReversed: Bool
    }

    /// The most to-ones that a sort's key path can follow.
    private static let depthLimit: Int = 3

    private let keys: [Key]

    init<T: PersistentModel>(_ descriptors: [SortDescriptor<T>], compiler: PredicateCompiler) throws {
        keys = try descriptors.map(Self.key)
        compiler.selection.order = keys.map { key in
            let row: RowTerm = key.path.reduce(compiler.root) { compiler.follow($1, from: $0) }
            return Selection.SortTerm(
                key.attribute.map { compiler.read($0, of: row) } ?? row.id, by: key.collation,
                isReversed: key.isReversed, column: key.path.isEmpty ? key.attribute?.column : nil)
        }
    }

    func sorted(_ nodes: [Node]) throws -> [Node] {
        try nodes.map { (node: $0, values: try values(of: $0)) }.sorted { precedes($0.values, $1.values) }
            .map(\.node)
    }

    /// Where a model belongs among sorted ones. `nil` stands for one that is gone.
    func offset(of node: Node, in range: Range<Int>, at element: (Int) throws -> Node?) throws -> Int {
        let own: [SQLValue] = try values(of: node)
        return try range.partition { try element($0).map { precedes(own, try values(of: $0)) } ?? false }
    }

    private func values(of node: Node) throws -> [SQLValue] {
        func place(_ node: Node) -> SQLValue { .integer(node.record.life.isSaved ? node.record.key : .max) }
        return try keys.map { key in
            var current: Node? = node
            for relationship in key.path {
                current = try current.flatMap { try _LinkEnd($0, relationship).loadTarget() }
            }
            guard let current else { return .null }
            return try key.attribute.map { try $0.stored(in: current.model) ?? .null } ?? place(current)
        } + [place(node)]
    }

    private func precedes(_ lhs: [SQLValue], _ rhs: [SQLValue]) -> Bool {
        for offset in lhs.indices {
            let key: Key? = offset < keys.count ? keys[offset] : nil
            let order: ComparisonResult = Collation.compare(lhs[offset], rhs[offset], by: key?.collation)
            if order != .orderedSame { return (order == .orderedAscending) != (key?.isReversed ?? false) }
        }
        return false
    }

    private static func key<T: PersistentModel>(for descriptor: SortDescriptor<T>) throws -> Key {
        let isReversed: Bool = descriptor.order == .reverse
        if let keyPath = descriptor.keyPath, T._$class.isIdentifier(keyPath) {
            return Key(path: [], attribute: nil, collation: nil, isReversed: isReversed)
        }
        guard let keyPath = descriptor.keyPath, let found = find(keyPath, in: T._$class, after: nil, path: [])
        else {
            throw SwiftDataError.unsupportedSortDescriptor.because(
                "A sort's key path must end at a persisted attribute of \(T._$class.name), not at a computed property "
                    + "or a part of an attribute. It can follow at most \(depthLimit) to-one relationships.")
        }
        guard found.attribute.isComparable, found.attribute.isStored else {
            throw SwiftDataError.unsupportedSortDescriptor.because(
                "\(found.attribute.path) is not a stored number, string, date or UUID. Store one to sort by.")
        }
        let text: Collation = descriptor.stringComparator == nil ? .standard : .lexical
        let collation: Collation? =
            found.attribute.kind == .text ? text : found.attribute.kind == .decimal ? .decimal : nil
        return Key(path: found.path, attribute: found.attribute, collation: collation, isReversed: isReversed)
    }

    /// A key path cannot be taken apart, so this builds those that the schema allows until one is equal.
    private static func find(
        _ keyPath: AnyKeyPath, in modelClass: _ModelClass, after prefix: AnyKeyPath?,
        path: [RelationshipProperty]
    ) -> (path: [RelationshipProperty], attribute: AttributeProperty)? {
        func extended(by property: ModelProperty) -> AnyKeyPath? {
            guard let prefix else { return property.keyPath }
            return prefix.appending(path: property.keyPath) ?? prefix.appending(path: property.chainedKeyPath)
        }
        for case let attribute as AttributeProperty in modelClass.properties {
            if let whole = extended(by: attribute), Introspection.isSame(whole, as: keyPath) {
                return (path, attribute)
            }
        }
        guard path.count < depthLimit else { return nil }
        for relationship in modelClass.toOnes {
            guard let next = extended(by: relationship) else { continue }
            if let found = find(
                keyPath, in: relationship.destination, after: next, path: path + [relationship])
            {
                return found
            }
        }
        return nil
    }
}

extension Range<Int> {
    /// The first value that satisfies a test which is false and then true, or the upper bound.
    func partition(where isPast: (Int) throws -> Bool) rethrows -> Int {
        var low: Int = lowerBound
        var high: Int = upperBound
        while low < high {
            let middle: Int = low + (high - low) / 2
            if try isPast(middle) { high = middle } else { low = middle + 1 }
        }
        return low
    }
}
