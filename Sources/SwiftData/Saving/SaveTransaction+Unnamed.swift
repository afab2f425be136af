import RowStore

// A store can have more of a row than its model does. An undo of the model's deletion brings that back too.
extension SaveTransaction {
    /// Call it before any of the rows is deleted.
    func keepUnnamedParts(of deleted: [Node]) throws {
        for record in deleted.lazy.map(\.record) where record.life.isSaved {
            let modelClass: _ModelClass = record.modelClass
            record.unnamedParts = try of(modelClass).reader.unnamedParts(of: record.key, in: modelClass.table)
        }
    }

    /// Call it after all the rows are inserted, since they can refer to each other.
    func restoreUnnamedParts(of inserted: [Node]) throws {
        for record in inserted.lazy.map(\.record) where record.reservedRow == record.key {
            guard let parts = record.unnamedParts else { continue }
            try of(record.modelClass).restore(parts, to: record.key, in: record.modelClass.table)
        }
    }
}
