import SwiftDataSQLite

/// A store's tables as one schema sees them. The store can have more than the schema names, and later names.
///
/// Say that the schema has `Item(title)`, and the store `Item(name, color)`, where `name` was once `title`. Reads
/// use the schema's names, behind a ``ReadingPrefix``. Writes go through a second ``Table``, `Item(name, color)`,
/// in which the schema's columns have their usual places, and the unnamed ones follow.
package final class StoreView: Sendable {
    /// A place where the store refers to an entity's rows, and which the schema does not name.
    enum Reference: Sendable {
        case link(Table, column: Int, isRequired: Bool)
        /// A table of pairs, seen so that the rows are its targets, with the entity of its owners.
        case pairs(Edges, owner: String)
    }

    /// That of a store that is still being opened.
    static let empty = StoreView(
        of: RecordedLayout(),
        through: StoreSchema(layout: StoreLayout(entities: []), tables: [], attributes: [:]))

    /// Whether the schema names all the tables and columns, and by the store's names.
    let isExact: Bool
    let recorded: RecordedLayout
    let schema: StoreSchema
    let catalog: Catalog
    let prefix: ReadingPrefix
    /// The columns that go into tombstones, for those of the store's tables that have any.
    let preservedColumns: [Table: [Int]]
    let tablesWithSubclasses: Set<Table>
    /// The tables of the entities that the schema does not name.
    private let unnamedTables: [Table]
    /// The tables of pairs that the schema does not name, by `Entity.property`.
    private let unnamedPairs: [String: Edges]
    /// By the name of the entity that they refer to.
    let unnamedReferences: [String: [Reference]]
    let halfNamedInverses: [HalfNamedInverse]
    private let names: StoredNames
    /// For each of the schema's tables that differs from the store's.
    private let storedTables: [Table: Table]
    /// The same for tables of pairs, by name, as seen from the end that the schema's is named for.
    private let storedPairs: [String: Edges]

    init(of recorded: RecordedLayout, through schema: StoreSchema) {
        let stored: StoreLayout = recorded.layout
        let names = StoredNames(of: schema.layout, in: stored)
        var storedTables: [Table: Table] = [:]
        for table in schema.tables {
            storedTables[table] = stored[table.name].flatMap { table.extended(to: $0, names) }
        }
        let pairs: [(own: Edges, stored: Edges)] = schema.layout.pairTables.compactMap {
            entity, toMany, edges in
            stored[entity]?.relationships.first { $0.name == names[entity, toMany.name] }
                .map { (edges, stored.edges(of: $0, in: entity)) }
        }
        var preservedColumns: [Table: [Int]] = [:]
        for own in schema.tables {
            let table: Table = storedTables[own] ?? own
            let columns: [Int] = table.columns.filter { column in
                own.columns.contains(column)
                    ? schema[own.name, own.name(of: column)]?.isPreserved == true
                    : recorded.attributes["\(table.name).\(table.name(of: column))"]?.isPreserved == true
            }
            if !columns.isEmpty { preservedColumns[table] = columns }
        }
        self.preservedColumns = preservedColumns
        tablesWithSubclasses = Set(schema.tables.filter { stored[$0.name]?.subclasses != nil })
        self.recorded = recorded
        self.schema = schema
        self.names = names
        self.storedTables = storedTables
        storedPairs = Dictionary(pairs.filter { $0 != $1 }.map { ($0.table, $1) }) { $1 }
        catalog = Catalog(tables: schema.tables, storedTables: storedTables, pairs: pairs)
        prefix = ReadingPrefix(of: schema, in: recorded, names, pairs: storedPairs)
        unnamedTables = stored.entities.filter { schema.layout[$0.name] == nil }.map {
            Table(name: $0.name, attributes: $0.columns, links: [])
        }
        var references: [String: [Reference]] = [:]
        var unnamedPairs: [String: Edges] = [:]
        for (entity, toMany, edges) in stored.pairTables
        where !pairs.contains(where: { $1.table == edges.table }) {
            unnamedPairs["\(entity).\(toMany.name)"] = edges
            references[toMany.destination, default: []].append(.pairs(edges, owner: entity))
            references[entity, default: []].append(.pairs(edges.reversed, owner: toMany.destination))
        }
        for (table, columns) in Self.unnamedColumns(storedTables, unnamedTables) {
            for toOne in stored[table.name]?.relationships ?? [] {
                guard let column = table.column(named: toOne.name), columns.contains(column) else { continue }
                references[toOne.destination, default: []].append(
                    .link(table, column: column, isRequired: !toOne.isOptional))
            }
        }
        self.unnamedPairs = unnamedPairs
        unnamedReferences = references
        halfNamedInverses = HalfNamedInverse.all(
            in: stored, namedBy: names.applied(to: schema.layout),
            tables: schema.tables.map { storedTables[$0] ?? $0 })
        isExact = storedTables.isEmpty && storedPairs.isEmpty && unnamedTables.isEmpty && unnamedPairs.isEmpty
    }

    /// The store's record of its layout.
    package var layoutText: String { recorded.text }

    /// The version of the models that last migrated the store.
    package var version: String? { recorded.version }

    /// The entities, and the tables of pairs as `Entity.property`, that the schema does not name.
    package var unnamedTypes: [String] { unnamedTables.map(\.name) + unnamedPairs.keys.sorted() }

    /// The attributes and to-ones that the schema does not name, as `Entity.property`.
    package var unnamedProperties: [String] {
        Self.unnamedColumns(storedTables, unnamedTables)
            .flatMap { table, columns in columns.map { "\(table.name).\(table.name(of: $0))" } }.sorted()
    }

    /// Text that differs between two builds if one names something that the other does not.
    package var signature: String {
        ([layoutText, version ?? ""] + unnamedTypes + unnamedProperties + translatedProperties).joined(
            separator: "\n")
    }

    /// The attributes and to-ones that the store has under a later name, or in which it allows `nil` against the schema.
    package var translatedProperties: [String] { prefix.translated }

    package func storedName(of property: String, in entity: String) -> String {
        names[entity, property]
    }

    package func stored(_ edges: Edges) -> Edges {
        guard let stored = storedPairs[edges.table] else { return edges }
        return edges.storage == .pairs ? stored : stored.reversed
    }

    func stored(_ table: Table) -> Table {
        storedTables[table] ?? table
    }

    func notes(on storedName: String, of entity: String) -> RecordedLayout.AttributeNotes? {
        recorded.attributes["\(entity).\(storedName)"]
    }

    private static func unnamedColumns(_ stored: [Table: Table], _ unnamed: [Table]) -> [(Table, Range<Int>)]
    {
        stored.map { ($1, $0.columns.upperBound..<$1.columns.upperBound) } + unnamed.map { ($0, $0.columns) }
    }
}

extension Table {
    /// This table as the store has it, or `nil` if that is the same.
    fileprivate func extended(to entity: StoreLayout.Entity, _ names: StoredNames) -> Table? {
        let own: [Column] = columns.map { Column(names[name, name(of: $0)], content(of: $0)) }
        let all: [Column] = own + entity.columns.filter { column in !own.contains { $0.name == column.name } }
        return all.map(\.name) == columns.map(name(of:)) ? nil : Table(name: name, attributes: all, links: [])
    }
}

extension StoreLayout.Entity {
    fileprivate var columns: [Table.Column] {
        attributes.map { Table.Column($0.name, $0.isExternal ? .externalValue : .value) }
            + relationships.filter { !$0.isToMany }.map { Table.Column($0.name, .link) }
    }
}

extension StoreLayout {
    /// Each table of pairs, from the end that it is named for.
    var pairTables: [(entity: String, toMany: Relationship, edges: Edges)] {
        entities.flatMap { entity in
            entity.relationships.filter(\.isToMany).map { (entity.name, $0, edges(of: $0, in: entity.name)) }
        }
        .filter { $0.2.storage == .pairs }
    }
}
