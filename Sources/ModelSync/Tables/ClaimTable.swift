import SwiftDataSQLite

/// One link field of one record.
struct LinkField: Hashable, Comparable {
    let record: String
    let type: String
    let field: String

    static func < (lhs: LinkField, rhs: LinkField) -> Bool {
        (lhs.record, lhs.field) < (rhs.record, rhs.field)
    }

    /// A record has few links, so its name is enough.
    func hash(into hasher: inout Hasher) {
        hasher.combine(record)
    }
}

/// For each link field, the record that it names, and the row that the store was last given for it.
///
/// The two differ while the target has not arrived, or where a one-to-one went to another claimant.
struct ClaimTable {
    private let connection: Connection

    init(_ connection: Connection) {
        self.connection = connection
    }

    func claim(of link: LinkField) throws -> (target: String?, applied: Int64?) {
        let sql: String = #"SELECT target, applied FROM "$sync.claims" WHERE record = ?1 AND field = ?2"#
        return try connection.firstRow(sql, [.text(link.record), .text(link.field)]) {
            ($0[0].text, $0[1].integer)
        } ?? (nil, nil)
    }

    func set(_ link: LinkField, target: String?, applied: Int64?) throws {
        guard target != nil || applied != nil else {
            return try connection.run(
                #"DELETE FROM "$sync.claims" WHERE record = ?1 AND field = ?2"#,
                [.text(link.record), .text(link.field)])
        }
        try connection.run(
            #"REPLACE INTO "$sync.claims" VALUES (?1, ?2, ?3, ?4, ?5)"#,
            [.text(link.record), .text(link.field), .text(link.type), SQLValue(target), SQLValue(applied)])
    }

    func setApplied(_ link: LinkField, to row: Int64?) throws {
        try connection.run(
            #"UPDATE "$sync.claims" SET applied = ?3 WHERE record = ?1 AND field = ?2"#,
            [.text(link.record), .text(link.field), SQLValue(row)])
    }

    func rename(_ old: String, to new: String, in type: String) throws {
        try connection.run(
            #"UPDATE OR REPLACE "$sync.claims" SET field = ?3 WHERE type = ?1 AND field = ?2"#,
            [.text(type), .text(old), .text(new)])
    }

    /// The link fields that name a record: all of them, or those that are one property of one type.
    func claimants(of target: String, by property: (type: String, field: String)? = nil) throws -> [LinkField]
    {
        try connection.rows(
            property == nil
                ? #"SELECT record, type, field FROM "$sync.claims" WHERE target = ?1"#
                : #"SELECT record, type, field FROM "$sync.claims" WHERE target = ?1 AND type = ?2 AND field = ?3"#,
            [.text(target), SQLValue(property?.type), SQLValue(property?.field)]
        ) { LinkField(record: $0[0].text ?? "", type: $0[1].text ?? "", field: $0[2].text ?? "") }
    }
}
