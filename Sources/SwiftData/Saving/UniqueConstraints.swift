import RowStore
import SwiftDataSQLite

/// Enforces uniqueness once all of a save's rows are written, so that two rows can swap values.
struct UniqueConstraints {
    private typealias Clash = (row: Int64, columns: [ModelProperty])

    private let save: SaveTransaction
    private let undo: UndoCapture?

    init(_ save: SaveTransaction, _ undo: UndoCapture?) {
        self.save = save
        self.undo = undo
    }

    /// Folds each inserted row into the row that it clashes with, and throws for any other clash.
    func enforce(inserted: [Node], updated: [Node]) throws {
        let newcomers: [Node] = inserted.filter { !$0.record.modelClass.uniques.isEmpty }
        lazy var newRows: [Int: Set<Int64>] = Dictionary(grouping: newcomers, by: \.record.modelClass.ordinal)
            .mapValues { Set($0.map(\.record.reservedRow)) }
        var isSettled: Bool = false
        // A merge moves to-ones, and those can be part of another constraint.
        while !isSettled {
            isSettled = true
            for node in newcomers {
                let modelClass: _ModelClass = node.record.modelClass
                guard save.merged[modelClass.ordinal]?[node.record.reservedRow] == nil,
                    let clash = try clash(of: node, inRow: node.record.reservedRow)
                else { continue }
                // A restored model has its old row number, which can be lower than that of a row that was there first.
                guard
                    clash.row < node.record.reservedRow
                        || newRows[modelClass.ordinal]?.contains(clash.row) == false
                else { continue }
                try checkClass(of: node, against: clash)
                if let undo, !node.record.isRestored {
                    try undo.merging(node, into: clash.row, save.of(modelClass).reader) {
                        try merge(node, into: clash.row)
                    }
                } else {
                    if node.record.isRestored { try adoptValues(of: clash.row, for: node) }
                    try merge(node, into: clash.row)
                }
                save.mergedModels.insert(node)
                save.merged[modelClass.ordinal, default: [:]][node.record.reservedRow] = clash.row
                isSettled = false
            }
        }
        for node in newcomers {
            node.record.reservedRow = save.survivor(of: node.record.reservedRow, in: node.record.modelClass)
        }
        for node in newcomers + updated {
            guard let clash = try clash(of: node, inRow: node.record.rowAfterSave) else {
                continue
            }
            throw SwiftDataError.modelValidationFailure.because(
                "\(clash.columns.map(\.path).joined(separator: " with ")) is unique, and two saved models would "
                    + "share a value. Change or delete one.")
        }
    }

    /// The oldest other row that has the same values in some constraint. NULL equals nothing.
    private func clash(of node: Node, inRow row: Int64) throws -> Clash? {
        let modelClass: _ModelClass = node.record.modelClass
        for key in modelClass.uniques where key.declaringClass.includes(type(of: node.model)) {
            let other: Int64? = try save.of(modelClass).reader.oldestRow(
                matching: row, in: key.properties.map(\.column), modelClass.table,
                among: key.declaringClass.superclass == nil
                    ? nil : modelClass.names(ofKindsOf: key.declaringClass))
            if let other { return (other, key.properties) }
        }
        return nil
    }

    /// A model cannot change its class, so it can update only a row of its own.
    private func checkClass(of node: Node, against clash: Clash) throws {
        let modelClass: _ModelClass = node.record.modelClass
        let stored: SQLValue? = try save.of(modelClass).reader.className(
            ofRow: clash.row, in: modelClass.table)
        guard stored != node.concreteClass.storedName else { return }
        throw SwiftDataError.modelValidationFailure.because(
            "\(clash.columns.map(\.path).joined(separator: " with ")) is unique, and a new \(node.concreteClass.name) has the "
                + "value of a \(stored?.text ?? modelClass.name). Change the value, or delete one of them.")
    }

    /// A model that an undo restored is older than the row that took its value, so that row's values win.
    private func adoptValues(of row: Int64, for node: Node) throws {
        let edited: Set<Int> = node.record.workspace?.journal?.editsOfRestored[node] ?? []
        let modelClass: _ModelClass = node.record.modelClass
        let transaction: Transaction = try save.of(modelClass)
        let columns: [Int] = modelClass.columnProperties.filter { !edited.contains($0.index) }.map(\.column)
        let stored: [SQLValue] = try transaction.reader.values(of: columns, in: row, modelClass.table) ?? []
        let values: [Int: SQLValue] = Dictionary(uniqueKeysWithValues: zip(columns, stored))
            .filter { !$0.value.isNull || !modelClass.table.isLink($0.key) }
        try transaction.update(node.record.reservedRow, in: modelClass.table, columns: values.keys.sorted()) {
            values[$0] ?? .null
        }
    }

    private func merge(_ node: Node, into old: Int64) throws {
        let modelClass: _ModelClass = node.record.modelClass
        try save.of(modelClass).merge(node.record.reservedRow, into: old, in: modelClass.table)
        try ReferenceWriter(save).redirect(modelClass, from: node.record.reservedRow, to: old)
    }
}
