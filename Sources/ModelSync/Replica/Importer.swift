import Foundation
import SwiftData
import SwiftDataSQLite

/// Merges records from the server into the device's own, and brings the rows into line.
struct Importer {
    /// How a record reached the device.
    enum Route {
        /// In the list of changes, perhaps late or for the second time.
        case download
        /// As the reason that an upload was refused, so it is what the server has now.
        case refusal
        case ownUpload
    }

    private let session: Session
    private let rule: ConflictRule

    private var records: RecordTable { session.records }

    init(_ session: Session, rule: ConflictRule) {
        self.session = session
        self.rule = rule
    }

    func take(_ record: SyncRecord, as route: Route, _ tally: inout Tally) throws {
        guard try record.revision == nil || records.revision(of: record.name) != record.revision else {
            return
        }
        var local: LocalRecord? = try records.record(named: record.name)
        var version: Int?
        do {
            guard var content = try content(of: record, replacing: local) else {
                if route == .refusal {
                    tally.problems[record.name] = "a later release changed it; update this app"
                }
                return
            }
            version = content.version
            guard session.types.knows(content.type) else { return try records.park(record, version: version) }
            let known: Int = local?.content.version ?? 0
            // A download can simply be late. A refusal, or a first contact, shows what the server has now.
            if route != .ownUpload
                && (local?.revision == nil || (route == .refusal && content.version < known))
            {
                local?.noteChanges(missingFrom: content, as: record.revision ?? "")
                content.version = max(content.version, known)
            }
            guard content.version >= known else { return }
            if route != .ownUpload { try session.types.check(content) }
            try merge(content, of: record, into: local)
            if route != .ownUpload { tally.report.downloaded += 1 }
        } catch let error as MalformedRecord {
            // A later version of the app may be able to read it: it could hold a new case of an enum.
            try records.park(record, version: version)
            tally.problems[record.name] = error.reason
        }
    }

    /// Takes in the records that an earlier version of the app could not use.
    func retryParked() throws {
        var unreported: Tally = Tally()
        for name in try records.parkedNames() {
            if let record = try records.parked(name) { try take(record, as: .download, &unreported) }
        }
    }

    /// Returns `nil` if there is nothing to merge.
    private func content(of record: SyncRecord, replacing local: LocalRecord?) throws -> RecordContent? {
        guard !record.body.isEmpty else {
            try records.unpark(record.name, upTo: .max)
            var tombstone: RecordContent? = local?.content
            tombstone?.delete()
            return tombstone
        }
        let content: RecordContent? = try? RecordContent(record.body)
        guard content?.format == RecordContent.currentFormat || !RecordContent.isOfLaterFormat(record.body)
        else {
            try records.park(record, version: nil)
            return nil
        }
        guard local == nil || content == nil || local?.content.type == content?.type else {
            throw MalformedRecord("it is malformed: its type has changed")
        }
        return try content ?? RecordContent(record.body)
    }

    private func merge(_ content: RecordContent, of source: SyncRecord, into local: LocalRecord?) throws {
        var record: LocalRecord = local ?? LocalRecord(name: source.name, content: content)
        let old: RecordContent? = local?.content
        record.rebase(on: content, revision: source.revision, by: rule)
        if let modelClass = session.types.models[content.type] {
            try updateRow(of: &record, modelClass, from: old?.isDeleted == false ? old?.fields : nil)
        } else if old?.isDeleted != record.content.isDeleted {
            for field in [RecordTypes.ownerField, RecordTypes.targetField] {
                let link: LinkField = LinkField(record: record.name, type: content.type, field: field)
                try session.links.claim(
                    link, record.content.isDeleted ? nil : record.content.fields[field]?.link)
            }
        }
        try records.save(record)
        try records.unpark(record.name, upTo: content.version)
    }

    private func updateRow(
        of record: inout LocalRecord, _ modelClass: _ModelClass, from old: [String: FieldValue]?
    ) throws {
        guard !record.content.isDeleted else {
            guard let row = record.row else { return }
            try session.rows.delete(modelClass, row)
            return try session.releaseRow(of: &record, modelClass)
        }
        // An earlier version of the app does not send the attributes that it lacks.
        for attribute in modelClass.attributes where record.content.fields[attribute.name] == nil {
            record.content.fields[attribute.name] = try old?[attribute.name] ?? attribute.defaultField
        }
        let fields: [String: FieldValue] = record.content.fields
        if let row = record.row {
            try session.rows.update(
                modelClass.attributes.filter { fields[$0.name] != old?[$0.name] }, of: modelClass, row, fields
            )
        } else {
            record.row = try session.rows.insert(modelClass, fields)
            try session.links.rowChanged(of: record.name)
        }
        for toOne in modelClass.toOnes where fields[toOne.name]?.link != old?[toOne.name]?.link {
            try session.links.claim(
                LinkField(record: record.name, type: modelClass.name, field: toOne.name),
                fields[toOne.name]?.link)
        }
    }
}

extension Session {
    /// Notes that a record's row is gone: it claims nothing, and claims on it no longer hold.
    func releaseRow(of record: inout LocalRecord, _ modelClass: _ModelClass) throws {
        record.row = nil
        for toOne in modelClass.toOnes {
            try links.claim(
                LinkField(record: record.name, type: modelClass.name, field: toOne.name), nil,
                applied: .some(nil))
        }
        try links.rowChanged(of: record.name)
    }
}
