import Foundation
import RowStore
import SwiftDataSQLite

/// A fetch's order, as SQL for saved rows and as the same comparison for unsaved models.
struct SortOrdering {
    private struct Key {
        let path: [RelationshipProperty]
        /// `nil` sorts by identifier.
        let attribute: AttributeProperty?
        /// The part of the attribute to sort by, unless that is all of it.
        var member: CodableMember?
        let collation: Collation?
        let isReversed: Bool
    }

    private let keys: [Key]

    init<T: PersistentModel>(
        _ descriptors: [SortDescriptor<T>], compiler: PredicateCompiler, in workspace: Workspace
    ) throws {
        keys = try descriptors.compactMap { try Self.key(for: $0, in: workspace) }
        compiler.selection.order = keys.map { key in
            let row: RowTerm = key.path.reduce(compiler.root) { compiler.follow($1, from: $0) }
            let whole: SQLExpression = key.attribute.map { compiler.read($0, of: row) } ?? row.id
            let part: SQLExpression? = key.member.map { member in
                compiler.selection.call(whole, .null) { try member.value(in: $0[0]) }
            }
            return Selection.SortTerm(
                part ?? whole, by: key.collation, isReversed: key.isReversed,
                column: key.path.isEmpty && part == nil ? key.attribute?.column : nil)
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
        let place: SQLValue = Self.place(of: node)
        return try keys.map { key in
            var current: Node? = node
            for relationship in key.path {
                current = try current.flatMap { try _LinkEnd($0, relationship).loadTarget() }
            }
            guard let current else { return .null }
            guard let attribute = key.attribute else { return place }
            guard let whole = try attribute.stored(in: current.model) else { return .null }
            return try key.member?.value(in: whole) ?? whole
        } + [place]
    }

    /// What a model's identifier sorts as. Unsaved models follow all the rows, in the order that the save will give them.
    private static func place(of node: Node) -> SQLValue {
        let record: _ModelRecord = node.record
        guard !record.life.isSaved else { return .integer(record.key) }
        let rank: Int = record.workspace?.changes.pending(of: record.modelClass).rank(of: node) ?? 0
        return .integer(.max / 2 + Int64(rank))
    }

    private func precedes(_ lhs: [SQLValue], _ rhs: [SQLValue]) -> Bool {
        for offset in lhs.indices {
            let key: Key? = offset < keys.count ? keys[offset] : nil
            let order: ComparisonResult = Collation.compare(lhs[offset], rhs[offset], by: key?.collation)
            if order != .orderedSame { return (order == .orderedAscending) != (key?.isReversed ?? false) }
        }
        return false
    }

    private static func key<T: PersistentModel>(for descriptor: SortDescriptor<T>, in workspace: Workspace)
        throws -> Key?
    {
        let isReversed: Bool = descriptor.order == .reverse
        let modelClass: _ModelClass = workspace.database.modelClass(for: T.self)
        guard let keyPath = descriptor.keyPath else { throw unsupported(in: modelClass) }
        if modelClass.isIdentifier(keyPath) {
            return Key(path: [], attribute: nil, collation: nil, isReversed: isReversed)
        }
        guard let found = PropertyPath.find(keyPath, in: modelClass) else {
            guard modelClass.attributes.contains(where: \.holdsMembers) else {
                throw unsupported(in: modelClass)
            }
            // With no model to try the key path on, there is none to sort.
            guard let sample = try anyModel(T.self, of: modelClass, in: workspace) else { return nil }
            guard let member = try CodableMember(keyPath, triedOn: sample) else {
                throw unsupported(in: modelClass)
            }
            return Key(
                path: [], attribute: member.attribute, member: member,
                collation: collation(of: member.kind, descriptor.stringComparator), isReversed: isReversed)
        }
        guard let attribute = found.property as? AttributeProperty, attribute.isComparable, attribute.isStored
        else {
            throw SwiftDataError.unsupportedSortDescriptor.because(
                "\(found.property.path) is not a stored number, string, date or UUID. Store one to sort by.")
        }
        return Key(
            path: found.toOnes, attribute: attribute,
            collation: collation(of: attribute.kind, descriptor.stringComparator), isReversed: isReversed)
    }

    private static func collation(of kind: ColumnKind, _ comparator: String.StandardComparator?) -> Collation?
    {
        guard kind == .text else { return kind == .decimal ? .decimal : nil }
        guard let comparator else { return .standard }
        return comparator == .lexical ? .lexical : comparator == .localized ? .localized : .standard
    }

    /// A model whose every property can be read: a saved one, an inserted one, or else a placeholder.
    private static func anyModel<T>(_: T.Type, of modelClass: _ModelClass, in workspace: Workspace) throws
        -> Node?
    {
        let compiler = PredicateCompiler(
            root: modelClass, in: try workspace.database.store(of: modelClass), [])
        compiler.selection.condition = try compiler.condition(Predicate<T>?.none)
        compiler.selection.window = 0..<1
        if let saved = try RowLoader(workspace).load(modelClass, compiler.selection).first { return saved }
        if let new = workspace.changes.inserted.first(where: { $0.model is T }) { return new }
        let isWhole: Bool = modelClass.concreteClass(of: T.self).members.allSatisfy { member in
            guard let attribute = member.property as? AttributeProperty else {
                return (member.property as? RelationshipProperty)?.isRequired == false
            }
            return attribute.hasDefault || attribute.placeholder != nil
        }
        return isWhole ? modelClass.makePlaceholder(T.self) : nil
    }

    private static func unsupported(in modelClass: _ModelClass) -> SwiftDataError {
        .unsupportedSortDescriptor.because(
            "A sort's key path must end at a persisted attribute, after at most \(PropertyPath.depthLimit) to-ones, or at "
                + "a number, string, date or UUID in a Codable attribute of \(modelClass.name) itself. "
                + "It cannot be a computed property.")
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
