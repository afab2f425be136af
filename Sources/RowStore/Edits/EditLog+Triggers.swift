import SwiftDataSQLite

extension EditLog {
    /// Makes the log, and has every later write of the store noted in it.
    package func start() throws {
        try connection.run(
            """
            CREATE TABLE \(Self.table) (entity TEXT NOT NULL, row INTEGER NOT NULL, property TEXT NOT NULL,
              other INTEGER NOT NULL, firstTime INTEGER NOT NULL, time INTEGER NOT NULL, count INTEGER NOT NULL,
              isMigration INTEGER NOT NULL, value, PRIMARY KEY (entity, row, property, other)) WITHOUT ROWID
            """)
        try connection.run("CREATE TABLE \(Self.author) (kind INTEGER NOT NULL)")
        try connection.run("INSERT INTO \(Self.author) VALUES (1)")
        try watch(reader.view.recorded.layout)
    }

    /// Changes the tables from one layout to another. The triggers name columns, so they go first, and are made again.
    func follow(from old: StoreLayout, to new: StoreLayout, change: () throws -> Void) throws {
        guard old != new, try exists else { return try change() }
        try connection.dropTriggers(startingWith: "$edits.")
        try change()
        try rewrite(from: old, to: new)
        try watch(new)
    }

    private func watch(_ layout: StoreLayout) throws {
        for entity in layout.entities {
            try watchRows(of: entity)
            for relationship in entity.relationships {
                let edges: Edges = layout.edges(of: relationship, in: entity.name)
                if edges.storage == .column { try watchLink(relationship, of: entity.name) }
                if edges.storage == .pairs { try watchPairs(edges, relationship, of: entity.name) }
            }
        }
    }

    /// Follows the renames and drops of a migration.
    private func rewrite(from old: StoreLayout, to new: StoreLayout) throws {
        for before in old.entities where new[before.name] != before {
            let entity: SQLValue = .text(before.name)
            guard let after = new[before.name] else {
                try connection.run("DELETE FROM \(Self.table) WHERE entity = ?1", [entity])
                try put(Note(entity: before.name, row: 0, property: Note.drop))
                continue
            }
            let names: [(new: String, old: String)] =
                after.attributes.sources(among: before.attributes).map { ($0, $1.name) }
                + after.relationships.sources(among: before.relationships).map { ($0, $1.name) }
            for name in before.properties.map(\.name) where !names.contains(where: { $0.old == name }) {
                try connection.run(
                    "DELETE FROM \(Self.table) WHERE entity = ?1 AND property = ?2", [entity, .text(name)])
            }
            // Renaming in two passes lets properties swap names.
            let renames: [(new: String, old: String)] = names.filter { $0 != $1 }
            for (from, to) in renames.map({ ($0.old, " " + $0.new) })
                + renames.map({ (" " + $0.new, $0.new) })
            {
                try connection.run(
                    "UPDATE \(Self.table) SET property = ?3 WHERE entity = ?1 AND property = ?2",
                    [entity, .text(from), .text(to)])
            }
        }
    }

    /// The statement that notes a write. The arguments are SQL.
    static func noting(
        _ entity: String, _ row: String, _ property: String, other: String = "0", value: String = "NULL"
    )
        -> String
    {
        """
        INSERT INTO \(table) SELECT \(entity), \(row), \(property), \(other), \(now), kind * \(now), kind, 1 - kind, \(value)
        FROM \(author) WHERE 1 ON CONFLICT DO UPDATE SET
          time = iif(excluded.count, max(excluded.time, time + 1), time), count = count + excluded.count,
          isMigration = isMigration OR (count = 0 AND excluded.isMigration), value = iif(property = '', value, excluded.value)
        """
    }

    /// The statement that keeps a value which is about to go, and which is no edit.
    static func keeping(
        _ value: String, _ entity: String, _ row: String, _ property: String, other: String = "0"
    ) -> String {
        "INSERT INTO \(table) VALUES (\(entity.sqlLiteral), \(row), \(property.sqlLiteral), \(other), 0, 0, 0, 0, \(value)) "
            + "ON CONFLICT DO UPDATE SET value = coalesce(excluded.value, value)"
    }

    private func trigger(_ name: String, _ event: String, when test: String? = nil, _ statements: [String])
        throws
    {
        let tests: [String] = ["(SELECT kind >= 0 FROM \(Self.author))", test].compactMap(\.self)
        try connection.run(
            """
            CREATE TRIGGER \("$edits.\(name)".quoted) \(event) WHEN \(tests.joined(separator: " AND "))
            BEGIN \(statements.joined(separator: "; ")); END
            """)
    }

    private static func hasRow(_ row: String, in entity: String) -> String {
        "EXISTS (SELECT 1 FROM \(entity.quoted) WHERE \(Table.id) = \(row))"
    }

    private func watchRows(of entity: StoreLayout.Entity) throws {
        let name: String = entity.name
        for (event, row) in [("INSERT", "NEW"), ("DELETE", "OLD")] {
            try trigger(
                "\(name).\(event)", "AFTER \(event) ON \(name.quoted)",
                [Self.noting(name.sqlLiteral, "\(row).\(Table.id)", "''", value: "random()")])
        }
        for attribute in entity.attributes.map(\.name) {
            try trigger(
                "\(name).SET.\(attribute)", "AFTER UPDATE OF \(attribute.quoted) ON \(name.quoted)",
                when: "OLD.\(attribute.quoted) IS NOT NEW.\(attribute.quoted)",
                [Self.noting(name.sqlLiteral, "NEW.\(Table.id)", attribute.sqlLiteral)])
        }
        // A deleted row leaves its values behind if sync lacks some: it has notes, or holds external data itself.
        let columns: [String] =
            entity.attributes.map(\.name) + entity.relationships.filter { !$0.isToMany }.map(\.name)
        guard !columns.isEmpty else { return }
        let tests: [String] =
            [
                "EXISTS (SELECT 1 FROM \(Self.table) WHERE entity = \(name.sqlLiteral) AND row = OLD.\(Table.id))"
            ]
            + entity.attributes.filter(\.isExternal).map { "typeof(OLD.\($0.name.quoted)) = 'blob'" }
        try trigger(
            "\(name).KEEP", "BEFORE DELETE ON \(name.quoted)", when: "(\(tests.joined(separator: " OR ")))",
            columns.map { Self.keeping("OLD.\($0.quoted)", name, "OLD.\(Table.id)", $0) })
    }

    /// A link that is cleared because its target was deleted is no edit. As one, it would beat another device's move.
    private func watchLink(_ link: StoreLayout.Relationship, of entity: String) throws {
        let old: String = "OLD.\(link.name.quoted)"
        let new: String = "NEW.\(link.name.quoted)"
        let event: String = "AFTER UPDATE OF \(link.name.quoted) ON \(entity.quoted)"
        let isEdit: String = "(\(new) IS NOT NULL OR \(Self.hasRow(old, in: link.destination)))"
        try trigger(
            "\(entity).SET.\(link.name)", event, when: "\(old) IS NOT \(new) AND \(isEdit)",
            [Self.noting(entity.sqlLiteral, "NEW.\(Table.id)", link.name.sqlLiteral, value: new)])
        try trigger(
            "\(entity).CLEAR.\(link.name)", event, when: "\(old) IS NOT \(new) AND NOT \(isEdit)",
            [Self.keeping(old, entity, "NEW.\(Table.id)", link.name)])
    }

    /// A pair's value is 1 if its last edit made it, and 0 if that removed it. Going with one of its ends is no edit.
    private func watchPairs(_ edges: Edges, _ end: StoreLayout.Relationship, of entity: String)
        throws
    {
        func noting(_ row: String, value: String) -> String {
            Self.noting(
                entity.sqlLiteral, "\(row).\(edges.owner)", end.name.sqlLiteral,
                other: "\(row).\(edges.target)", value: value)
        }
        let name: String = "\(entity).\(end.name)"
        let hasEnds: String =
            "(\(Self.hasRow("OLD.\(edges.owner)", in: entity)) AND \(Self.hasRow("OLD.\(edges.target)", in: end.destination)))"
        try trigger("\(name).ADD", "AFTER INSERT ON \(edges.table)", [noting("NEW", value: "1")])
        try trigger(
            "\(name).REMOVE", "AFTER DELETE ON \(edges.table)", when: hasEnds, [noting("OLD", value: "0")])
        try trigger(
            "\(name).CLEAR", "AFTER DELETE ON \(edges.table)", when: "NOT \(hasEnds)",
            [Self.keeping("NULL", entity, "OLD.\(edges.owner)", end.name, other: "OLD.\(edges.target)")])
    }
}
