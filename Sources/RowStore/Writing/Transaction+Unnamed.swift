import SwiftDataSQLite

// Keeping right what the store has and the schema does not name.
extension Transaction {
    /// Takes deleted rows out of the unnamed relationships.
    ///
    /// It never cascades: the relationship may be one that was removed from the models, along with its rule.
    func removeUnnamedReferences(to rows: [Int64], of table: Table) throws {
        for reference in reader.view.unnamedReferences[table.name] ?? [] {
            switch reference {
            case .pairs(let edges, _):
                try removePairs(edges, withTargets: rows)
            case .link(let owner, let column, let isRequired):
                guard try !redirectLinks(column, of: owner, from: rows, to: nil).isEmpty && isRequired else {
                    continue
                }
                throw LayoutError(
                    "A \(table.name) cannot be deleted while the stored \(owner.name).\(owner.name(of: column)) "
                        + "requires it. Add \(owner.name) to the schema, or drop it in a migration plan.")
            }
        }
    }

    /// Before a duplicate is deleted, gives the row that stays its unnamed links, and the values that that row lacks.
    package func handOverUnnamed(
        from duplicate: Int64, to kept: Int64, in table: Table, includingAttributes: Bool = true
    ) throws {
        let writer: TableWriter = writer(of: table)
        if !writer.unnamedColumns.isEmpty, let given = try reader.storedValues(in: duplicate, table),
            let own = try reader.storedValues(in: kept, table)
        {
            let columns: [Int] = writer.unnamedColumns.filter {
                (includingAttributes || writer.stored.isLink($0)) && own[$0] != given[$0]
                    && own[$0] == writer.defaultValue(ofUnnamed: $0)
            }
            try update(kept, in: table, columns: columns) { column in
                let isExternal: Bool = writer.stored.content(of: column) == .externalValue
                return try (isExternal ? store.file(named: given[column]) : nil).map(externalValue)
                    ?? given[column]
            }
        }
        for reference in reader.view.unnamedReferences[table.name] ?? [] {
            switch reference {
            case .pairs(let edges, _): try redirectPairs(edges, atTargets: true, from: duplicate, to: kept)
            case .link(let owner, let column, let isRequired):
                let partner: Int64? =
                    try isRequired ? nil : partner(of: kept, in: table, linkedBy: column, of: owner)
                if let partner {
                    try redirectLinks(column, of: owner, from: [duplicate], to: nil, except: partner)
                }
                try redirectLinks(column, of: owner, from: [duplicate], to: kept)
            }
        }
    }

    /// The row that has a row's place in a one-to-one. `nil` if that is free, or the link is of another kind.
    private func partner(of row: Int64, in table: Table, linkedBy column: Int, of owner: Table) throws
        -> Int64?
    {
        let layout: StoreLayout = reader.view.recorded.layout
        guard
            let link = layout[owner.name]?.relationships.first(where: { $0.name == owner.name(of: column) }),
            let inverse = layout.inverse(of: link), !inverse.isToMany
        else { return nil }
        return try connection.value(
            "SELECT \(inverse.name.quoted) FROM \(table.quotedName) WHERE \(Table.id) = ?1", [.integer(row)]
        ).integer
    }
}
