/// Two relationships that are each other's inverse and are stored apart, where a schema writes only one.
///
/// Say that one build has `Post.tags` with no inverse, so a tag can be in several posts, and another adds
/// `Tag.post`. The store then has both a table of pairs and a column, which names one of the tag's posts. Each
/// build writes the one that it names, and its transactions bring the other into step. The two columns of a
/// one-to-one are the same case.
struct HalfNamedInverse: Sendable {
    /// The store's table that has the to-one, such as `Tag`.
    let table: Table
    let column: Int
    /// Whether the schema names the to-one. If so, the other end is a table of pairs.
    let namesToOne: Bool
    /// The other end, whose targets are the rows of ``table``.
    let far: Edges
    /// The store's table of the other end's owners.
    let farTable: Table
    /// The other end's column, if it is a to-one too.
    let farColumn: Int?

    /// `schema` has the store's names, and `tables` the store's table for each of its entities.
    static func all(in stored: StoreLayout, namedBy schema: StoreLayout, tables: [Table])
        -> [HalfNamedInverse]
    {
        func isNamed(_ relationship: StoreLayout.Relationship, of entity: String) -> Bool {
            schema[entity]?.relationships.contains { $0.name == relationship.name } ?? false
        }
        return tables.flatMap { table in
            (stored[table.name]?.relationships ?? []).compactMap { toOne -> HalfNamedInverse? in
                guard !toOne.isToMany, let inverse = stored.inverse(of: toOne) else { return nil }
                let far: Edges = stored.edges(of: inverse, in: toOne.destination)
                let namesToOne: Bool = isNamed(toOne, of: table.name)
                let isHalfNamed: Bool =
                    namesToOne
                    ? far.isPairTable
                    : far.storage != .inverseColumn && isNamed(inverse, of: toOne.destination)
                guard isHalfNamed,
                    let column = table.column(named: toOne.name),
                    let farTable = tables.first(where: { $0.name == toOne.destination })
                else { return nil }
                return HalfNamedInverse(
                    table: table, column: column, namesToOne: namesToOne, far: far, farTable: farTable,
                    farColumn: farTable.column(named: inverse.name))
            }
        }
    }
}

extension StoreView {
    /// Whether a column of one of the store's tables follows an inverse that the schema names.
    func isDerived(_ column: Int, of table: Table) -> Bool {
        halfNamedInverses.contains { !$0.namesToOne && $0.table === table && $0.column == column }
    }
}
