import SwiftDataSQLite

// Keeping the unnamed end of a `HalfNamedInverse` in step with the named one.
extension Transaction {
    /// Call it once all else is written.
    func updateUnnamedInverses() throws {
        for inverse in reader.view.halfNamedInverses where !isErasing {
            if inverse.namesToOne { try updatePairs(of: inverse) } else { try updateToOne(of: inverse) }
        }
    }

    /// A row keeps its owner for as long as that links to it, and then gets the oldest of the others.
    private func updateToOne(of inverse: HalfNamedInverse) throws {
        let far: Edges = inverse.far
        let rows: [Int64] =
            relinkedRows(of: inverse)
            + pairs.filter { reader.view.stored($0.edges) == far }.map(\.target)
            + writer(of: inverse.farTable).changes.linkTargets.filter { $0.column == inverse.farColumn }.map(
                \.row)
        guard !rows.isEmpty else { return }
        let link: String = "t0.\(inverse.table.list([inverse.column]))"
        let edges: String = "FROM \(far.table) AS edge WHERE edge.\(far.target) = t0.\(Table.id)"
        let owners: [(row: Int64, old: SQLValue, new: SQLValue)] = try connection.rows(
            """
            SELECT t0.\(Table.id), \(link), (SELECT min(edge.\(far.owner)) \(edges))
            FROM \(inverse.table.quotedName) AS t0 WHERE t0.\(Table.id) IN \(SQLValue.idsArgument)
            AND NOT EXISTS (SELECT 1 \(edges) AND edge.\(far.owner) = \(link))
            """, [.ids(rows)]
        ) { ($0.integer(at: 0), $0[1], $0[2]) }
        for (row, old, new) in owners where old != new {
            try update(row, in: inverse.table, columns: [inverse.column]) { _ in new }
        }
    }

    /// A row leaves the owner that its to-one had, and stays with those that the to-one never showed.
    private func updatePairs(of inverse: HalfNamedInverse) throws {
        let rows: [Int64] = relinkedRows(of: inverse)
        guard !rows.isEmpty else { return }
        let link: String = inverse.table.list([inverse.column])
        let links: [(row: Int64, owner: Int64)] = try connection.rows(
            """
            SELECT t0.\(Table.id), t0.\(link) FROM \(inverse.table.quotedName) AS t0
            CROSS JOIN \(inverse.farTable.quotedName) AS t1 ON t1.\(Table.id) = t0.\(link)
            WHERE t0.\(Table.id) IN \(SQLValue.idsArgument)
            """, [.ids(rows)]
        ) { ($0.integer(at: 0), $0.integer(at: 1)) }
        let owners = Dictionary(uniqueKeysWithValues: links)
        for former in writer(of: inverse.table).formerLinks ?? []
        where former.column == inverse.column && owners[former.row] != former.target {
            try setPair(inverse.far, former.target, former.row, exists: false)
        }
        for (row, owner) in links { try setPair(inverse.far, owner, row, exists: true) }
    }

    /// The rows whose to-one has been written.
    private func relinkedRows(of inverse: HalfNamedInverse) -> [Int64] {
        let changes: Commit.TableChanges = writer(of: inverse.table).changes
        return changes.inserted + changes.updated.filter { $0.columns.contains(inverse.column) }.map(\.row)
    }
}
