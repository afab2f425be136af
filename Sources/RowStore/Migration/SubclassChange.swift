import SwiftDataSQLite

/// What a change of layout means for the subclasses of one entity.
struct SubclassChange {
    let old: StoreLayout.Entity
    let new: StoreLayout.Entity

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
                        + "Give it originalName: \"\(source)\", or copy them in a custom stage.")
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
