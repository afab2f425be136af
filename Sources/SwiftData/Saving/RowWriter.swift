import RowStore
import SwiftDataSQLite

/// Writes models to their rows.
struct RowWriter {
    private let save: SaveTransaction
    private let deletions: Deletions
    private let writesZeroForNaN: Bool

    init(_ save: SaveTransaction, _ deletions: Deletions) {
        self.save = save
        self.deletions = deletions
        writesZeroForNaN = save.database.imitation.contains(.zeroForNaN)
    }

    /// Inserts models, which are of these classes.
    func insert(_ nodes: [Node], of classes: [_ModelClass]) throws {
        var groups: [[Int]] = Self.offsets(of: classes, in: nodes)
        // Rows can point at each other, so all get their identifiers before any is written.
        let rows: [[Int64]] = try classes.indices.map {
            try reserveRows(for: nodes, at: &groups[$0], of: classes[$0])
        }
        for (modelClass, (offsets, rows)) in zip(classes, zip(groups, rows)) where !rows.isEmpty {
            let attributes: [AttributeProperty] = modelClass.attributes
            let toOnes: [RelationshipProperty] = modelClass.toOnes
            try save.of(modelClass).insert(rows, into: modelClass.table) { row, column in
                column <= attributes.count
                    ? try value(of: attributes[column - 1], in: nodes[offsets[row]].model)
                    : try target(of: toOnes[column - 1 - attributes.count], in: nodes[offsets[row]])
            }
        }
        // Those rows have other devices' edits, so they take only what was edited here since the undo.
        for node in save.restoredWithRows {
            let modelClass: _ModelClass = node.record.modelClass
            let columns: [Int] = try columnsEdited(sinceRestoring: node)
            try save.of(modelClass).update(node.record.key, in: modelClass.table, columns: columns) {
                try value(of: modelClass.property(inColumn: $0), in: node)
            }
        }
    }

    func update(_ node: Node) throws {
        let record: _ModelRecord = node.record
        let modelClass: _ModelClass = record.modelClass
        var columns: [Int] = []
        for property in modelClass.columnProperties where record.changed.contains(property.index) {
            columns.append(property.column)
        }
        if !columns.isEmpty && save.database.imitation.contains(.wholeModelWrites) {
            // External data that was never read has no value to write.
            columns =
                node.concreteClass.attributes.filter { $0.value(in: node.model) != nil }.map(\.column)
                + modelClass.toOnes.map(\.column)
        }
        try save.of(modelClass).update(record.rowID, in: modelClass.table, columns: columns) {
            try value(of: modelClass.property(inColumn: $0), in: node)
        }
    }

    /// Writes the to-many relationships that have a table of pairs.
    func writePairs(of node: Node) throws {
        let record: _ModelRecord = node.record
        for relationship in record.modelClass.relationships where relationship.edges.storage == .pairs {
            guard let link = record.existingToMany(relationship) else { continue }
            let changes: [(model: AnyObject, isAdded: Bool)] =
                record.life.isSaved ? Array(link.pairChanges.values) : link.members.map { ($0, true) }
            for change in changes {
                let member: Node = relationship.destination.node(change.model)
                // A redo that makes a model an alias takes its pairs away, and the original's must stay.
                guard change.isAdded || member.record.mergedInto == nil,
                    let target = try row(of: member, from: node, relationship)
                else { continue }
                try save.of(record.modelClass).setPair(
                    relationship.edges, record.rowAfterSave, target, exists: change.isAdded)
            }
        }
    }

    /// A group is written whole. A position goes with its link, and gives way if the row has been moved to another list.
    private func columnsEdited(sinceRestoring node: Node) throws -> [Int] {
        let modelClass: _ModelClass = node.record.modelClass
        var edited: Set<Int> = node.record.workspace?.journal?.editsOfRestored[node] ?? []
        for group in modelClass.groups where group.contains(where: { edited.contains($0.index) }) {
            edited.formUnion(group.map(\.index))
        }
        for (link, tied) in modelClass.ties {
            if edited.contains(link.index) {
                edited.formUnion(tied.map(\.index))
            } else if try save.of(modelClass).reader.values(
                of: [link.column], in: node.record.key, modelClass.table)
                != [target(of: link, in: node)]
            {
                edited.subtract(tied.map(\.index))
            }
        }
        // The other end of a one-to-one may have had no row yet, and gets one from this save.
        for link in modelClass.toOnes
        where link.isOneToOne && node.record.cachedTarget(link)?.record.isRestored == true {
            let stored: [SQLValue]? = try save.of(modelClass).reader.values(
                of: [link.column], in: node.record.key, modelClass.table)
            if stored == [.null] { edited.insert(link.index) }
        }
        return modelClass.columnProperties.filter { edited.contains($0.index) }.map(\.column)
    }

    /// For each class, where its models are.
    private static func offsets(of classes: [_ModelClass], in nodes: [Node]) -> [[Int]] {
        guard classes.count > 1 else { return [Array(nodes.indices)] }
        var groups: [[Int]] = Array(repeating: [], count: (classes.map(\.ordinal).max() ?? 0) + 1)
        for offset in nodes.indices { groups[nodes[offset].record.modelClass.ordinal].append(offset) }
        return classes.map { groups[$0.ordinal] }
    }

    /// Leaves out the offsets of the restored models that have their rows already.
    private func reserveRows(for nodes: [Node], at offsets: inout [Int], of modelClass: _ModelClass) throws
        -> [Int64]
    {
        guard !offsets.isEmpty else { return [] }
        let transaction: Transaction = try save.of(modelClass)
        let store: StoreIdentity = transaction.store.identity
        var rows: [Int64] = Array(try transaction.reserveRows(offsets.count, in: modelClass.table))
        var restored: [Int64] = []
        var checked: Any.Type = modelClass.root.type
        for (position, offset) in offsets.enumerated() {
            let actual: Any.Type = type(of: nodes[offset].model)
            guard actual == checked || actual == modelClass.concreteClass(of: actual).type else {
                throw SwiftDataError.modelValidationFailure.because(
                    "\(actual) inherits from the model \(modelClass.name), and is no model itself. "
                        + "Give it @Model, and list it in the schema.")
            }
            checked = actual
            let record: _ModelRecord = nodes[offset].record
            // No row number is given out twice, so a model that an undo has restored can have its own again.
            if record.origin === store {
                rows[position] = record.key
                restored.append(record.key)
            }
            record.reservedRow = rows[position]
        }
        guard !restored.isEmpty, try transaction.logsEdits else { return rows }
        var existing: Set<Int64> = []
        try transaction.reader.forEachID(in: Selection(modelClass.table, rows: restored)) {
            existing.insert($0)
        }
        for row in restored { try transaction.forgetCascade(to: row, in: modelClass.table) }
        // Two undos can each restore a model for one row, if sync brought that back between its two deletions.
        offsets.removeAll { offset in
            let record: _ModelRecord = nodes[offset].record
            guard record.origin === store, !existing.insert(record.key).inserted else { return false }
            record.unnamedParts = nil
            save.restoredWithRows.append(nodes[offset])
            return true
        }
        for node in save.restoredWithRows where node.record.modelClass === modelClass {
            try transaction.noteEdit(
                of: EditLog.Note.existence, row: node.record.key, in: modelClass.table, value: .null)
        }
        return offsets.map { nodes[$0].record.reservedRow }
    }

    private func value(of property: ModelProperty, in node: Node) throws -> SQLValue {
        node.record.modelClass.table.isLink(property.column)
            ? try target(of: unsafeDowncast(property, to: RelationshipProperty.self), in: node)
            : try value(of: unsafeDowncast(property, to: AttributeProperty.self), in: node.model)
    }

    private func value(of attribute: AttributeProperty, in model: AnyObject) throws -> SQLValue {
        guard let value = try attribute.stored(in: model) else { throw attribute.emptySlotError }
        // NaN is the only real that is stored as a blob.
        if writesZeroForNaN, attribute.kind == .real, case .blob = value { return .real(0) }
        return value
    }

    private func target(of toOne: RelationshipProperty, in node: Node) throws -> SQLValue {
        let link: Link = node.record.link(at: toOne.linkIndex)
        let target: Int64? =
            try link.object.map(toOne.destination.node).map {
                try row(of: $0, from: node, toOne) ?? standingLink(toOne, of: node, to: $0)
            }
            ?? (node.record.life.isSaved && link.rowID != 0 ? link.rowID : nil)
        guard target != nil || toOne.isOptional || !toOne.belongs(to: node.model) else {
            throw toOne.missingValueError
        }
        return SQLValue(target)
    }

    /// An undo can restore a model with its links, and leave it to be deleted again. If sync has brought its row back
    /// meanwhile, this save does not delete that, and the links to it stay.
    private func standingLink(_ toOne: RelationshipProperty, of owner: Node, to target: Node) throws -> Int64?
    {
        guard target.record.isRestored, owner.record.life.isSaved else { return nil }
        let stored: Int64? = try save.of(toOne.owner).reader
            .values(of: [toOne.column], in: owner.record.key, toOne.owner.table)?.first?.integer
        return stored == target.record.key ? stored : nil
    }

    /// The row of a related model, or `nil` if it will have none after this save.
    private func row(of target: Node, from owner: Node, _ relationship: RelationshipProperty) throws -> Int64?
    {
        try target.freshen()
        let life: Life = target.record.life
        guard life.isGone || life == .new || deletions.contains(target) else {
            return target.record.rowAfterSave
        }
        save.noteSideEffect(on: relationship, of: [owner.record.rowAfterSave])
        if life == .deletedElsewhere { save.linksToGoneModels.append((owner, relationship, target)) }
        return nil
    }
}

extension ModelProperty {
    var missingValueError: SwiftDataError {
        .modelValidationFailure.because(
            "\(path) is required, and a model would be left without it. Set it, delete that model, or make it optional."
        )
    }
}

extension AttributeProperty {
    fileprivate var emptySlotError: SwiftDataError {
        guard isExternal else { return missingValueError }
        return .modelValidationFailure.because(
            "\(path) has no value: it was never set, or its file was removed when the model's deletion was saved. Set it before you insert the model."
        )
    }
}
