import Foundation
import SwiftDataSQLite

/// Looks in one entity's rows for the damage that SQLite cannot see.
struct EntityCheck {
    let entity: StoreLayout.Entity
    let layout: StoreLayout
    let rules: ModelRules
    let reader: RowReader
    let list: DamageList

    private var connection: Connection { reader.connection }
    private var table: String { entity.name.quoted }

    func checkRows() throws {
        try list.attempt("its rows", entity: entity.name) {
            try checkIdentifiers()
            try checkValues()
        }
        for relationship in entity.relationships {
            let edges: Edges = layout.edges(of: relationship, in: entity.name)
            try list.attempt("its links", entity: entity.name, property: relationship.name) {
                if edges.storage == .column {
                    try checkLinks(of: relationship)
                    try checkIndex(of: relationship)
                }
                if edges.storage == .pairs { try checkPairs(of: relationship, in: edges) }
            }
        }
    }

    /// Call it outside any snapshot: a save removes the files that an earlier moment's rows name.
    func checkFiles() throws {
        for attribute in entity.attributes where attribute.isExternal {
            let column: String = attribute.name.quoted
            try list.attempt("its files' names", entity: entity.name, property: attribute.name) {
                var suspects: [(row: Int64, name: SQLValue, reason: String)] = []
                try connection.query(
                    "SELECT \(Table.id), \(column) FROM \(table) WHERE typeof(\(column)) = 'text'"
                ) { row in
                    if let reason = fault(ofFileNamed: row[1]) {
                        suspects.append((row.integer(at: 0), row[1], reason))
                    }
                }
                let current: String = "SELECT \(column) FROM \(table) WHERE \(Table.id) = ?1"
                for suspect in suspects
                where try connection.value(current, [.integer(suspect.row)]) == suspect.name {
                    try add(suspect.reason, attribute.name, suspect.row)
                }
            }
        }
    }

    private func fault(ofFileNamed name: SQLValue) -> String? {
        guard let url = reader.store.file(named: name) else { return "the name of its file is damaged" }
        var status = stat()
        guard stat(url.path, &status) == 0 else {
            let cause: String =
                errno == ENOENT ? "is missing" : "cannot be read (\(String(cString: strerror(errno))))"
            return "its file \(url.lastPathComponent) \(cause)"
        }
        // An empty value gets no file.
        return status.st_size == 0 ? "its file \(url.lastPathComponent) is empty" : nil
    }

    private func checkIdentifiers() throws {
        let last: Int64 = try lastIdentifier(of: entity.name)
        if last < 0 || last == .max { try add("its count of identifiers is damaged", nil, nil) }
        try connection.query(
            "SELECT \(Table.id) FROM \(table) WHERE \(Table.id) NOT BETWEEN 1 AND ?1", [.integer(last)]
        ) {
            try add("the store has no record of giving out its identifier", nil, $0.integer(at: 0))
        }
    }

    private func checkValues() throws {
        let decoders: [((SQLValue) -> String?)?] = entity.attributes.map {
            rules.decoder(of: $0, in: entity.name)
        }
        let columns: [String] =
            [Table.id] + entity.attributes.map(\.name.quoted)
            + entity.attributes.map { entity.hasProperty($0.name) }
        try connection.query("SELECT \(columns.joined(separator: ", ")) FROM \(table) NOT INDEXED") { row in
            for (offset, attribute) in entity.attributes.enumerated()
            where row.integer(at: entity.attributes.count + offset + 1) == 1 {
                let reason: String? =
                    row.typedColumns.holdsInvalidText(at: offset + 1)
                    ? "its text is not UTF-8"
                    : Self.fault(of: row[offset + 1], in: attribute, decoders[offset])
                if let reason { try add(reason, attribute.name, row.integer(at: 0)) }
            }
        }
    }

    private static func fault(
        of value: SQLValue, in attribute: StoreLayout.Attribute, _ decoder: ((SQLValue) -> String?)?
    ) -> String? {
        if value.isNull { return attribute.isOptional ? nil : "it is required, and has no value" }
        if attribute.isExternal && value.text != nil { return nil }
        return attribute.kind.admits(value)
            ? decoder?(value) : "its value is not of the kind \(attribute.kind)"
    }

    private func checkLinks(of toOne: StoreLayout.Relationship) throws {
        let link: String = "t0.\(toOne.name.quoted)"
        let sql: String = """
            SELECT t0.\(Table.id), \(link) FROM \(table) AS t0 NOT INDEXED
            WHERE \(entity.hasProperty(toOne.name)) AND NOT \(Self.exists(link, in: toOne.destination))
            """
        // A link that may outlive its row still names one that there has been.
        let last: Int64 =
            rules.mayDangle(toOne, in: entity.name) ? try lastIdentifier(of: toOne.destination) : 0
        try connection.query(sql) { row in
            if row[1].isNull {
                if !toOne.isOptional {
                    try add("it is required, and has no value", toOne.name, row.integer(at: 0))
                }
            } else if row[1].integer.map({ $0 < 1 || $0 > last }) ?? true {
                try add(
                    "it links to a row of \(toOne.destination) that is missing", toOne.name,
                    row.integer(at: 0))
            }
        }
    }

    /// A to-many is read from its inverse's index. That is a partial one, in which SQLite can miss an entry too many.
    private func checkIndex(of toOne: StoreLayout.Relationship) throws {
        let link: String = toOne.name.quoted
        let links: String = "SELECT \(Table.id), \(link) FROM \(table)"
        try connection.query("\(links) WHERE \(link) IS NOT NULL EXCEPT \(links) NOT INDEXED") {
            try add("its link differs from the index of links", toOne.name, $0[0].integer)
        }
    }

    private func checkPairs(of toMany: StoreLayout.Relationship, in edges: Edges) throws {
        let sql: String = """
            SELECT \(edges.owner), \(Self.exists("t0.\(edges.owner)", in: entity.name)) AS hasOwner
            FROM \(edges.table) AS t0 WHERE NOT hasOwner OR NOT \(Self.exists("t0.\(edges.target)", in: toMany.destination))
            """
        try connection.query(sql) { row in
            let reason: String =
                row.integer(at: 1) == 0
                ? "it has a link, and its own row is missing"
                : "it links to a row of \(toMany.destination) that is missing"
            try add(reason, toMany.name, row[0].integer)
        }
    }

    private static func exists(_ link: String, in entity: String) -> String {
        "EXISTS (SELECT 1 FROM \(entity.quoted) AS t1 WHERE t1.\(Table.id) = \(link))"
    }

    private func lastIdentifier(of entity: String) throws -> Int64 {
        try connection.value("SELECT seq FROM sqlite_sequence WHERE name = ?1", [.text(entity)]).integer ?? 0
    }

    private func add(_ reason: String, _ property: String?, _ row: Int64?) throws {
        try list.add(reason, entity: entity.name, property: property, row: row)
    }
}

extension ColumnKind {
    /// Whether some type of this kind is read from a value's storage class.
    fileprivate func admits(_ value: SQLValue) -> Bool {
        switch (self, value) {
        case (.integer, .integer), (.real, .real), (.real, .integer), (.date, .real), (.date, .integer): true
        case (.integer, .blob(let bytes)), (.real, .blob(let bytes)), (.date, .blob(let bytes)):
            bytes.count == 8
        case (.bool, .integer(let number)): number == 0 || number == 1
        case (.uuid, .blob(let bytes)): bytes.count == 16
        case (.text, .text), (.url, .text), (.decimal, .text), (.json, .text): true
        case (.data, .blob), (.transformed, .blob): true
        default: false
        }
    }
}
