import SwiftDataSQLite

/// Checks that migrated rows keep the rules of their new schema.
enum DataRules {
    static func check(_ layout: StoreLayout, changedFrom old: StoreLayout? = nil, in connection: Connection)
        throws
    {
        for entity in layout.entities where old?[entity.name] != entity {
            let table: String = entity.name.quoted
            let required: [String] =
                entity.attributes.filter { !$0.isOptional }.map(\.name)
                + entity.relationships.filter { !$0.isOptional && !$0.isToMany }.map(\.name)
            for name in required
            where try !connection.value("SELECT 1 FROM \(table) WHERE \(name.quoted) IS NULL LIMIT 1").isNull
            {
                throw LayoutError(
                    "The migration would leave \(entity.name).\(name), which is required, without a value. "
                        + "Give it a default, or set it in a custom stage's didMigrate.")
            }
            for names in entity.uniques {
                let columns: [String] = names.map(\.quoted)
                let sql: String = """
                    SELECT 1 FROM \(table) WHERE \(columns.map { "\($0) IS NOT NULL" }.joined(separator: " AND "))
                    GROUP BY \(columns.joined(separator: ", ")) HAVING count(*) > 1 LIMIT 1
                    """
                guard try !connection.value(sql).isNull else { continue }
                throw LayoutError(
                    "\(names.map { "\(entity.name).\($0)" }.joined(separator: " with ")) becomes unique, and the store has "
                        + "duplicates. Remove them in a custom stage's willMigrate.")
            }
        }
    }
}
