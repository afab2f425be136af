import RowStore

/// Finds the class of a row that has no model, even if it has been deleted.
package struct RowClasses {
    private let reader: RowReader
    private var deleted: [Table: [Int64: String]] = [:]

    package init(_ reader: RowReader, tombstones: [Tombstone] = []) {
        self.reader = reader
        note(tombstones)
    }

    /// Reads the history from a transaction on, for the rows that it names and that have gone since.
    init(_ reader: RowReader, in database: Database, historyAfter start: Int64) throws {
        self.init(reader)
        guard database.classes.contains(where: { $0.classAttribute != nil }) else { return }
        try reader.forEachHistoryEntry(after: start) { entry in
            note(entry.tombstones)
            return true
        }
    }

    /// Returns `nil` if the schema lacks the row's class.
    package func concreteClass(ofRow row: Int64, in modelClass: _ModelClass) throws -> ConcreteClass? {
        let stored: String? =
            try reader.className(ofRow: row, in: modelClass.table).map(\.text)
            ?? deleted[modelClass.table]?[row]
        return modelClass.concreteClass(storedAs: stored)
    }

    package func identifier(ofRow row: Int64, in modelClass: _ModelClass) throws -> PersistentIdentifier? {
        try concreteClass(ofRow: row, in: modelClass)?.identifier(ofRow: row, in: reader.store)
    }

    private mutating func note(_ tombstones: [Tombstone]) {
        for tombstone in tombstones {
            guard let column = tombstone.table.column(named: Table.className) else { continue }
            deleted[tombstone.table, default: [:]][tombstone.row] =
                tombstone.values.first { $0.column == column }?.value.text
        }
    }
}

extension ConcreteClass {
    package func identifier(ofRow row: Int64, in store: Store) -> PersistentIdentifier {
        PersistentIdentifier(entityName: name, store: store.identity.text, key: row)
    }
}
