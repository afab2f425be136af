import RowStore
import SwiftData
import SwiftDataSQLite

/// Reads and writes the models' rows with no context, so no delete rule runs.
struct ModelRows {
    let transaction: Transaction

    init(_ transaction: Transaction) {
        self.transaction = transaction
    }

    /// A row's columns, from the first attribute, or `nil` if there is no such row. Files are left unread.
    func read(_ modelClass: _ModelClass, _ row: Int64) throws -> RowValues? {
        try transaction.reader.storedValues(in: row, modelClass.table).map(RowValues.init)
    }

    /// Inserts a row. `values` are by column.
    func insert(_ modelClass: _ModelClass, _ values: [Int: SQLValue]) throws -> Int64 {
        let row: Int64 = try transaction.reserveRow(in: modelClass.table)
        try transaction.insert(row, into: modelClass.table) { values[$0] ?? .null }
        return row
    }

    func update(_ modelClass: _ModelClass, _ row: Int64, _ values: [Int: SQLValue]) throws {
        try transaction.update(row, in: modelClass.table, columns: values.keys.sorted()) {
            values[$0] ?? .null
        }
    }

    func delete(_ modelClass: _ModelClass, _ row: Int64) throws {
        try transaction.delete([row], from: modelClass.table)
    }

    func set(_ toOne: RelationshipProperty, of row: Int64, to target: Int64?) throws {
        try update(toOne.owner, row, [toOne.column: SQLValue(target)])
    }

    func hasPair(_ toMany: RelationshipProperty, _ owner: Int64, _ target: Int64) throws -> Bool {
        try transaction.reader.hasPair(toMany.edges, owner, target)
    }

    func setPair(_ toMany: RelationshipProperty, _ owner: Int64?, _ target: Int64?, exists: Bool) throws {
        if let owner, let target { try transaction.setPair(toMany.edges, owner, target, exists: exists) }
    }
}

/// The columns of one row.
struct RowValues {
    let columns: [SQLValue]

    subscript(property: ModelProperty) -> SQLValue { columns[property.column] }
}
