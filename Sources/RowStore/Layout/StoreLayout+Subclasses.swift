import SwiftDataSQLite

// A class and all its subclasses share the table of the topmost. The column `$class` names a row's class, and is NULL for
// the topmost one. A subclass's properties have its name before theirs, as in `Chore.isDone`, and mean nothing in other rows.
extension StoreLayout.Entity {
    /// The class that declares a property, or `nil` for the topmost.
    static func declaringClass(of property: String) -> String? {
        property.lastIndex(of: ".").map { String(property[..<$0]) }
    }

    /// The condition that a row's class is one of some subclasses.
    static func isOneOf(_ names: some Sequence<String>) -> String {
        "coalesce(\(Table.className.quoted), '') IN \(names.sorted().sqlList)"
    }

    /// The subclasses that another version of the entity lacks.
    func subclasses(notIn other: StoreLayout.Entity?) -> [String] {
        (subclasses ?? [:]).keys.filter { other?.subclasses?[$0] == nil }.sorted()
    }

    /// Whether a class is another, or inherits from it. `nil` is the topmost.
    func isKind(_ name: String?, of ancestor: String?) -> Bool {
        guard let ancestor else { return true }
        let lineage = sequence(first: name ?? "") { subclasses?[$0] }
        return lineage.prefix((subclasses?.count ?? 0) + 1).contains(ancestor)
    }

    /// The condition that a row's class has a property.
    func hasProperty(_ property: String) -> String {
        guard let owner = Self.declaringClass(of: property), let subclasses else { return "1" }
        return Self.isOneOf(subclasses.keys.filter { isKind($0, of: owner) })
    }
}

extension StoreLayout.Attribute {
    /// Whether rows need a value that they could lack under an earlier attribute: an optional one, or one of a subclass.
    func isRequired(unlike source: StoreLayout.Attribute) -> Bool {
        let owner: String? = StoreLayout.Entity.declaringClass(of: source.name)
        let hasMoved: Bool = owner != nil && owner != StoreLayout.Entity.declaringClass(of: name)
        return !isOptional && (source.isOptional || hasMoved)
    }
}

extension RowReader {
    /// The `$class` of a row as it is stored, whether or not the schema has that class. `nil` if there is no such row.
    package func className(ofRow row: Int64, in table: Table) throws -> SQLValue? {
        guard hasSubclasses(table) else { return .null }
        let sql: String = "SELECT \(Table.className.quoted) FROM \(table.quotedName) WHERE \(Table.id) = ?1"
        return try connection.firstRow(sql, [.integer(row)]) { $0[0] }
    }

    /// Whether the store has subclasses in a table, whether or not the schema does.
    package func hasSubclasses(_ table: Table) -> Bool {
        view.tablesWithSubclasses.contains(table)
    }
}
