import Foundation
import SwiftData
import SwiftDataSQLite

/// Merges records from the server into the device's own.
struct Importer {
    /// How a record reached the device.
    enum Route {
        /// In the list of changes, perhaps late or for the second time.
        case download
        /// As the reason that an upload was refused, so it is what the server has now.
        case refusal
    }

    /// A record that replaces a damaged one skips this many versions, since the damaged one's is not known.
    private static let versionLeap: Int = 1 << 16

    let session: Session

    private var records: RecordTable { session.records }

    func take(_ record: SyncRecord, as route: Route) throws {
        let known: String?? = try records.revisionIfKnown(of: record.name)
        guard record.revision == nil || known != .some(record.revision) else {
            return try session.echoes.hear(record.name)
        }
        let local: LocalRecord? = try known == nil ? nil : records.record(named: record.name)
        var content: RecordContent?
        do {
            content = try read(record, replacing: local, route)
            let needsRepair: Bool = unifyNames(in: &content)
            guard let content else { return try session.echoes.hear(record.name) }
            guard session.types.knows(content.type) else {
                try session.echoes.hear(record.name)
                return try session.backlog.park(record, version: content.version)
            }
            // A download can simply be late. A refusal, or a first contact, shows what the server has now.
            guard
                route == .refusal || local?.revision == nil || content.version >= local?.content.version ?? 0
            else { return }
            try session.echoes.hear(record.name)
            if local == nil || content.isPair {
                try session.types.check(content)
                guard try hasLargeValues(of: content, in: record) else { return }
            }
            try merge(content, of: record, into: local, needsRepair: needsRepair)
            session.tally.report.downloaded += 1
        } catch let error as MalformedRecord {
            try session.echoes.hear(record.name)
            try setAside(record, content, local: local, route, error)
        }
    }

    /// Notes that the server has accepted an upload.
    func confirm(_ upload: Upload, as revision: String) throws {
        if let snapshot = upload.snapshot,
            try records.markSent(upload.record, as: revision, ifStill: snapshot)
        {
            try session.echoes.expect(upload.record.name)
            return try session.backlog.clear(upload.record.name, upTo: upload.content.version)
        }
        guard let old = try records.record(named: upload.record.name), old.revision != revision,
            upload.content.version >= old.content.version
        else { return }
        try session.echoes.expect(old.name)
        var record: LocalRecord = old
        // The edits that were made during the upload are this device's latest, whatever the clocks say.
        record.unsent = old.unsent?.mapValues { Change(id: $0.id, origin: $0.id, time: $0.time) }
        record.rebase(on: upload.content, revision: revision, by: session.rule)
        try session.revival.judge(&record, in: session)
        try RowUpdater(session: session).save(&record, replacing: old)
    }

    /// Tries again what of some records could not be taken in before.
    func retry(_ names: [String]) throws {
        for name in names {
            if let parked = try session.backlog.parked(name) { try take(parked, as: .download) }
            guard let old = try records.record(named: name), !old.substitutes.isEmpty,
                session.types.knows(old.content.type)
            else { continue }
            var record: LocalRecord = old
            try RowUpdater(session: session).save(&record, replacing: old)
        }
    }

    /// Returns `nil` if there is nothing to merge.
    private func read(_ record: SyncRecord, replacing local: LocalRecord?, _ route: Route) throws
        -> RecordContent?
    {
        guard !record.body.isEmpty else {
            try session.backlog.clear(record.name, upTo: .max)
            var tombstone: RecordContent? = local?.content
            tombstone?.delete()
            return tombstone
        }
        guard case .content(var content, let hasChecksum) = try RecordContent.read(record.body) else {
            try session.backlog.park(record, version: nil)
            try session.report(
                MalformedRecord("a later release changed it; update this app"), in: record.name,
                type: local?.content.type,
                row: local?.row, failsSync: route == .refusal)
            return nil
        }
        guard local == nil || local?.content.type == content.type else {
            throw MalformedRecord("it is malformed: its type has changed")
        }
        // The first release clears every field of a record that it deletes.
        if !hasChecksum && content.isDeletedForGood && !content.isPair {
            content.birth = local?.content.birth ?? 0
        }
        return content
    }

    /// Returns whether earlier versions of the app read another value than this one does, until it sends the record again.
    private func unifyNames(in content: inout RecordContent?) -> Bool {
        guard content?.isDeletedForGood == false, var unified = content.take() else { return false }
        defer { content = unified }
        return session.types.models[unified.type]?.unifyNames(in: &unified) ?? false
    }

    /// A new row waits until it can show whole.
    private func hasLargeValues(of content: RecordContent, in record: SyncRecord) throws -> Bool {
        guard !content.isDeleted, let type = session.types.models[content.type] else { return true }
        let absent: [LargeValue] = try type.modelClass.attributes.compactMap {
            content.fields[type.field($0)]?.large
        }
        .filter { try session.files.file(holding: $0) == nil }
        guard !absent.isEmpty else { return true }
        try session.backlog.clear(record.name, upTo: content.version)
        try session.backlog.park(record, version: content.version)
        // Those that are here are wanted too, or they would be removed before the others came.
        for value in content.fields.values.compactMap(\.large) {
            try session.backlog.want(value, for: record.name)
        }
        return false
    }

    private func merge(
        _ content: RecordContent, of source: SyncRecord, into local: LocalRecord?, needsRepair: Bool
    ) throws {
        var record: LocalRecord =
            local ?? LocalRecord(name: source.name, revision: source.revision, content: content)
        if local != nil {
            if session.rule == .intent, let type = session.types.models[content.type] {
                try EditReview(session: session, type: type, server: content).prepare(&record)
            }
            record.rebase(on: content, revision: source.revision, by: session.rule)
        }
        if needsRepair { record.markUnsent() }
        try session.revival.judge(&record, in: session)
        try RowUpdater(session: session).save(&record, replacing: local)
    }

    /// Reports a record that cannot be used. If this device has a good copy, that replaces it.
    private func setAside(
        _ record: SyncRecord, _ content: RecordContent?, local: LocalRecord?, _ route: Route,
        _ error: MalformedRecord
    ) throws {
        if var local {
            // Whoever wrote the damaged revision sees that ours lacks its edits, and sends them again. If the server
            // damages those every time, replacing them unasked a second time would never end.
            let (key, lastEdit): (String, String) = (
                "replaced " + record.name, "\(local.content.stamps.values.max() ?? 0)"
            )
            if try route == .refusal || records.state(key) != lastEdit {
                try records.setState(key, to: lastEdit)
                local.revision = record.revision
                local.content.version += Self.versionLeap
                local.markUnsent()
                try records.save(local)
            }
        } else {
            // A later version of the app may be able to read it: it could hold a new case of an enum.
            let isKept: Bool = record.body.count <= 2 * SyncRecord.sizeLimit
            if isKept { try session.backlog.park(record, version: content?.version) }
        }
        try session.report(
            error, in: record.name, type: local?.content.type ?? content?.type, row: local?.row)
    }
}
