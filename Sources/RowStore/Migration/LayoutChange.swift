import SwiftDataSQLite

/// Changes a store's tables from one layout to another. A new store starts from the empty layout.
struct LayoutChange {
    let transaction: Transaction
    let old: StoreLayout
    let new: StoreLayout
    /// Whether code follows that can fill what inference cannot.
    let isCustom: Bool
    /// Whether a default is evaluated once for all the rows, or once for each.
    let sharesDefaults: Bool
    /// An attribute of the new layout as the schema declares it, or `nil` if it does not.
    let declaration: (_ entity: String, _ attribute: String) -> StoreSchema.Attribute?

    private var connection: Connection { transaction.connection }

    func apply() throws {
        guard old != new else { return }
        let changed: [StoreLayout.Entity] = new.entities.filter { old[$0.name] != $0 }
        let relationships = RelationshipChange(self)
        for entity in old.entities where new[entity.name] != entity {
            for index in Self.indexes(of: entity) { try connection.run("DROP INDEX \(index.name)") }
            for index in TextIndex.all(in: entity).flatMap(\.indexes) {
                try connection.run("DROP INDEX IF EXISTS \(index.name.quoted)")
            }
        }
        for entity in changed {
            guard let before = old[entity.name] else { continue }
            try SubclassChange(old: before, new: entity).deleteDroppedRows(in: old, through: connection)
        }
        try relationships.takeOut()
        for entity in old.entities where new[entity.name] == nil {
            try connection.run("DROP TABLE \(entity.name.quoted)")
        }
        for entity in changed {
            if let before = old[entity.name] {
                try alterAttributes(from: before, to: entity)
            } else {
                try create(entity)
            }
        }
        try relationships.putBack()
        try HistoryRewrite(from: old, to: new).apply(to: transaction)
        for entity in changed {
            for index in Self.indexes(of: entity) {
                try connection.run("CREATE INDEX \(index.name) ON \(entity.name.quoted) \(index.definition)")
            }
        }
    }

    private static func indexes(of entity: StoreLayout.Entity) -> [(name: String, definition: String)] {
        let links: [String] = entity.relationships.filter { !$0.isToMany }.map(\.name.quoted).map {
            "(\($0)) WHERE \($0) IS NOT NULL"
        }
        let declared: [String] = (entity.uniques + entity.indexes).map {
            "(\($0.map(\.quoted).joined(separator: ", ")))"
        }
        return (links + declared).enumerated().map { ("$index.\(entity.name).\($0)".quoted, $1) }
    }

    private func create(_ entity: StoreLayout.Entity) throws {
        // AUTOINCREMENT never reuses an identifier, so a stale one cannot come to mean another row.
        let columns: [String] =
            ["\(Table.id) INTEGER PRIMARY KEY AUTOINCREMENT"]
            + entity.attributes.map { "\($0.name.quoted) \($0.kind.declaredType)" }
        try connection.run("CREATE TABLE \(entity.name.quoted) (\(columns.joined(separator: ", ")))")
    }

    private func alterAttributes(from before: StoreLayout.Entity, to entity: StoreLayout.Entity) throws {
        let table: String = entity.name.quoted
        var sources: [String: StoreLayout.Attribute] = entity.attributes.sources(among: before.attributes)
        for attribute in entity.attributes {
            guard let source = sources[attribute.name], source.kind != attribute.kind else { continue }
            guard isCustom else {
                throw LayoutError(
                    cannotInfer: entity.name, attribute.name,
                    "changes its type, from \(source.kind) to \(attribute.kind)")
            }
            sources[attribute.name] = nil
        }
        for attribute in before.attributes where !sources.values.contains(attribute) {
            try connection.run("ALTER TABLE \(table) DROP COLUMN \(attribute.name.quoted)")
        }
        // Renaming in two passes lets attributes swap names.
        let renames: [(old: String, new: String)] = sources.filter { $0 != $1.name }.map { ($1.name, $0) }
        for (from, to) in renames.map({ ($0.old, "$" + $0.new) }) + renames.map({ ("$" + $0.new, $0.new) }) {
            try connection.run("ALTER TABLE \(table) RENAME COLUMN \(from.quoted) TO \(to.quoted)")
        }
        // `$class` sorts first, so it is there for the others.
        for attribute in entity.attributes {
            try fill(attribute, of: entity, from: sources[attribute.name])
        }
    }

    /// Gives the rows that have no value in a column the default. Most defaults never vary, and take one statement.
    private func fillWithDefault(
        _ attribute: String, of entity: StoreLayout.Entity, _ makeDefault: () throws -> SQLValue?
    ) throws {
        let table: String = entity.name.quoted
        let column: String = attribute.quoted
        let isMissing: String = "\(column) IS NULL AND \(entity.hasProperty(attribute))"
        let rows: [Int64] = try connection.integers("SELECT \(Table.id) FROM \(table) WHERE \(isMissing)")
        guard !rows.isEmpty, let first = try makeDefault() else { return }
        if !first.isNull {
            try connection.run("UPDATE \(table) SET \(column) = ?1 WHERE \(isMissing)", [first])
        }
        guard !sharesDefaults else { return }
        for row in rows.dropFirst() {
            guard let value = try makeDefault(), value != first else { continue }
            try connection.run(
                "UPDATE \(table) SET \(column) = ?2 WHERE \(Table.id) = ?1", [.integer(row), value])
        }
    }

    private func fill(
        _ attribute: StoreLayout.Attribute, of entity: StoreLayout.Entity, from source: StoreLayout.Attribute?
    ) throws {
        let table: String = entity.name.quoted
        let column: String = attribute.name.quoted
        let becomesRequired: Bool = source.map(attribute.isRequired(unlike:)) ?? false
        if source == nil {
            try connection.run("ALTER TABLE \(table) ADD COLUMN \(column) \(attribute.kind.declaredType)")
        }
        if source == nil || becomesRequired, let declared = declaration(entity.name, attribute.name) {
            try fillWithDefault(attribute.name, of: entity, declared.makeDefault)
        }
        guard source?.isExternal == true, !attribute.isExternal else { return }
        for row in try connection.integers(
            "SELECT \(Table.id) FROM \(table) WHERE typeof(\(column)) = 'text'")
        {
            let name: SQLValue = try connection.value(
                "SELECT \(column) FROM \(table) WHERE \(Table.id) = ?1", [.integer(row)])
            try connection.run(
                "UPDATE \(table) SET \(column) = ?2 WHERE \(Table.id) = ?1",
                [.integer(row), transaction.store.files.contents(of: name)])
        }
    }
}
