import SwiftDataSQLite

// Keeping right the rows that point at other rows.
extension Transaction {
    package func setPair(_ edges: Edges, _ owner: Int64, _ target: Int64, exists: Bool) throws {
        let stored: Edges = reader.view.stored(edges)
        try connection.run(
            exists ? stored.insertPair : stored.deletePair, [.integer(owner), .integer(target)])
        guard connection.changes > 0 else { return }
        pairs.append(Commit.Pair(edges: edges, owner: owner, target: target))
    }

    /// Removes the pairs that have one of some targets, and returns their owners.
    @discardableResult
    package func removePairs(_ edges: Edges, withTargets rows: [Int64]) throws -> [Int64] {
        try removePairs(edges, where: \.target, among: rows).map(\.owner)
    }

    package func removePairs(_ edges: Edges, withOwners rows: [Int64]) throws {
        try removePairs(edges, where: \.owner, among: rows)
    }

    /// Gives one row's pairs to another, at the targets' end or at the owners'.
    package func redirectPairs(_ edges: Edges, atTargets: Bool, from old: Int64, to new: Int64) throws {
        for pair in try removePairs(edges, where: atTargets ? \.target : \.owner, among: [old]) {
            try setPair(edges, atTargets ? pair.owner : new, atTargets ? new : pair.target, exists: true)
        }
    }

    /// Points the links of a column that name some rows at another, or at none. Returns the rows that had them.
    @discardableResult
    package func redirectLinks(
        _ column: Int, of table: Table, from targets: [Int64], to new: Int64?, except spared: Int64? = nil
    ) throws -> [Int64] {
        let rows: [Int64] = try rows(of: table, linking: column, to: targets).filter { $0 != spared }
        guard !rows.isEmpty else { return [] }
        try release([column], of: rows, in: table)
        let test = RowTest(among: rows)
        try connection.run(
            "UPDATE \(table.quotedName) SET \(writer(of: table).stored.list([column])) = ?\(test.arguments.count + 1) WHERE \(test.sql)",
            test.arguments + [SQLValue(new)])
        writer(of: table).noteTarget(new, of: column)
        noteUpdate(of: [column], in: rows, table)
        return rows
    }

    /// Lists as updated the rows whose link names a deleted row, since it now reads as none. Returns them.
    package func noteDanglingLinks(_ column: Int, of table: Table, to deleted: [Int64]) throws -> [Int64] {
        let rows: [Int64] = try rows(of: table, linking: column, to: deleted)
        noteUpdate(of: [column], in: rows, table)
        return rows
    }

    /// Folds a row that was just inserted into an older one: its attributes replace the old ones, and its links do unless they are empty.
    ///
    /// The old row keeps what the schema does not name, and gains the unnamed links of a row that an undo restored.
    package func merge(_ new: Int64, into old: Int64, in table: Table) throws {
        let assignments: [String] = table.columns.map { column in
            let name: String = writer(of: table).stored.list([column])
            return table.content(of: column) == .link
                ? "\(name) = coalesce(new.\(name), old.\(name))" : "\(name) = new.\(name)"
        }
        try handOverUnnamed(from: new, to: old, in: table, includingAttributes: false)
        let referring: [Int] = writer(of: table).unnamedColumns.filter {
            writer(of: table).stored.content(of: $0) != .value
        }
        if !referring.isEmpty { try release(referring, of: [new], in: table) }
        try release(table.linkColumns + table.externalColumns, of: [old], in: table)
        try connection.run(
            """
            UPDATE \(table.quotedName) AS old SET \(assignments.joined(separator: ", ")) FROM \(table.quotedName) AS new
            WHERE old.\(Table.id) = ?1 AND new.\(Table.id) = ?2
            """, [.integer(old), .integer(new)])
        // The old row has taken over the named files, so they stay.
        try connection.run("DELETE FROM \(table.quotedName) WHERE \(Table.id) = ?1", [.integer(new)])
        writer(of: table).mergedRows.insert(new)
        noteUpdate(of: Array(table.columns), in: [old], table)
    }

    private func rows(of table: Table, linking column: Int, to targets: [Int64]) throws -> [Int64] {
        let test = RowTest(link: writer(of: table).stored.list([column]), among: targets)
        return try connection.integers(
            "SELECT \(Table.id) FROM \(table.quotedName) WHERE \(test.sql)", test.arguments)
    }

    private func noteUpdate(of columns: [Int], in rows: [Int64], _ table: Table) {
        writer(of: table).changes.updated += rows.map { Commit.Update(row: $0, columns: columns) }
    }

    @discardableResult
    private func removePairs(_ edges: Edges, where end: KeyPath<Edges, String>, among rows: [Int64]) throws
        -> [Commit
        .Pair]
    {
        let stored: Edges = reader.view.stored(edges)
        let test = RowTest(link: stored[keyPath: end], among: rows)
        let removed: [Commit.Pair] = try connection.rows(
            "DELETE FROM \(stored.table) WHERE \(test.sql) RETURNING \(stored.owner), \(stored.target)",
            test.arguments
        ) { Commit.Pair(edges: edges, owner: $0.integer(at: 0), target: $0.integer(at: 1)) }
        pairs += removed
        return removed
    }
}
