import SwiftDataSQLite

// A schema that lacks a subclass does not see its rows, so no model holds a link to one, even by a relationship that it names.
extension StoreView {
    /// A query for the identifiers of an entity's rows that the schema does not see, or `nil` if it sees all.
    func hiddenRows(of entity: String) -> String? {
        guard let own = schema.layout[entity], let hidden = recorded.layout[entity]?.subclasses(notIn: own),
            !hidden.isEmpty
        else { return nil }
        return "(SELECT \(Table.id) FROM \(entity.quoted) WHERE \(StoreLayout.Entity.isOneOf(hidden)))"
    }

    /// The places where such rows can refer to an entity's, each with the query for those rows.
    func hiddenReferences(to entity: String) -> [(reference: Reference, rows: String)] {
        var found: [(reference: Reference, rows: String)] = []
        for owner in tablesWithSubclasses.map(stored) {
            guard let rows = hiddenRows(of: owner.name) else { continue }
            for toOne in recorded.layout[owner.name]?.relationships ?? [] where toOne.destination == entity {
                guard let column = owner.column(named: toOne.name) else { continue }
                found.append((.link(owner, column: column, isRequired: !toOne.isOptional), rows))
            }
            for (source, toMany, edges) in recorded.layout.pairTables {
                if source == owner.name && toMany.destination == entity {
                    found.append((.pairs(edges, owner: owner.name), rows))
                }
                if source == entity && toMany.destination == owner.name {
                    found.append((.pairs(edges.reversed, owner: owner.name), rows))
                }
            }
        }
        return found
    }
}
