import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite

/// A record that is about to be uploaded.
final class Upload {
    let record: SyncRecord
    /// What its body says.
    let content: RecordContent
    let row: Int64?
    /// The device's copy as it was then, if the row shows all of it.
    let snapshot: RecordTable.Snapshot?
    /// The large values that the server must have first.
    var values: [(value: LargeValue, source: ValueSource)] = []
    /// Why it cannot be sent.
    var problem: MalformedRecord?

    init(record: SyncRecord, content: RecordContent, row: Int64?, snapshot: RecordTable.Snapshot?) {
        (self.record, self.content, self.row, self.snapshot) = (record, content, row, snapshot)
    }
}

extension Replica {
    /// The next batch of uploads. It is empty if there are no more.
    func nextUploads(after cursor: inout Int64, sendsLargeValues: Bool) throws -> [Upload] {
        try read { reader in
            try reader.atOneMoment {
                var batch: [Upload] = []
                var bytes: Int = 0
                try RecordTable(reader).forEachUnsent(after: cursor) { local, snapshot in
                    let next: Upload = try upload(
                        of: local, snapshot, reader, sendsLargeValues: sendsLargeValues)
                    (cursor, bytes) = (snapshot.place, bytes + next.record.body.count)
                    batch.append(next)
                    return batch.count < SyncRecord.batchLimit && bytes < SyncRecord.pageBytes
                }
                return batch
            }
        }
    }

    /// Takes in the server's answers. An upload that has a problem has none.
    func settle(_ uploads: [Upload], _ results: [UploadResult], _ tally: inout Tally) throws {
        try transaction(&tally) { session in
            let importer: Importer = Importer(session: session)
            func report(_ problem: MalformedRecord, _ upload: Upload) throws {
                if let record = try session.records.record(named: upload.record.name),
                    !record.content.causes.isEmpty
                {
                    return try lighten(record, in: session)
                }
                try session.report(
                    problem, in: upload.record.name, type: upload.content.type, row: upload.row)
                session.tally.unsendable.insert(upload.record.name)
            }
            for upload in uploads { try upload.problem.map { try report($0, upload) } }
            for (upload, result) in zip(uploads.lazy.filter { $0.problem == nil }, results) {
                let name: String = upload.record.name
                switch result {
                case .accepted(let revision):
                    try importer.confirm(upload, as: revision)
                    session.tally.report.uploaded += 1
                    session.tally.report.waiting = max(0, session.tally.report.waiting - 1)
                case .conflict(let current):
                    session.tally.hasConflicts = true
                    // A download may have brought something later meanwhile.
                    guard try session.records.revision(of: name) == upload.record.revision else { continue }
                    if let current {
                        try importer.take(current, as: .refusal)
                        if try session.records.revision(of: name) == upload.record.revision {
                            if session.tally.problems[name] != nil { session.tally.unsendable.insert(name) }
                        } else if upload.record.revision != nil || !RecordContent.isDeletion(current.body) {
                            // A deletion that a first download left out is never listed.
                            try session.echoes.expect(name)
                        }
                    } else if upload.record.revision != nil {
                        try session.records.forgetRevision(of: name)
                    } else {
                        session.tally.postponed.insert(name)
                    }
                case .rejected(let reason):
                    try report(MalformedRecord("the server refused it: \(reason)"), upload)
                }
            }
        }
    }

    /// No edit can mend a record that a cascade deleted. It gives up its unsent edits, and if that is not enough,
    /// the values that would let it come back.
    private func lighten(_ old: LocalRecord, in session: Session) throws {
        var record: LocalRecord = old
        let edits: [String] = (old.unsent ?? [:]).keys.filter { $0 != LocalRecord.existence }
        session.tally.hasConflicts = true
        guard edits.isEmpty else {
            record.dropEdits(of: edits)
            return try session.records.save(record)
        }
        record.content.delete()
        try RowUpdater(session: session).save(&record, replacing: old)
    }

    private func upload(
        of local: LocalRecord, _ snapshot: RecordTable.Snapshot, _ reader: RowReader, sendsLargeValues: Bool
    ) throws -> Upload {
        var local: LocalRecord = local
        let type: ModelType? = types.models[local.content.type]
        if let type { local.replaceMalformedFields(of: type) }
        let content: RecordContent = local.nextVersion
        let body: Data = content.body()
        let upload: Upload = Upload(
            record: SyncRecord(name: local.name, revision: local.revision, body: body), content: content,
            row: local.row, snapshot: local.substitutes.isEmpty ? snapshot : nil)
        guard let type else { return upload }
        func tooLarge(_ attribute: AttributeProperty?, _ size: Int, _ limit: Int) -> MalformedRecord {
            MalformedRecord(
                "this \(type.name) is too large: \(size) bytes, over the limit of \(limit)"
                    + (attribute.map { ". Its largest value is \($0.path)" } ?? ""), property: attribute?.name
            )
        }
        if body.count > SyncRecord.sizeLimit {
            let largest: AttributeProperty? = type.modelClass.attributes.max {
                content.fields[type.field($0)]?.byteCount ?? 0 < content.fields[type.field($1)]?.byteCount
                    ?? 0
            }
            upload.problem = tooLarge(largest, body.count, SyncRecord.sizeLimit)
        }
        for attribute in type.modelClass.attributes where attribute.kind == .data && local.row != nil {
            guard let value = content.fields[type.field(attribute)]?.large else { continue }
            // An edit of other fields finds the value on the server already, unless it was reclaimed during a deletion.
            let edits: [String: Change] = local.unsent ?? [:]
            guard
                local.revision == nil || edits.isEmpty || edits[LocalRecord.existence] != nil
                    || edits[type.field(attribute)] != nil || !content.spared.isEmpty
            else { continue }
            let limit: Int = sendsLargeValues ? LargeValue.sizeLimit : SyncRecord.sizeLimit
            if value.size > limit { upload.problem = tooLarge(attribute, value.size, limit) }
            if let source = try source(of: value, attribute, row: local.row, type, reader) {
                upload.values.append((value, source))
            }
        }
        // A build that names more attributes may have left an edit of one of those to send.
        let own = Set(type.modelClass.attributes.flatMap(type.fields))
        for case (let field, .large(let value)) in content.fields
        where !own.contains(field) && (local.revision == nil || local.unsent?[field] != nil) {
            if let source = try source(of: value, reader) { upload.values.append((value, source)) }
        }
        return upload
    }

    /// The file of a value that no attribute of the schema holds.
    func source(of value: LargeValue, _ reader: RowReader) throws -> ValueSource? {
        try ValueFiles(reader: reader, inlineLimit: inlineLimit).source(of: value, in: nil)
    }

    func source(
        of value: LargeValue, _ attribute: AttributeProperty, row: Int64?, _ type: ModelType,
        _ reader: RowReader
    ) throws
        -> ValueSource?
    {
        let values: [SQLValue]? = try row.flatMap { try reader.storedValues(in: $0, type.modelClass.table) }
        return try ValueFiles(reader: reader, inlineLimit: inlineLimit).source(
            of: value, in: values?[attribute.column])
    }
}

extension LocalRecord {
    /// An edit of a row sends the row's own value in place of one that no version of the app could read.
    fileprivate mutating func replaceMalformedFields(of type: ModelType) {
        guard !substitutes.isEmpty, let change = unsent?.values.max(by: { $0.time < $1.time }) else { return }
        for attribute in type.modelClass.attributes {
            guard let field = content.fields[type.field(attribute)],
                let own = substitutes[type.field(attribute)],
                !attribute.accepts(field), !attribute.couldBeNewer(field)
            else { continue }
            for name in type.fields(attribute) {
                content.fields[name] = own
                note(name, change)
            }
        }
    }
}

extension FieldValue {
    fileprivate var byteCount: Int { value?.text?.utf8.count ?? value?.blob?.count ?? 0 }
}
