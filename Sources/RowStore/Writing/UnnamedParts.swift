import SwiftDataSQLite

/// What a row has that the schema does not name. No model holds it, so an undo of the row's deletion needs this copy.
package struct UnnamedParts {
    /// By the column's name, with the contents of external files.
    fileprivate var values: [String: SQLValue] = [:]
    /// By column: the defaults that the schema read in place of a stored `nil`.
    fileprivate var standIns: [Int: SQLValue] = [:]
    /// By column: the named to-ones that lead to rows of a subclass which the schema lacks.
    fileprivate var hiddenTargets: [Int: SQLValue] = [:]
    /// The rows that refer to this one, by the place where they do.
    fileprivate var referrers: [String: [Int64]] = [:]

    /// The parts of a row that has only its defaults.
    package init() {}
}

extension Store {
    package func hasUnnamedParts(in table: Table) -> Bool {
        !view.unnamedColumns(of: table).isEmpty || view.unnamedReferences[table.name]?.isEmpty == false
            || !view.hiddenReferences(to: table.name).isEmpty
    }
}

extension RowReader {
    /// Copies what deleting a row would take beside the schema's part. It returns `nil` if there can be nothing.
    package func unnamedParts(of row: Int64, in table: Table) throws -> UnnamedParts? {
        let storedTable: Table = view.stored(table)
        let references: [StoreView.Reference] = view.unnamedReferences[table.name] ?? []
        guard store.hasUnnamedParts(in: table) || !view.translatedProperties.isEmpty,
            let stored = try storedValues(in: row, table)
        else { return nil }
        var parts = UnnamedParts()
        for column in view.unnamedColumns(of: table) where !view.isDerived(column, of: storedTable) {
            // A row whose file is missing can still be deleted.
            parts.values[storedTable.name(of: column)] =
                storedTable.content(of: column) == .externalValue
                ? try? store.files.contents(of: stored[column]) : stored[column]
        }
        let empty: [Int] = table.columns.filter { stored[$0].isNull }
        for (column, value) in zip(empty, try values(of: empty, in: row, table) ?? [])
        where !value.isNull {
            parts.standIns[column] = value
        }
        for link in view.recorded.layout[table.name]?.relationships ?? [] {
            guard let column = storedTable.column(named: link.name), table.columns.contains(column),
                let hidden = view.hiddenRows(of: link.destination),
                try connection.value("SELECT ?1 IN \(hidden)", [stored[column]]).integer == 1
            else { continue }
            parts.hiddenTargets[column] = stored[column]
        }
        for (reference, hidden) in view.hiddenReferences(to: table.name) {
            let (table, owner, target): (String, String, String) = reference.columns
            parts.referrers[reference.key] = try connection.integers(
                "SELECT \(owner) FROM \(table) WHERE \(target) = ?1 AND \(owner) IN \(hidden)",
                [.integer(row)])
        }
        for reference in references {
            if case .link(let table, let column, _) = reference, view.isDerived(column, of: table) {
                continue
            }
            let (table, owner, target): (String, String, String) = reference.columns
            var sql: String = "SELECT \(owner) FROM \(table) AS edge WHERE \(target) = ?1"
            // A pair that a named to-one shows comes and goes with that.
            for inverse in view.halfNamedInverses where inverse.namesToOne && inverse.far.table == table {
                sql += """
                     AND edge.\(inverse.far.owner) IS NOT (SELECT \(inverse.table.list([inverse.column]))
                    FROM \(inverse.table.quotedName) WHERE \(Table.id) = edge.\(inverse.far.target))
                    """
            }
            parts.referrers[reference.key] = try connection.integers(sql, [.integer(row)])
        }
        return parts
    }

    /// Whether a row has a value or a link that an earlier copy lacks, and that deleting it would take.
    ///
    /// A value that is not in the copy is compared with its default, unless that differs for each row.
    package func hasUnnamedParts(beyond earlier: UnnamedParts, in row: Int64, _ table: Table) throws -> Bool {
        guard let parts = try unnamedParts(of: row, in: table) else { return false }
        let storedTable: Table = view.stored(table)
        for column in view.unnamedColumns(of: table) {
            let name: String = storedTable.name(of: column)
            guard let value = parts.values[name], !(value.isNull && storedTable.content(of: column) == .link)
            else { continue }
            let expected: AttributeDefault =
                earlier.values[name].map { AttributeDefault($0) }
                ?? view.notes(on: name, of: table.name)?.fallback ?? .null
            if !expected.isDistinct && expected != .now && expected != AttributeDefault(value) { return true }
        }
        return parts.referrers.contains { !Set($1).isSubset(of: earlier.referrers[$0] ?? []) }
    }
}

extension Transaction {
    /// Gives a row that was inserted again its unnamed parts, but for links whose other end has gone or moved on.
    package func restore(_ parts: UnnamedParts, to row: Int64, in table: Table) throws {
        let writer: TableWriter = writer(of: table)
        let links: [StoreLayout.Relationship] = reader.view.recorded.layout[table.name]?.relationships ?? []
        var values: [Int: SQLValue] = [:]
        for column in writer.unnamedColumns {
            let name: String = writer.stored.name(of: column)
            guard let value = parts.values[name] else { continue }
            if let link = links.first(where: { $0.name == name }), try !isFree(value, for: link, of: row) {
                continue
            }
            values[column] = value
        }
        for (column, standIn) in parts.standIns
        where try reader.values(of: [column], in: row, table) == [standIn] {
            values[column] = .null
        }
        for (column, target) in parts.hiddenTargets {
            guard let link = links.first(where: { $0.name == writer.stored.name(of: column) }),
                try reader.storedValues(in: row, table)?[column].isNull == true,
                try isFree(target, for: link, of: row)
            else { continue }
            values[column] = target
        }
        try update(row, in: table, columns: values.keys.sorted()) { values[$0] ?? .null }
        let hidden: [StoreView.Reference] = reader.view.hiddenReferences(to: table.name).map(\.reference)
        for reference in hidden + (reader.view.unnamedReferences[table.name] ?? []) {
            let referrers: [Int64] = parts.referrers[reference.key] ?? []
            switch reference {
            case .pairs(let edges, let entity):
                for owner in try existing(referrers, of: entity) {
                    try setPair(edges, owner, row, exists: true)
                }
            case .link(let owners, let column, _):
                for owner in try existing(
                    referrers, of: owners.name, where: "\(owners.list([column])) IS NULL")
                {
                    try update(owner, in: owners, columns: [column]) { _ in .integer(row) }
                }
            }
        }
    }

    /// Whether a to-one's target exists and, in a one-to-one, has no other partner.
    private func isFree(_ target: SQLValue, for link: StoreLayout.Relationship, of row: Int64) throws -> Bool
    {
        guard let target = target.integer else { return false }
        guard let inverse = reader.view.recorded.layout.inverse(of: link), !inverse.isToMany else {
            return try !existing([target], of: link.destination).isEmpty
        }
        return try connection.value(
            "SELECT coalesce(\(inverse.name.quoted), ?2) FROM \(link.destination.quoted) WHERE \(Table.id) = ?1",
            [.integer(target), .integer(row)]
        ).integer == row
    }

    private func existing(_ rows: [Int64], of entity: String, where condition: String = "1") throws -> [Int64]
    {
        try connection.integers(
            "SELECT \(Table.id) FROM \(entity.quoted) WHERE \(Table.id) IN \(SQLValue.idsArgument) AND \(condition)",
            [.ids(rows)])
    }
}

extension StoreView {
    fileprivate func unnamedColumns(of table: Table) -> Range<Int> {
        table.columns.upperBound..<stored(table).columns.upperBound
    }
}

extension StoreView.Reference {
    /// The names are quoted.
    fileprivate var columns: (table: String, owner: String, target: String) {
        switch self {
        case .pairs(let edges, _): (edges.table, edges.owner, edges.target)
        case .link(let table, let column, _): (table.quotedName, Table.id, table.list([column]))
        }
    }

    fileprivate var key: String { "\(columns.table).\(columns.target)" }
}
