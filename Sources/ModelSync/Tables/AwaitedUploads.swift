import SwiftDataSQLite

/// The uploads whose records the server has yet to list among its changes.
///
/// If a whole download that starts later does not have a record, the server has lost it. A token cannot show that, since
/// it is older. Each upload has one row here, so hearing of its records writes nothing to theirs.
final class AwaitedUploads {
    private let connection: Connection
    private var numbers: Set<Int64>?

    init(_ connection: Connection) {
        self.connection = connection
    }

    /// Stands for all that are awaited now, or is `nil` if none is.
    var last: Int64? {
        get throws { try connection.value(#"SELECT max(number) FROM "$sync.uploads""#).integer }
    }

    func contains(_ number: Int64) throws -> Bool {
        if numbers == nil { numbers = Set(try connection.integers(#"SELECT number FROM "$sync.uploads""#)) }
        return numbers?.contains(number) == true
    }

    /// Returns the number of a new upload, which awaits nothing yet.
    func add() throws -> Int64 {
        try connection.run(#"INSERT INTO "$sync.uploads" VALUES (NULL, '[]')"#)
        numbers?.insert(connection.lastRowID)
        return connection.lastRowID
    }

    /// Records are given by their places in their table.
    func expect(_ records: [Int64], for number: Int64) throws {
        try connection.run(
            #"UPDATE "$sync.uploads" SET unlisted = ?1 WHERE number = ?2"#, [.ids(records), .integer(number)])
    }

    func hear(_ records: [Int64], of number: Int64) throws {
        let heard = Set(records)
        let all: [Int64] = try connection.integers(
            #"SELECT value FROM "$sync.uploads", json_each(unlisted) WHERE number = ?1"#, [.integer(number)])
        try expect(all.filter { !heard.contains($0) }, for: number)
    }

    /// Comes at the end of a download.
    func forgetListed() throws {
        try connection.run(#"DELETE FROM "$sync.uploads" WHERE unlisted = '[]'"#)
    }

    /// Has the records that are still awaited, up to some upload, sent again.
    func resend(upTo number: Int64) throws {
        try connection.run(
            #"""
            UPDATE "$sync.records" SET flags = flags | ?2, edition = edition + 1 WHERE (id, awaited) IN
              (SELECT value, number FROM "$sync.uploads", json_each(unlisted) WHERE number <= ?1)
            """#, [.integer(number), .integer(LocalRecord.Flags([.isUnsent, .hasLocalChanges]).rawValue)])
        try connection.run(#"DELETE FROM "$sync.uploads" WHERE number <= ?1"#, [.integer(number)])
    }
}
