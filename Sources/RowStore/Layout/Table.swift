import StoreContract
import SwiftDataSQLite

/// The table of one entity: its columns, and the order in which every statement has them.
///
/// A row is its identifier, then its attributes, then its links. A column is known by its place in that
/// row, so the first attribute is column 1. The store's own names start with `$`, which a Swift name cannot.
package final class Table: Hashable, Sendable {
    package struct Column: Sendable {
        package enum Content: Sendable {
            case value
            /// A value, or as text the name of the file that holds it.
            case externalValue
            /// The identifier of another row.
            case link
        }

        package let name: String
        package let content: Content

        package init(_ name: String, _ content: Content) {
            self.name = name
            self.content = content
        }
    }

    package static let id: String = #""$id""#
    /// The attribute that names a row's class, in a table that has subclasses.
    package static let className: String = "$class"

    package let name: String
    package let quotedName: String
    /// Every column but the identifier.
    package let columns: Range<Int>
    let linkColumns: [Int]
    let externalColumns: [Int]
    /// All the columns, for the start of a `SELECT`.
    let columnList: String
    let insert: String
    /// Takes a row's identifier.
    let select: String
    /// By column: the statements that read and write it alone, which every move needs. Made at first use.
    private let singles: Locked<[(select: String, update: String)?]>
    private let all: [Column]
    private let quotedNames: [String]

    package init(name: String, attributes: [Column], links: [String]) {
        let all: [Column] = [Column("$id", .value)] + attributes + links.map { Column($0, .link) }
        self.name = name
        self.all = all
        quotedName = name.quoted
        columns = 1..<all.count
        linkColumns = columns.filter { all[$0].content == .link }
        externalColumns = columns.filter { all[$0].content == .externalValue }
        quotedNames = all.map(\.name.quoted)
        columnList = quotedNames.joined(separator: ", ")
        select = "SELECT \(columnList) FROM \(quotedName) WHERE \(Self.id) = ?1"
        singles = Locked(Array(repeating: nil, count: all.count))
        insert =
            "INSERT INTO \(quotedName) (\(columnList)) VALUES (\(all.map { _ in "?" }.joined(separator: ", ")))"
    }

    func content(of column: Int) -> Column.Content {
        all[column].content
    }

    func name(of column: Int) -> String {
        all[column].name
    }

    package func isLink(_ column: Int) -> Bool {
        all[column].content == .link
    }

    package func column(named name: String) -> Int? {
        all.firstIndex { $0.name == name }
    }

    func list(_ columns: [Int]) -> String {
        columns.map { quotedNames[$0] }.joined(separator: ", ")
    }

    /// Takes all the columns of each row in turn.
    func insert(rowCount: Int) -> String {
        insert
            + String(repeating: ", (?\(String(repeating: ", ?", count: columns.count)))", count: rowCount - 1)
    }

    /// Takes the row's identifier, and then the columns.
    func update(_ columns: [Int]) -> String {
        if columns.count == 1 { return single(columns[0]).update }
        let assignments: [String] = columns.enumerated().map { "\(quotedNames[$1]) = ?\($0 + 2)" }
        return "UPDATE \(quotedName) SET \(assignments.joined(separator: ", ")) WHERE \(Self.id) = ?1"
    }

    /// Selects the identifier and some columns of some rows.
    func select(_ columns: [Int], of rows: [Int64]) -> (sql: String, arguments: [SQLValue]) {
        if columns.count == 1 && rows.count == 1 { return (single(columns[0]).select, [.integer(rows[0])]) }
        let test = RowTest(among: rows)
        return ("SELECT \(list([0] + columns)) FROM \(quotedName) WHERE \(test.sql)", test.arguments)
    }

    private func single(_ column: Int) -> (select: String, update: String) {
        singles.withLock { singles in
            if let known = singles[column] { return known }
            let made: (select: String, update: String) = (
                "SELECT \(Self.id), \(quotedNames[column]) FROM \(quotedName) WHERE \(Self.id) = ?1",
                "UPDATE \(quotedName) SET \(quotedNames[column]) = ?2 WHERE \(Self.id) = ?1"
            )
            singles[column] = made
            return made
        }
    }

    package static func == (lhs: Table, rhs: Table) -> Bool { lhs === rhs }

    package func hash(into hasher: inout Hasher) {
        hasher.combine(ObjectIdentifier(self))
    }
}
