import SwiftDataSQLite

/// Checks that migrated rows keep the rules of their new schema.
struct DataRules {
    let old: StoreLayout
    let new: StoreLayout
    /// The properties that rows can lack because a build that does not name them inserted those.
    let relaxed: Set<String>
    let connection: Connection

    /// Throws if an attribute that was optional is required, and has no default.
    static func checkDefaults(
        of schema: StoreSchema, after previous: StoreLayout, except relaxed: Set<String>
    ) throws {
        for entity in schema.layout.entities {
            let sources: [String: StoreLayout.Attribute] = entity.attributes.sources(
                among: previous[entity.name]?.attributes ?? [])
            for attribute in entity.attributes
            where !attribute.isOptional && sources[attribute.name]?.isOptional == true {
                guard
                    try !relaxed.contains("\(entity.name).\(attribute.name)")
                        && schema[entity.name, attribute.name]?.makeDefault() == nil
                else { continue }
                throw LayoutError(
                    cannotInfer: entity.name, attribute.name, "becomes required and has no default")
            }
        }
    }

    /// Checks the rules that a schema, given under the store's names, makes for the entities that have changed.
    func check(_ schema: StoreLayout, after step: MigrationStep) throws {
        for entity in schema.entities {
            let isChanged: Bool = step.isCustom || old[entity.name] != new[entity.name]
            try checkValues(in: requiredColumns(of: entity, isChanged: isChanged), of: entity)
            guard isChanged else { continue }
            // A build that does not know of a constraint may have broken it. That must not lock the others out.
            let established: [[String]] = step.previous == nil ? old[entity.name]?.uniques ?? [] : []
            for names in entity.uniques where !established.contains(names) {
                try checkUnique(names, in: entity)
            }
        }
    }

    /// A to-one that a schema requires can stay optional in the store, and is checked although nothing has changed.
    private func requiredColumns(of entity: StoreLayout.Entity, isChanged: Bool) -> [String] {
        let optionals: [String] = new[entity.name]?.properties.filter { $0.isOptional }.map(\.name) ?? []
        let attributes: [String] = entity.attributes.map(\.name).filter {
            isChanged && !optionals.contains($0)
        }
        return attributes
            + entity.relationships.filter { !$0.isOptional && !$0.isToMany }.map(\.name)
            .filter { (isChanged || optionals.contains($0)) && !relaxed.contains("\(entity.name).\($0)") }
    }

    private func checkValues(in required: [String], of entity: StoreLayout.Entity) throws {
        for name in required
        where try !connection.value(
            "SELECT 1 FROM \(entity.name.quoted) WHERE \(name.quoted) IS NULL AND \(entity.hasProperty(name)) LIMIT 1"
        ).isNull {
            throw LayoutError(
                "The migration would leave \(entity.name).\(name), which is required, without a value. "
                    + "Give it a default, or set it in a custom stage's didMigrate.")
        }
    }

    private func checkUnique(_ names: [String], in entity: StoreLayout.Entity) throws {
        let columns: [String] = names.map(\.quoted)
        let tests: [String] = names.map { "\($0.quoted) IS NOT NULL AND \(entity.hasProperty($0))" }
        let sql: String = """
            SELECT 1 FROM \(entity.name.quoted) WHERE \(tests.joined(separator: " AND "))
            GROUP BY \(columns.joined(separator: ", ")) HAVING count(*) > 1 LIMIT 1
            """
        guard try !connection.value(sql).isNull else { return }
        // The models that `willMigrate` sees lack an attribute that is new, or that starts again with another type.
        let sources: [String: StoreLayout.Attribute] = entity.attributes.sources(
            among: old[entity.name]?.attributes ?? [])
        let subject: String = names.map { "\(entity.name).\($0)" }.joined(separator: " with ")
        let fix: String =
            entity.attributes.first { names.contains($0.name) && sources[$0.name]?.kind != $0.kind }.map {
                "\(entity.name).\($0.name) is new, and its default gave several rows one value. "
                    + "Give each row a value of its own in a custom stage's didMigrate."
            } ?? "Remove them in a custom stage's willMigrate."
        throw LayoutError("\(subject) becomes unique, and the store has duplicates. \(fix)")
    }
}
