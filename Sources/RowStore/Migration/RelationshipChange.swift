import SwiftDataSQLite

/// Carries relationships from one layout to another.
///
/// One whose storage changes in any way is copied out as a list of pairs, and written back in its
/// new form. That covers a rename, a new inverse, and a change between to-one and to-many.
struct RelationshipChange {
    /// A relationship of the new layout that has a column or a table.
    private struct Destination {
        let entity: String
        let relationship: StoreLayout.Relationship
        let edges: Edges
        /// Queries of the old layout for its owners and targets.
        let sources: [String]
        let isInPlace: Bool
        /// Whether it is a to-one that must now hold the links of an inverse that had its own storage.
        let absorbsInverse: Bool
    }

    private let change: LayoutChange

    private var connection: Connection { change.transaction.connection }

    init(_ change: LayoutChange) {
        self.change = change
    }

    /// Copies out the pairs that move, and drops the storage that does not stay.
    func takeOut() throws {
        let destinations: [Destination] = try destinations()
        for destination in destinations where destination.isInPlace && destination.absorbsInverse {
            try checkOneTarget(
                each: "(\(destination.sources.joined(separator: " UNION ")))", for: destination)
        }
        for (offset, destination) in destinations.enumerated() where !destination.isInPlace {
            try connection.run(
                "CREATE TABLE \(Self.pairsTable(offset)) (owner, target, PRIMARY KEY (owner, target)) WITHOUT ROWID"
            )
            for source in destination.sources {
                try connection.run("INSERT OR IGNORE INTO \(Self.pairsTable(offset)) \(source)")
            }
        }
        let kept: [Edges] = destinations.filter(\.isInPlace).map(\.edges)
        for entity in change.old.entities {
            for edges in entity.relationships.map({ change.old.edges(of: $0, in: entity.name) })
            where !kept.contains(edges) {
                if edges.storage == .pairs { try connection.run("DROP TABLE \(edges.table)") }
                if edges.storage == .column {
                    try connection.run("ALTER TABLE \(edges.table) DROP COLUMN \(edges.target)")
                }
            }
        }
    }

    /// Makes the new storage, and fills it.
    func putBack() throws {
        for (offset, destination) in try destinations().enumerated() where !destination.isInPlace {
            let edges: Edges = destination.edges
            let pairs: String = Self.pairsTable(offset)
            if edges.storage == .pairs {
                let columns: String = "\(edges.owner) INTEGER NOT NULL, \(edges.target) INTEGER NOT NULL"
                let index: String = "$index.\(destination.entity).\(destination.relationship.name).target"
                    .quoted
                try connection.run(
                    "CREATE TABLE \(edges.table) (\(columns), PRIMARY KEY (\(edges.owner), \(edges.target))) WITHOUT ROWID"
                )
                try connection.run("CREATE INDEX \(index) ON \(edges.table) (\(edges.target))")
                try connection.run("INSERT INTO \(edges.table) SELECT owner, target FROM \(pairs)")
            } else {
                try checkOneTarget(each: pairs, for: destination)
                try connection.run("ALTER TABLE \(edges.table) ADD COLUMN \(edges.target) INTEGER")
                try connection.run(
                    """
                    UPDATE \(edges.table) AS t0 SET \(edges.target) = pair.target FROM \(pairs) AS pair
                    WHERE t0.\(edges.owner) = pair.owner
                    """)
            }
            try connection.run("DROP TABLE \(pairs)")
        }
    }

    private func checkOneTarget(each pairs: String, for destination: Destination) throws {
        guard try connection.value("SELECT 1 FROM \(pairs) GROUP BY owner HAVING count(*) > 1 LIMIT 1").isNull
        else {
            throw LayoutError(
                cannotInfer: destination.entity, destination.relationship.name,
                "is to-one, and a stored model has several targets")
        }
    }

    private static func pairsTable(_ offset: Int) -> String {
        "temp." + "$pairs.\(offset)".quoted
    }

    private func destinations() throws -> [Destination] {
        try change.new.entities.flatMap { entity in
            try entity.relationships.compactMap { relationship in
                let edges: Edges = change.new.edges(of: relationship, in: entity.name)
                let own: StoreLayout.Relationship? = try source(of: relationship.name, in: entity.name)
                guard edges.storage == .column || edges.storage == .pairs else { return nil }
                let far: StoreLayout.Relationship? = try relationship.inverse.flatMap {
                    try source(of: $0, in: relationship.destination)
                }
                let near: Edges? = own.map { change.old.edges(of: $0, in: entity.name) }
                let flipped: Edges? = far.map { change.old.edges(of: $0, in: relationship.destination) }
                let ends: (owner: String, target: String) = (
                    entity.name.quoted, relationship.destination.quoted
                )
                let wereInverses: Bool = far != nil && own?.inverse == far?.name
                let isToOne: Bool = near?.storage == .column && edges.storage == .column
                let absorbsInverse: Bool =
                    isToOne && far != nil && flipped?.storage != .inverseColumn
                    && change.new.inverse(of: relationship).map { $0.isToMany && $0.inverse != nil } == true
                // An inverse that keeps its own storage can have more links than the to-one shows.
                let isComplete: Bool = isToOne && wereInverses && !absorbsInverse
                let sources: [String?] = [
                    near.map { Self.query($0.table, $0.owner, $0.target, ends) },
                    isComplete ? nil : flipped.map { Self.query($0.table, $0.target, $0.owner, ends) },
                ]
                return Destination(
                    entity: entity.name, relationship: relationship, edges: edges,
                    sources: sources.compactMap { $0 },
                    isInPlace: near == edges && (far == nil || wereInverses), absorbsInverse: absorbsInverse)
            }
        }
    }

    /// The pairs whose two rows exist.
    private static func query(
        _ table: String, _ owner: String, _ target: String, _ ends: (owner: String, target: String)
    ) -> String {
        """
        SELECT \(owner) AS owner, \(target) AS target FROM \(table)
        WHERE \(table).\(owner) IN (SELECT \(Table.id) FROM \(ends.owner))
        AND \(table).\(target) IN (SELECT \(Table.id) FROM \(ends.target))
        """
    }

    /// The old relationship whose data a new one takes.
    private func source(of name: String, in entity: String) throws -> StoreLayout.Relationship? {
        let relationships: [StoreLayout.Relationship] = change.new[entity]?.relationships ?? []
        let sources: [String: StoreLayout.Relationship] = relationships.sources(
            among: change.old[entity]?.relationships ?? [])
        guard let source = sources[name] else { return nil }
        if source.destination == relationships.first(where: { $0.name == name })?.destination {
            return source
        }
        guard change.isCustom else {
            throw LayoutError(cannotInfer: entity, name, "no longer points to \(source.destination)")
        }
        return nil
    }
}
