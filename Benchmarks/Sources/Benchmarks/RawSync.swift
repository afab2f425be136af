import Foundation
import ModelSync

/// The least that SQLite must write in a first sync, given the formats of a store and of the embedded server.
enum RawSync {
    /// Empties the tables of a store and a server that have synced, and returns the seconds to fill them again.
    ///
    /// Each record is stored as unsent, with its links. Then each batch is stored by the server, and marked as sent.
    /// Nothing is read, encoded or checked.
    static func replay(store storeURL: URL, server serverURL: URL) throws -> Double {
        let (store, server): (RawDatabase, RawDatabase) = (
            try RawDatabase(storeURL), try RawDatabase(serverURL)
        )
        let records: [[String]] = try store.query(
            #"SELECT name, type, row, revision, content FROM "$sync.records" ORDER BY id"#
        ) { (0..<5).map($0.text) }
        let claims: [[String]] = try store.query(#"SELECT * FROM "$sync.claims""#) { (0..<5).map($0.text) }
        try store.execute(#"DELETE FROM "$sync.records"; DELETE FROM "$sync.claims"; VACUUM"#)
        try server.execute("DELETE FROM records; VACUUM")
        func write(_ sql: String, _ rows: ArraySlice<[String]>, _ columns: [Int], to database: RawDatabase)
            throws
        {
            try database.run(sql, count: rows.count) { row, number in
                for column in columns { row.bind(rows[rows.startIndex + number][column], Int32(column + 1)) }
            }
        }
        let seconds: Double = try timed {
            try store.transaction {
                try write(
                    #"INSERT INTO "$sync.records" (name, type, row, unsent, content) VALUES (?1, ?2, ?3, '{}', ?5)"#,
                    records[...], [0, 1, 2, 4], to: store)
                try write(
                    #"INSERT INTO "$sync.claims" VALUES (?, ?, ?, ?, ?)"#, claims[...], [0, 1, 2, 3, 4],
                    to: store)
            }
            for start in stride(from: 0, to: records.count, by: SyncRecord.batchLimit) {
                let batch: ArraySlice<[String]> = records[start...].prefix(SyncRecord.batchLimit)
                try server.transaction {
                    try write(
                        "INSERT INTO records (name, revision, body) VALUES (?1, ?4, ?5)", batch, [0, 3, 4],
                        to: server)
                }
                try store.transaction {
                    try write(
                        #"UPDATE "$sync.records" SET revision = ?4, unsent = NULL WHERE name = ?1"#, batch,
                        [0, 3], to: store)
                }
            }
        }.seconds
        try check(
            store.count(#""$sync.records" WHERE revision NOT NULL"#) == server.count("records"), "raw sync")
        return seconds
    }
}
