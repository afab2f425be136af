import RowStore
import SwiftDataSQLite

/// Enforces uniqueness once all of a save's rows are written, so that two rows can swap values.
struct UniqueConstraints {
    private let save: SaveTransaction

    init(_ save: SaveTransaction) {
        self.save = save
    }

    /// Folds each inserted row into the row that it clashes with, and throws for any other clash.
    func enforce(inserted: [Node], updated: [Node]) throws {
        let newcomers: [Node] = inserted.filter { !$0.record.modelClass.uniques.isEmpty }
        var isSettled: Bool = false
        // A merge moves to-ones, and those can be part of another constraint.
        while !isSettled {
            isSettled = true
            for node in newcomers {
                let modelClass: _ModelClass = node.record.modelClass
                guard save.merged[modelClass.ordinal]?[node.record.reservedRow] == nil,
                    let clash = try clash(of: node.record.reservedRow, in: modelClass),
                    clash.row < node.record.reservedRow
                else { continue }
                var upsert: UpsertCapture?
                if let edited = node.record.workspace?.journal?.editsSinceRestoring(node) {
                    try adoptValues(of: clash.row, for: node, except: edited)
                } else {
                    upsert = try UpsertCapture(of: node, into: clash.row, save)
                }
                let pairs: [ReferenceWriter.Pair] = try merge(
                    node.record.reservedRow, into: clash.row, modelClass)
                upsert?.pairs = pairs
                if let upsert { save.upserts.append(upsert) }
                save.merged[modelClass.ordinal, default: [:]][node.record.reservedRow] = clash.row
                isSettled = false
            }
        }
        for node in newcomers {
            node.record.reservedRow = save.survivor(of: node.record.reservedRow, in: node.record.modelClass)
        }
        for node in newcomers + updated {
            guard let clash = try clash(of: node.record.rowAfterSave, in: node.record.modelClass) else {
                continue
            }
            throw SwiftDataError.modelValidationFailure.because(
                "\(clash.columns.map(\.path).joined(separator: " with ")) is unique, and two saved models would "
                    + "share a value. Change or delete one.")
        }
    }

    /// The oldest other row that has the same values in some constraint. NULL equals nothing.
    private func clash(of row: Int64, in modelClass: _ModelClass) throws -> (
        row: Int64, columns: [ModelProperty]
    )? {
        for columns in modelClass.uniques {
            let reader: RowReader = try save.of(modelClass).reader
            if let other = try reader.oldestRow(matching: row, in: columns.map(\.column), modelClass.table) {
                return (other, columns)
            }
        }
        return nil
    }

    /// A model that an undo restored is older news than the row that took its value, so that row's values win.
    private func adoptValues(of row: Int64, for node: Node, except edited: Set<Int>) throws {
        let modelClass: _ModelClass = node.record.modelClass
        let transaction: Transaction = try save.of(modelClass)
        let columns: [Int] = modelClass.columnProperties.filter { !edited.contains($0.index) }.map(\.column)
        let stored: [SQLValue] = try transaction.reader.values(of: columns, in: row, modelClass.table) ?? []
        let values: [Int: SQLValue] = Dictionary(uniqueKeysWithValues: zip(columns, stored))
            .filter { !$0.value.isNull || !modelClass.table.isLink($0.key) }
        try transaction.update(node.record.reservedRow, in: modelClass.table, columns: values.keys.sorted()) {
            values[$0] ?? .null
        }
        save.yielded.append(node)
    }

    /// Returns the pairs that the old row gains.
    private func merge(_ new: Int64, into old: Int64, _ modelClass: _ModelClass) throws -> [ReferenceWriter
        .Pair]
    {
        try save.of(modelClass).merge(new, into: old, in: modelClass.table)
        return try ReferenceWriter(save).redirect(modelClass, from: new, to: old)
    }
}
