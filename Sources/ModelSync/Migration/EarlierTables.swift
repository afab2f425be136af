import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Brings sync's tables up from format 1 or 2.
///
/// Each record becomes cells, with its unsent changes on top. The rows that the old triggers noted are compared with their
/// records, and the differences go into the edit log.
struct EarlierTables {
    /// A record as the old table has it.
    private struct OldRecord {
        let local: LocalRecord
        /// What the row had when it was last captured, by field.
        let shown: [String: Value]
    }

    private static let records: String = #""$sync.earlier""#
    private static let obsolete: [String] = [
        "$sync.earlier", "$sync.claims", "$sync.changed", "$sync.edits", "$sync.causes", "$sync.echoes",
        "$sync.leaving",
        "$sync.baselines", "$cascades", "$cascades.values",
    ]

    private let session: Session
    private let format: Int

    private var connection: Connection { session.reader.connection }

    init(_ session: Session, format: Int) {
        self.session = session
        self.format = format
    }

    /// The old tables have a line for each property: its path, and after tabs its former names.
    static func memory(in connection: Connection) throws -> SchemaAdoption.KnownSchemas {
        func lines(_ key: String) throws -> [[String]] {
            let text: String? = try connection.value(
                #"SELECT value FROM "$sync.state" WHERE key = ?1"#, [.text(key)]
            ).text
            return (text ?? "").split(separator: "\n").map { $0.split(separator: "\t").map(String.init) }
        }
        var memory = SchemaAdoption.KnownSchemas()
        for parts in try lines("former") {
            memory.formerNames.names[parts.first ?? ""] = Array(parts.dropFirst())
        }
        for parts in try lines("properties") { memory.kinds[parts.first ?? ""] = "" }
        return memory
    }

    func upgrade() throws {
        // A table that lost its triggers was dropped, so its records have no rows.
        let watched = Set<String>(
            try connection.texts(
                "SELECT tbl_name FROM sqlite_master WHERE type = 'trigger' AND name GLOB '$sync.*.INSERT'"))
        try connection.dropTriggers(startingWith: "$sync.")
        try connection.run(#"ALTER TABLE "$sync.records" RENAME TO \#(Self.records)"#)
        for table in ["$sync.problems", "$sync.wanted"] {
            try connection.run("DROP TABLE IF EXISTS \(table.quoted)")
        }
        if format == 1 { try fillInSecondFormat() }
        try SyncTables.create(in: session.transaction)
        let sql: String = #"""
            SELECT name, type, row, revision, unsent, content, substitutes FROM \#(Self.records)
            """#
        try connection.query(sql + " ORDER BY id") { row in
            let record: LocalRecord = try read(row).local
            if !watched.contains(record.type) { record.row = nil }
            record.flags.set(.isShown, record.row != nil)
            session.records.save(record)
            try session.records.trim()
        }
        try session.records.flush()
        try awaitEchoes()
        try logChanges(findingRecordsWith: sql + " WHERE type = ?1 AND row = ?2")
        for table in Self.obsolete { try connection.run("DROP TABLE IF EXISTS \(table.quoted)") }
        try session.state.set(.hasDownloaded, to: session.state[.token].map { _ in "1" })
        try connection.run(
            #"DELETE FROM "$sync.state" WHERE key IN ('layout', 'former', 'properties', 'unnamed', 'unused') OR key GLOB 'replaced *'"#
        )
    }

    private func awaitEchoes() throws {
        let upload: Int64 = try session.records.uploads.add()
        let ids: [Int64] = try connection.integers(
            #"UPDATE "$sync.records" SET awaited = ?1 WHERE name IN (SELECT name FROM "$sync.echoes") RETURNING id"#,
            [.integer(upload)])
        try session.records.uploads.expect(ids, for: upload)
        try session.records.empty()
    }

    /// Format 2 only added to format 1.
    private func fillInSecondFormat() throws {
        let statements: [String] =
            ["first", "last", "firstTime", "lastTime"].map {
                #"ALTER TABLE "$sync.changed" ADD COLUMN "\#($0)" INTEGER"#
            } + [
                "ALTER TABLE \(Self.records) ADD COLUMN substitutes BLOB",
                #"CREATE TABLE "$sync.edits" (type, row, property, time)"#,
                #"CREATE TABLE "$sync.echoes" (name)"#,
                #"CREATE TABLE "$cascades" (entity, row, parentEntity, parentRow, link, parentLink, isDirect)"#,
                #"CREATE TABLE "$cascades.values" (cascade, name, value)"#,
            ]
        for sql in statements { try connection.run(sql) }
    }

    private func read(_ row: Statement) throws -> OldRecord {
        let local = LocalRecord(name: row[0].text ?? "", type: row[1].text ?? "")
        local.row = row[2].integer
        guard let body = try? FirstFormatBody(row[5].blob ?? Data()), var content = try? body.record() else {
            local.content = Record(type: local.type, hasValues: local.row != nil)
            local.flags.insert(.hasLocalChanges)
            return OldRecord(local: local, shown: [:])
        }
        // The first release keeps what the row has beside a large value, which it cannot download.
        var shown: [String: Value] = content.cells.mapValues(\.value).merging(
            body.fields.mapValues(Value.init(spelled:))
        ) { $1 }
        // Each unsent change is its identifier, its origin and its time. The first release kept only the first.
        let unsent: [String: String]? = row[4].blob.map {
            (try? JSONDecoder().decode([String: String].self, from: $0)) ?? [:]
        }
        for (field, change) in (unsent ?? [:]).sorted(by: { $0.key < $1.key }) {
            let edit = Edit(
                time: EditLog.Note.bounded(
                    change.split(separator: " ").dropFirst(2).first.flatMap { Int64($0) } ?? 0))
            if field == "$existence" {
                if body.isPair { content.existence.stamp = edit.stamp(after: content.existence.stamp) }
            } else if let value = shown[field], let old = content.cells[field] {
                content.cells[field] = Cell(value, edit.stamp(after: old.stamp), mark: old.mark)
            }
        }
        let substitutes: [String: String?] =
            row[6].blob.flatMap { try? JSONDecoder().decode([String: String?].self, from: $0) } ?? [:]
        shown.merge(substitutes.mapValues(Value.init(spelled:))) { $1 }
        local.content = content
        local.revision = row[3].text
        local.flags.set([.hasLocalChanges, .serverLacksValues, .isUnseen], unsent != nil)
        if body.isDeleted { local.flags.insert(.serverLacksValues) }
        local.flags.set(.serverHasValues, content.hasValues && local.revision != nil)
        if body.isDeleted && unsent != nil { local.ownDeletion = content.latestExistenceStamp.time }
        return OldRecord(local: local, shown: shown)
    }

    private func logChanges(findingRecordsWith sql: String) throws {
        try connection.query(
            #"SELECT type, row, other, "first", firstTime, coalesce(lastTime, firstTime, 0) FROM "$sync.changed""#
        ) { change in
            var note = EditLog.Note(
                entity: change[0].text ?? "", row: change.integer(at: 1), property: EditLog.Note.existence)
            note.firstTime = change.integer(at: 4)
            note.time = change.integer(at: 5)
            note.count = 1
            note.value = change[3]
            if let pair = session.types.pairs[note.entity] {
                let isReversed: Bool = pair.spellings.contains(
                    PairType.Spelling(type: note.entity, isReversed: true))
                let ends: [Int64] =
                    isReversed ? [change.integer(at: 2), note.row] : [note.row, change.integer(at: 2)]
                note.entity = pair.toMany.owner.name
                note.property = pair.toMany.name
                note.row = ends[0]
                note.other = ends[1]
                note.value = .integer(try session.reader.hasPair(pair.toMany.edges, ends[0], ends[1]) ? 1 : 0)
                if try hasRow(ends[0], pair.toMany.owner) && hasRow(ends[1], pair.toMany.destination) {
                    try session.log.put(note)
                }
            } else {
                try logChanges(ofRow: note, try connection.firstRow(sql, [change[0], change[1]], as: read))
            }
        }
    }

    private func hasRow(_ row: Int64?, _ modelClass: _ModelClass) throws -> Bool {
        try row.flatMap { try session.reader.storedValues(in: $0, modelClass.table) } != nil
    }

    private func logChanges(ofRow existence: EditLog.Note, _ old: OldRecord?) throws {
        let key: [SQLValue] = [.text(existence.entity), .integer(existence.row)]
        guard let type = session.types.models[existence.entity] else { return }
        guard let columns = try session.columns(ofRow: existence.row, type) else {
            if old != nil { try logDeletion(existence, type) }
            return
        }
        guard let old else {
            // A row that is older than the triggers has no random number, and is found as one that has no record.
            if !existence.value.isNull { try session.log.put(existence) }
            return
        }
        for property in type.properties {
            let names: [String] = type.field(property).names.reversed()
            guard try isEdited(property, to: columns[property.column], names, in: old) else { continue }
            var note = EditLog.Note(
                entity: type.name, row: existence.row,
                property: session.reader.view.storedName(of: property.name, in: type.name))
            let times: [Int64] = try names.flatMap {
                try connection.integers(
                    #"SELECT time FROM "$sync.edits" WHERE type = ?1 AND row = ?2 AND property = ?3"#,
                    key + [.text($0)])
            }
            note.time = times.max() ?? existence.time
            note.count = 1
            try session.log.put(note)
        }
    }

    private func isEdited(
        _ property: ModelProperty, to column: SQLValue, _ names: [String], in old: OldRecord
    ) throws -> Bool {
        if let link = property as? RelationshipProperty {
            let applied: Int64? = try names.flatMap {
                try connection.integers(
                    #"SELECT applied FROM "$sync.claims" WHERE record = ?1 AND field = ?2 AND applied IS NOT NULL"#,
                    [.text(old.local.name), .text($0)])
            }.first
            return try column.integer != applied && (!column.isNull || hasRow(applied, link.destination))
        }
        guard let attribute = property as? AttributeProperty,
            let value = try? session.files.value(of: column, attribute)
        else { return false }
        let isNew: Bool = session.stage.newFields.contains(
            Stage.Place(owner: old.local.type, field: names.last ?? ""))
        if !isNew, let shown = names.lazy.compactMap({ old.shown[$0] }).first {
            return !value.isSame(as: shown)
        }
        // A default such as `UUID()` cannot be told from a user's value.
        let filler: SQLValue? = try attribute.defaultColumn()
        return try filler == attribute.defaultColumn() && column != filler ?? .null
    }

    private func logDeletion(_ existence: EditLog.Note, _ type: ModelType) throws {
        try session.log.put(existence)
        try connection.query(
            #"SELECT parentEntity, parentRow, link, parentLink, isDirect, rowid FROM "$cascades" WHERE entity = ?1 AND row = ?2"#,
            [.text(type.name), .integer(existence.row)]
        ) { cascade in
            let link: RelationshipProperty? = type.modelClass.toOnes.first {
                type.field($0).names.contains(cascade[2].text ?? "")
            }
            try session.transaction.noteCascade(
                to: existence.row, in: type.modelClass.table,
                from: cascade.integer(at: 4) == 0 ? 0 : cascade.integer(at: 1),
                through: link?.inverse?.path ?? "\(cascade[0].text ?? "").\(cascade[3].text ?? "")")
            // The row may have been moved since its last capture. The cascade kept its place.
            guard let link, cascade.integer(at: 4) != 0 else { return }
            let tied: [(String, SQLValue)] = try connection.rows(
                #"SELECT name, value FROM "$cascades.values" WHERE cascade = ?1"#, [cascade[5]]
            ) { ($0[0].text ?? "", $0[1]) }
            for (property, value) in tied + [(link.name, cascade[1])] {
                var note: EditLog.Note = existence
                note.property = property
                note.value = value
                try session.log.put(note)
            }
        }
    }
}
