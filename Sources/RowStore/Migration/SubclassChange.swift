import SwiftDataSQLite

/// What a change of layout means for the subclasses of one entity.
struct SubclassChange {
    let old: StoreLayout.Entity
    let new: StoreLayout.Entity

    /// Throws if a class that has rows has joined a hierarchy or left one. Its rows would stay behind in their table.
    static func checkTables(of schema: StoreLayout, in stored: StoreLayout, through connection: Connection)
        throws
    {
        for entity in schema.entities {
            for name in [entity.name] + entity.subclasses(notIn: nil) {
                for old in stored.entities where old.name != entity.name {
                    guard old.name == name || old.subclasses?[name] != nil else { continue }
                    let test: String = old.name == name ? "1" : StoreLayout.Entity.isOneOf([name])
                    guard
                        try !connection.value("SELECT 1 FROM \(old.name.quoted) WHERE \(test) LIMIT 1").isNull
                    else { continue }
                    throw LayoutError(
                        "The topmost class of \(name) was \(old.name) and is now \(entity.name), so its rows would be left "
                            + "behind. In a custom stage, read and delete them in willMigrate, and insert them in didMigrate."
                    )
                }
            }
        }
    }

    /// Throws if two properties ask for one's values, as when it has moved down into two subclasses.
    func checkOriginalNames() throws {
        let stored = Set(old.properties.map(\.name))
        let claims: [any StoredProperty] = new.properties.filter {
            stored.contains($0.originalName) && !stored.contains($0.name)
        }
        for claim in claims {
            guard
                let other = claims.first(where: {
                    $0.originalName == claim.originalName && $0.name != claim.name
                })
            else { continue }
            throw LayoutError(
                "\(claim.name) and \(other.name) have one originalName, and only one could keep its values. "
                    + "Leave the property where it was, or copy them in a custom stage.")
        }
    }

    /// Throws if a property has moved between a class and its subclass, which changes its stored name, with no
    /// `originalName` to bring its values along.
    func checkMoves(leaving unclaimed: [String]) throws {
        func parts(_ name: String) -> (owner: String?, bare: String) {
            let owner: String? = StoreLayout.Entity.declaringClass(of: name)
            return (owner, String(name.dropFirst(owner.map { $0.count + 1 } ?? 0)))
        }
        let added: [String] = new.properties.map(\.name).filter { !old.properties.map(\.name).contains($0) }
        for from in unclaimed.map(parts) {
            for to in added.map(parts)
            where to.bare == from.bare && to.owner != from.owner
                && (new.isKind(to.owner, of: from.owner) || new.isKind(from.owner, of: to.owner))
            {
                let source: String = "\(from.owner ?? old.name).\(from.bare)"
                throw LayoutError(
                    "\(source) has moved to \(to.owner ?? old.name), and its values would be left behind. "
                        + "Give it originalName: \"\(source)\" if it has none, or else copy them in a custom stage."
                )
            }
        }
    }

    /// Deletes the rows of the subclasses that a plan has dropped, and the links to them.
    func deleteDroppedRows(in layout: StoreLayout, through connection: Connection) throws {
        let dropped: [String] = old.subclasses(notIn: new)
        guard !dropped.isEmpty else { return }
        let source: String = "FROM \(old.name.quoted) WHERE \(StoreLayout.Entity.isOneOf(dropped))"
        let rows: String = "(SELECT \(Table.id) \(source))"
        for entity in layout.entities {
            for relationship in entity.relationships {
                let edges: Edges = layout.edges(of: relationship, in: entity.name)
                let isTarget: String = "\(edges.target) IN \(rows)"
                if relationship.destination == old.name && edges.storage == .column {
                    try connection.run("UPDATE \(edges.table) SET \(edges.target) = NULL WHERE \(isTarget)")
                }
                if relationship.destination == old.name && edges.isPairTable {
                    try connection.run("DELETE FROM \(edges.table) WHERE \(isTarget)")
                }
                if entity.name == old.name && edges.isPairTable {
                    try connection.run("DELETE FROM \(edges.table) WHERE \(edges.owner) IN \(rows)")
                }
            }
        }
        try connection.run("DELETE \(source)")
    }
}
