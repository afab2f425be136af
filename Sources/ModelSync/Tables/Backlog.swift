import Foundation
import SwiftDataSQLite

/// What a store could not finish yet, and why.
final class Backlog {
    /// Where a problem arose. It stands until that step next succeeds.
    enum Step: Int64 {
        case transfer, projection
    }

    private let connection: Connection
    /// Most of the time there is nothing here, and then no record costs a statement.
    private var isEmpty: Bool?

    init(_ connection: Connection) {
        self.connection = connection
    }

    /// Keeps a body for a later release, which can read it.
    func park(_ record: SyncRecord) throws {
        try connection.run(
            #"REPLACE INTO "$sync.parked" VALUES (?1, ?2, 0, ?3)"#,
            [.text(record.name), SQLValue(record.revision), .blob(record.body)])
    }

    func hasParked() throws -> Bool {
        try !connection.value(#"SELECT 1 FROM "$sync.parked" LIMIT 1"#).isNull
    }

    func takeParked() throws -> [SyncRecord] {
        try connection.rows(#"DELETE FROM "$sync.parked" RETURNING name, revision, body"#) {
            SyncRecord(name: $0[0].text ?? "", revision: $0[1].text, body: $0[2].blob ?? Data())
        }
    }

    /// Has a record looked at again when the download ends.
    func postpone(_ name: String) throws {
        try connection.run(#"INSERT OR IGNORE INTO "$sync.postponed" VALUES (?1)"#, [.text(name)])
    }

    func hasPostponed() throws -> Bool {
        try !connection.value(#"SELECT 1 FROM "$sync.postponed" LIMIT 1"#).isNull
    }

    func takePostponed() throws -> [String] {
        try hasPostponed() ? connection.texts(#"DELETE FROM "$sync.postponed" RETURNING name"#) : []
    }

    /// Forgets a record's problem of one step. Projection also wants its large values anew.
    func clear(_ name: String, _ step: Step) throws {
        if isEmpty == nil {
            let sql: String =
                #"SELECT 1 FROM "$sync.wanted" UNION ALL SELECT 1 FROM "$sync.problems" LIMIT 1"#
            isEmpty = try connection.value(sql).isNull
        }
        guard isEmpty == false else { return }
        try connection.run(
            #"DELETE FROM "$sync.problems" WHERE name = ?1 AND step = ?2"#,
            [.text(name), .integer(step.rawValue)])
        if step == .projection {
            try connection.run(#"DELETE FROM "$sync.wanted" WHERE name = ?1"#, [.text(name)])
        }
    }

    func want(_ value: LargeValue, for name: String) throws {
        isEmpty = false
        try connection.run(
            #"INSERT OR IGNORE INTO "$sync.wanted" VALUES (?1, ?2)"#, [.text(name), .text(value.text)])
    }

    func wantedValues() throws -> [LargeValue] {
        try connection.texts(#"SELECT DISTINCT value FROM "$sync.wanted""#).compactMap(LargeValue.init)
    }

    func names(wanting value: LargeValue) throws -> [String] {
        try connection.texts(#"SELECT name FROM "$sync.wanted" WHERE value = ?1"#, [.text(value.text)])
    }

    func keep(_ problem: SyncProblem, _ step: Step) throws {
        isEmpty = false
        try connection.run(
            #"""
            INSERT INTO "$sync.problems" VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT
            DO UPDATE SET type = ?3, property = ?4, reason = ?5 WHERE reason != ?5
            """#,
            [
                .text(problem.record), .integer(step.rawValue), SQLValue(problem.model),
                SQLValue(problem.property),
                .text(problem.reason),
            ])
    }

    /// The problems that stand.
    func problems(limit: Int) throws -> [SyncProblem] {
        try connection.rows(
            #"SELECT name, type, property, reason FROM "$sync.problems" ORDER BY name, step LIMIT ?1"#,
            [.integer(Int64(limit))]
        ) {
            SyncProblem(
                record: $0[0].text ?? "", model: $0[1].text, property: $0[2].text, reason: $0[3].text ?? "")
        }
    }
}
