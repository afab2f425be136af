import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// A record that is about to be uploaded.
final class Upload {
    /// The device's copy as it was read.
    let local: LocalRecord
    let record: SyncRecord
    /// The large values that the server must have first.
    var values: [(value: LargeValue, source: ValueSource?, attribute: AttributeProperty?)] = []
    /// Why it cannot be sent.
    var problem: RecordProblem?

    /// A dead record goes without its values.
    init(_ local: LocalRecord) throws {
        self.local = local
        let body: Data = try (local.isLive ? local.body : nil) ?? local.content.tombstone.body()
        record = SyncRecord(name: local.name, revision: local.revision, body: body)
    }
}

extension Replica {
    /// The next batch of uploads. It is empty if there are no more.
    func nextUploads(after cursor: inout Int64, sendsLargeValues: Bool) throws -> [Upload] {
        try read { reader in
            try reader.atOneMoment {
                var records: [LocalRecord] = []
                var bytes: Int = 0
                try RecordTable(reader.connection).forEachUnsent(after: cursor) { local in
                    cursor = local.id ?? cursor
                    bytes += local.body?.count ?? 0
                    records.append(local)
                    return records.count < SyncRecord.batchLimit && bytes < SyncRecord.pageBytes
                }
                let batch: [Upload] =
                    try records.allSatisfy(\.isLive)
                    ? records.map(Upload.init)
                    : records.concurrentMap { local in Result { try Upload(local) } }.map { try $0.get() }
                for upload in batch where upload.local.isLive {
                    try prepare(upload, reader, sendsLargeValues: sendsLargeValues)
                }
                return batch
            }
        }
    }

    /// Takes in the server's answers. An upload that has a problem has none.
    func settle(_ uploads: [Upload], _ results: [UploadResult], _ tally: inout Tally) throws {
        try transaction(&tally) { session in
            let number: Int64 = try session.records.uploads.add()
            var awaited: [Int64] = []
            try session.records.empty()
            var accepted: [Download] = []
            var refused: [(upload: Upload, current: SyncRecord?)] = []
            for (upload, result) in zip(uploads.filter { $0.problem == nil }, results) {
                switch result {
                case .accepted(let revision):
                    try session.backlog.clear(upload.record.name, .transfer)
                    if try session.records.table.markSent(upload.local, as: revision, upload: number) {
                        awaited.append(upload.local.id ?? 0)
                    } else if try session.isStillBase(of: upload) {
                        accepted.append(
                            Download(
                                SyncRecord(
                                    name: upload.record.name, revision: revision, body: upload.record.body)))
                    }
                case .conflict(let current):
                    session.tally.hasConflicts = true
                    if try session.isStillBase(of: upload) { refused.append((upload, current)) }
                case .rejected(let reason):
                    upload.problem = RecordProblem("the server refused it: \(reason)")
                }
            }
            let receiver = Receiver(session)
            try receiver.take(accepted, as: .reply(upload: number))
            session.tally.report.downloaded += try receiver.take(
                refused.compactMap(\.current).map(Download.init), as: .reply(upload: number))
            for name in accepted.map(\.source.name) + refused.map(\.upload.record.name) {
                if let record = try session.records[name], record.awaited == number {
                    awaited.append(record.id ?? 0)
                }
            }
            try session.records.uploads.expect(awaited, for: number)
            for (upload, current) in refused {
                try session.noteRefusal(of: upload, hasRecord: current != nil)
            }
            for upload in uploads {
                guard let problem = upload.problem else { continue }
                if try session.takeLargeValuesOut(of: upload) {
                    session.tally.hasConflicts = true
                    continue
                }
                try session.report(problem, in: upload.record.name, type: upload.local.type, .transfer)
                session.tally.unsendable.insert(upload.record.name)
            }
            try Projection(session).run(.partOfDownload)
        }
    }

    /// Checks the sizes, and finds the bytes of the large values. Those that the row never had are left to their own devices.
    private func prepare(_ upload: Upload, _ reader: RowReader, sendsLargeValues: Bool) throws {
        let local: LocalRecord = upload.local
        guard upload.record.body.count > SyncRecord.sizeLimit || local.flags.contains(.hasLargeValues) else {
            return
        }
        let type: ModelType? = types.models[local.type]
        func attribute(in field: String?) -> AttributeProperty? {
            type?.modelClass.attributes.first { type?.field($0).names.contains(field ?? "") == true }
        }
        func refuse(_ field: String?, _ size: Int, _ limit: Int) {
            let attribute: AttributeProperty? = attribute(in: field)
            upload.problem = RecordProblem(
                "this \(local.type) is too large: \(size) bytes, over the limit of \(limit)"
                    + (attribute.map { ". Its largest value is \($0.path)" } ?? ""), property: attribute?.name
            )
        }
        let cells: [String: Cell] = local.content.cells
        if upload.record.body.count > SyncRecord.sizeLimit {
            let sizes: [String: Int] = cells.mapValues { $0.value.spelling?.utf8.count ?? 0 }
            refuse(sizes.max { $0.value < $1.value }?.key, upload.record.body.count, SyncRecord.sizeLimit)
        }
        for (field, cell) in cells {
            guard let value = cell.value.large else { continue }
            let limit: Int = sendsLargeValues ? LargeValue.sizeLimit : SyncRecord.sizeLimit
            if value.size > limit {
                refuse(field, value.size, limit)
            } else if !sendsLargeValues {
                upload.problem = RecordProblem(
                    "it has a large value from an earlier server, and this one is no LargeValueServer",
                    property: attribute(in: field)?.name)
            }
            let source: ValueSource? = try source(of: value, in: local, reader)
            let attribute: AttributeProperty? = attribute(in: field)
            if try source != nil
                || (local.isShown && attribute != nil
                    && !Backlog(reader.connection).names(wanting: value).contains(local.name))
            {
                upload.values.append((value, source, attribute))
            }
        }
    }

    /// Where the bytes of one of a record's large values are, if this device has them.
    func source(of value: LargeValue, in record: LocalRecord, _ reader: RowReader) throws -> ValueSource? {
        let files = ValueFiles(reader: reader, inlineLimit: inlineLimit)
        if let source = try files.source(of: value) { return source }
        // A store in memory has the bytes in the row.
        guard record.isShown, let row = record.row, let type = types.models[record.type] else { return nil }
        return try reader.storedValues(in: row, type.modelClass.table)?.compactMap(\.blob)
            .first { $0.count == value.size && Digest.of($0) == value.digest }.map(ValueSource.data)
    }
}

extension Session {
    /// Whether the record still has the revision that an upload replaced. A download may have brought a later one meanwhile.
    fileprivate func isStillBase(of upload: Upload) throws -> Bool {
        try records[upload.record.name]?.revision == upload.record.revision
    }

    /// A record can be too large because its values were put in it for an earlier server, which took none apart.
    ///
    /// Returns whether it had any such value.
    fileprivate func takeLargeValuesOut(of upload: Upload) throws -> Bool {
        guard upload.record.body.count > SyncRecord.sizeLimit, let record = try records[upload.record.name],
            record.isShown, let row = record.row, let type = types.models[record.type],
            let columns = try columns(ofRow: row, type)
        else { return false }
        var found: Bool = false
        for attribute in type.modelClass.attributes where attribute.isExternal {
            guard let old = record.content[type.field(attribute)]?.value, old.large == nil,
                let new = try? files.value(of: columns[attribute.column], attribute), new.large != nil,
                new.isSame(as: old)
            else { continue }
            try edit(record) { $0.write([(type.field(attribute), new)], .weak(version: stage.version)) }
            found = true
        }
        return found
    }

    /// Sees to it that a record whose refusal brought no progress is not offered in the same way again.
    fileprivate func noteRefusal(of upload: Upload, hasRecord: Bool) throws {
        guard try isStillBase(of: upload), let record = try records[upload.record.name] else { return }
        if hasRecord {
            if tally.problems[record.name] != nil { tally.unsendable.insert(record.name) }
        } else if record.revision != nil {
            record.revision = nil
            records.save(record)
        } else {
            tally.postponed.insert(record.name)
        }
    }
}
