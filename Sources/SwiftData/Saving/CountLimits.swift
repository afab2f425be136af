import RowStore

/// Checks `minimumModelCount` and `maximumModelCount` against what a save has written.
enum CountLimits {
    static func check(_ save: SaveTransaction, _ transaction: Transaction, inserted: [Node]) throws {
        for relationship in save.database.classes.lazy.flatMap(\.relationships) where relationship.isToMany {
            let owner: _ModelClass = relationship.owner
            guard let allowed = relationship.options.allowedCounts,
                try save.database.store(of: owner) === transaction.store
            else { continue }
            var rows: [Int64] = inserted.filter {
                $0.record.modelClass === owner && relationship.belongs(to: $0.model)
            }.map(\.record.rowAfterSave)
            save.database.forEachChange(in: transaction.changesSoFar) { modelClass, row, mask in
                if modelClass === owner && mask.contains(relationship.mask) { rows.append(row) }
            }
            guard !rows.isEmpty else { continue }
            for count in try transaction.reader.targetCounts(
                by: relationship.edges, of: rows, in: owner.table)
            where count < allowed.least || count > allowed.most {
                let limit: String =
                    count < allowed.least ? "minimum is \(allowed.least)" : "maximum is \(allowed.most)"
                throw SwiftDataError.modelValidationFailure.because(
                    "\(relationship.path) would hold \(count) models, and its \(limit).")
            }
        }
    }
}
