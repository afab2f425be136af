import SwiftDataSQLite

/// Finds the records that name another, where the models' own tables cannot. It may list too many, and never too few.
final class Dependents {
    enum Kind: Int64 {
        /// The record has a link that its row does not show: the target has no row, or a one-to-one went to another.
        case link
        /// The record has a mark that holds or not by what happens to this parent.
        case mark
    }

    private let connection: Connection
    /// Most of the time there is nothing here, and then no record costs a statement.
    private var isEmpty: Bool?

    init(_ connection: Connection) {
        self.connection = connection
    }

    func add(_ name: String, of target: String, _ kind: Kind) throws {
        isEmpty = false
        try connection.run(
            #"INSERT OR IGNORE INTO "$sync.dependents" VALUES (?1, ?2, ?3)"#,
            [.text(target), .integer(kind.rawValue), .text(name)])
    }

    func names(of target: String, _ kind: Kind) throws -> [String] {
        if isEmpty == nil {
            isEmpty = try connection.value(#"SELECT 1 FROM "$sync.dependents" LIMIT 1"#).isNull
        }
        guard isEmpty == false else { return [] }
        return try connection.texts(
            #"SELECT name FROM "$sync.dependents" WHERE target = ?1 AND kind = ?2"#,
            [.text(target), .integer(kind.rawValue)])
    }

    /// Returns the records whose links wait for a target, and forgets them.
    func takeLinks(to target: String) throws -> [String] {
        let names: [String] = try names(of: target, .link)
        guard !names.isEmpty else { return [] }
        try connection.run(#"DELETE FROM "$sync.dependents" WHERE target = ?1 AND kind = 0"#, [.text(target)])
        return names
    }
}
