import SwiftDataSQLite

/// Changes a store's tables from one layout to another. A new store starts from the empty layout.
package struct LayoutChange {
    package enum Kind {
        /// Inferred with no plan. The models may simply be the wrong ones, so it drops no entity that has rows.
        case unplanned
        case lightweight
        /// Code follows that can fill what inference cannot.
        case custom
    }

    let transaction: Transaction
    let old: StoreLayout
    let new: StoreLayout
    let kind: Kind
    /// The default of an entity's attribute in the new layout, or `nil` if it has none.
    let defaultValue: (_ entity: String, _ attribute: String) throws -> SQLValue?

    private var connection: Connection { transaction.connection }

    func apply() throws {
        guard old != new else { return }
        let changed: [StoreLayout.Entity] = new.entities.filter { old[$0.name] != $0 }
        let relationships: RelationshipChange = RelationshipChange(self)
        for entity in old.entities where new[entity.name] != entity {
            for index in Self.indexes(of: entity) { try connection.run("DROP INDEX \(index.name)") }
            for index in TextIndex.all(in: entity).flatMap(\.indexes) {
                try connection.run("DROP INDEX IF EXISTS \(index.name.quoted)")
            }
        }
        try relationships.takeOut()
        for entity in old.entities where new[entity.name] == nil { try drop(entity) }
        for entity in changed {
            if let before = old[entity.name] {
                try alterAttributes(from: before, to: entity)
            } else {
                try create(entity)
            }
        }
        try relationships.putBack()
        for entity in changed {
            for index in Self.indexes(of: entity) {
                try connection.run("CREATE INDEX \(index.name) ON \(entity.name.quoted) \(index.definition)")
            }
        }
    }

    /// For each new property's name, the old property whose data it takes.
    static func sources<Property>(
        of new: [Property], among old: [Property], names: (Property) -> (name: String, original: String)
    ) -> [String: Property] {
        var sources: [String: Property] = [:]
        var free: [Property] = old
        // An original name stays in the model after its rename is done, and must not be applied twice.
        let renamed: [(name: String, original: String)] = new.map(names).filter { wanted in
            !old.contains { names($0) == wanted }
        }
        for (name, source) in renamed + new.map({ (names($0).name, names($0).name) })
        where sources[name] == nil {
            sources[name] = free.firstIndex { names($0).name == source }.map { free.remove(at: $0) }
        }
        return sources
    }

    func refusal(_ entity: String, _ property: String, _ reason: String) -> LayoutError {
        LayoutError(
            "The migration cannot be inferred: \(entity).\(property) \(reason). Add a custom stage to a migration plan."
        )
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

    private func drop(_ entity: StoreLayout.Entity) throws {
        if kind == .unplanned, try !connection.value("SELECT 1 FROM \(entity.name.quoted) LIMIT 1").isNull {
            throw LayoutError(
                "The store has rows of \(entity.name), which is not in the schema. "
                    + "Add the model, or drop its rows with a migration plan whose last version lacks it.")
        }
        try connection.run("DROP TABLE \(entity.name.quoted)")
    }

    private func alterAttributes(from before: StoreLayout.Entity, to entity: StoreLayout.Entity) throws {
        let table: String = entity.name.quoted
        var sources: [String: StoreLayout.Attribute] = Self.sources(
            of: entity.attributes, among: before.attributes
        ) {
            ($0.name, $0.originalName)
        }
        for attribute in entity.attributes {
            guard let source = sources[attribute.name], source.kind != attribute.kind else { continue }
            guard kind == .custom else {
                throw refusal(
                    entity.name, attribute.name, "changes its type, from \(source.kind) to \(attribute.kind)")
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
        for attribute in entity.attributes {
            try fill(
                attribute, of: entity.name, from: sources[attribute.name],
                default: defaultValue(entity.name, attribute.name))
        }
    }

    private func fill(
        _ attribute: StoreLayout.Attribute, of entity: String, from source: StoreLayout.Attribute?,
        default value: SQLValue?
    ) throws {
        let table: String = entity.quoted
        let column: String = attribute.name.quoted
        let becomesRequired: Bool = source?.isOptional == true && !attribute.isOptional
        if source == nil {
            try connection.run("ALTER TABLE \(table) ADD COLUMN \(column) \(attribute.kind.declaredType)")
        }
        if becomesRequired && value == nil && kind != .custom {
            throw refusal(entity, attribute.name, "becomes required and has no default")
        }
        if source == nil || becomesRequired, let value, !value.isNull {
            try connection.run("UPDATE \(table) SET \(column) = ?1 WHERE \(column) IS NULL", [value])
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
