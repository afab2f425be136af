import Foundation
import SwiftDataSQLite

/// What goes before a `SELECT`, so that the tables look as a schema expects. Most of the time it is nothing.
///
/// A common table expression hides the table of the same name, and SQLite folds it into the statement:
///
/// ```sql
/// WITH "Item" AS NOT MATERIALIZED (SELECT "$id", "name" AS "title", coalesce("rank", 5) AS "rank" FROM main."Item")
/// ```
///
/// Here a later build has renamed `title`, and `rank` is optional in the store and required in the schema. The rows
/// of subclasses that the schema lacks are left out in the same way.
struct ReadingPrefix: Sendable {
    /// The columns that are not read as they are stored, and the subclasses that are not read, as `Entity.name`.
    private(set) var translated: [String] = []
    private var text: String = ""

    /// `pairs` has the store's table of pairs for each of the schema's that differs.
    init(of schema: StoreSchema, in recorded: RecordedLayout, _ names: StoredNames, pairs: [String: Edges]) {
        let stored: StoreLayout = recorded.layout
        var sources: [(table: String, select: String)] = pairs.map { table, edges in
            let columns: String =
                "\(edges.owner) AS \(Edges.ownerColumn), \(edges.target) AS \(Edges.targetColumn)"
            return (table, "SELECT \(columns) FROM main.\(edges.table)")
        }
        for table in schema.tables {
            guard let own = schema.layout[table.name], let entity = stored[table.name], own != entity else {
                continue
            }
            let columns: [(name: String, value: String)] = table.columns.map(table.name(of:)).map { name in
                let column: String = names[table.name, name]
                guard entity.attributes.contains(where: { $0.name == column && $0.isOptional }),
                    let required = own.attributes.first(where: { $0.name == name && !$0.isOptional }),
                    let fallback = recorded.attributes["\(table.name).\(column)"]?.standIn
                        ?? schema.fallback(for: required, of: table.name)
                else { return (name, column.quoted) }
                return (name, "coalesce(\(column.quoted), \(fallback.makeValue().literal))")
            }
            let changed: [String] = columns.filter { $0.quoted != $1 }.map { "\(table.name).\($0.name)" }
            let hidden: [String] = entity.subclasses(notIn: own)
            guard !changed.isEmpty || !hidden.isEmpty else { continue }
            translated += changed + hidden.map { "\(table.name).\($0)" }
            let filter: String = hidden.isEmpty ? "" : " WHERE NOT \(StoreLayout.Entity.isOneOf(hidden))"
            let list: String = ([Table.id] + columns.map { "\($1) AS \($0.quoted)" }).joined(separator: ", ")
            sources.append((table.quotedName, "SELECT \(list) FROM main.\(table.quotedName)\(filter)"))
        }
        guard !sources.isEmpty else { return }
        text = "WITH \(sources.map { "\($0) AS NOT MATERIALIZED (\($1))" }.joined(separator: ", ")) "
    }

    func applied(to select: String) -> String {
        text.isEmpty ? select : text + select
    }
}

extension SQLValue {
    /// The value as SQL. Text is written in hexadecimal, so nothing in it can be taken for SQL.
    fileprivate var literal: String {
        func hexadecimal(_ bytes: some Sequence<UInt8>) -> String {
            "X'\(bytes.map { String(format: "%02x", $0) }.joined())'"
        }
        return switch self {
        case .null: "NULL"
        case .integer(let number): "\(number)"
        case .real(let number): number.isFinite ? "\(number)" : number < 0 ? "-9e999" : "9e999"
        case .text(let text): "CAST(\(hexadecimal(text.utf8)) AS TEXT)"
        case .blob(let data): hexadecimal(data)
        }
    }
}
