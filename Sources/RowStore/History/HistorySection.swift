import SwiftDataSQLite

/// A part of a history entry, with the names that the store has for its table and columns.
struct HistorySection {
    enum Kind: Int {
        case inserted, updated, deleted, linkTargets, pairs, tombstone
    }

    let kind: Kind
    var table: String
    var columns: [String]
    var rows: [Int64]
    /// For pairs, the target of each row.
    var targets: [Int64]
    /// For a tombstone, the value of each column.
    var values: [SQLValue]

    init(_ kind: Kind, table: String, columns: [String] = [], rows: [Int64], targets: [Int64] = []) {
        self.kind = kind
        self.table = table
        self.columns = columns
        self.rows = rows
        self.targets = targets
        values = []
    }

    init(from reader: inout HistoryReader) throws {
        guard let kind = Kind(rawValue: try reader.number()) else { throw HistoryReader.damage }
        self.kind = kind
        table = try reader.text()
        columns = try (0..<reader.count()).map { _ in try reader.text() }
        rows = try reader.rows()
        targets = kind == .pairs ? try reader.rows() : []
        values = kind == .tombstone ? try columns.map { _ in try reader.value() } : []
    }

    func write(to writer: inout HistoryWriter) {
        writer.write(kind.rawValue)
        writer.write(table)
        writer.write(columns.count)
        for column in columns { writer.write(column) }
        writer.write(rows: rows)
        if kind == .pairs { writer.write(rows: targets) }
        for value in values { writer.write(value) }
    }
}
