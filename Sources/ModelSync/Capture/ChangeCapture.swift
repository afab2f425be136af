import SwiftData
import SwiftDataSQLite

/// Turns the rows that triggers noted into changes of records, by comparing the two.
final class ChangeCapture {
    private let session: Session
    private let deletions: DeletionCapture
    /// The names of rows that have no record yet, by type.
    private var newNames: [String: [Int64: String]] = [:]
    /// The one-to-ones that the user set, and what to.
    private var chosen: [(link: LinkField, target: String?, change: Change)] = []

    private var records: RecordTable { session.records }

    private init(_ session: Session) throws {
        self.session = session
        deletions = try DeletionCapture(session)
    }

    static func run(in session: Session) throws {
        guard try !session.notes.isEmpty else { return }
        try DuplicateMerger(session: session).run()
        try ChangeCapture(session).run()
    }

    private func run() throws {
        let notes: [ChangeNotes.Note] = try session.notes.all()
        var present: [(note: ChangeNotes.Note, type: ModelType)] = []
        let recordedTypes: Set<String> = Set(try Set(notes.lazy.map(\.type)).filter(records.hasRecords))
        for note in notes {
            guard let type = session.types.models[note.type] else { continue }
            guard let values = try session.rows.read(type.modelClass, note.row) else {
                try deletions.add(note)
                continue
            }
            present.append((note, type))
            guard
                try !recordedTypes.contains(note.type)
                    || records.name(ofRow: note.row, type: note.type) == nil
            else { continue }
            // An identity is taken only if the model that has it was given other values since.
            let identity: String? = try type.identityName { .value(values[$0]) }.flatMap {
                try records.row(of: $0, type: note.type) == nil || deletions.isGone($0, type) ? $0 : nil
            }
            newNames[note.type, default: [:]][note.row] =
                identity ?? note.recordName(store: session.store.identity.text, values: values)
        }
        // Pairs go first, while the records of deleted ends still say which rows they had.
        for note in notes {
            if let toMany = session.types.pairs[note.type] { try capturePair(toMany, note) }
        }
        try deletions.run()
        for (note, type) in present { try capture(note, type) }
        for (link, target, change) in chosen { try withdrawClaims(on: link, except: target, change) }
    }

    private func name(ofRow row: Int64, in modelClass: _ModelClass) throws -> String? {
        try newNames[modelClass.name]?[row] ?? records.name(ofRow: row, type: modelClass.name)
    }

    private func capture(_ note: ChangeNotes.Note, _ type: ModelType) throws {
        guard let values = try session.rows.read(type.modelClass, note.row) else { return }
        let newName: String? = newNames[note.type]?[note.row]
        guard
            var record = try newName.map({ try newRecord(named: $0, note) })
                ?? records.record(ofRow: note.row, type: note.type)
        else { return }
        let change: Change = note.change(
            fallback: note.fingerprint(values.columns + [SQLValue(record.revision)]))
        var changed: [ModelProperty] = try captureAttributes(
            values, of: type, into: &record, isNew: newName != nil)
        changed += try captureLinks(values, of: type, into: &record, isNew: newName != nil, change)
        guard newName != nil || !changed.isEmpty else { return }
        let times: [String: Int] =
            newName != nil && note.last == nil
            ? [:] : try session.notes.editTimes(ofRow: note.row, type: note.type)
        if newName != nil {
            record.note(LocalRecord.existence, change)
            changed = changed.filter { times[$0.name] != nil }
        }
        for property in changed.sorted(by: { times[$0.name] ?? 0 < times[$1.name] ?? 0 }) {
            let edit: Change = Change(
                id: change.id, origin: change.origin, time: times[property.name] ?? change.time)
            for field in type.companions(of: property).flatMap(type.fields) { record.note(field, edit) }
        }
        try records.save(record)
        if ModelType.hasIdentity(record.name) && newName != nil {
            try session.links.rowChanged(of: record.name)
        }
    }

    /// A model that has an identity may have had a record before, which was deleted.
    private func newRecord(named name: String, _ note: ChangeNotes.Note) throws -> LocalRecord {
        var record: LocalRecord = LocalRecord(
            name: name, row: note.row, content: RecordContent(type: note.type))
        guard ModelType.hasIdentity(name), let earlier = try records.record(named: name) else {
            return record
        }
        record.revision = earlier.revision
        (record.content.version, record.content.changes) = (earlier.content.version, earlier.content.changes)
        record.content.birth = earlier.content.birth + 1
        record.content.formerCauses = earlier.content.causes
        return record
    }

    private func captureAttributes(
        _ values: RowValues, of type: ModelType, into record: inout LocalRecord, isNew: Bool
    )
        throws -> [ModelProperty]
    {
        var changed: [ModelProperty] = []
        // A required attribute lacks a value only if a build that does not require it left it so.
        for attribute in type.modelClass.attributes where attribute.isOptional || !values[attribute].isNull {
            let key: String = type.field(attribute)
            let field: FieldValue
            do {
                field = try session.files.field(for: values[attribute], of: attribute)
            } catch let error as MalformedRecord {
                try session.report(error, in: record.name, type: type.name, row: record.row)
                continue
            }
            // A migration's default is no change by the user.
            let isChanged: Bool =
                try isNew
                || !field.isSame(
                    as: record.substitutes[key] ?? record.content.fields[key] ?? attribute.defaultField)
            guard isChanged || record.content.fields[key] == nil else { continue }
            for name in type.fields(attribute) { record.content.fields[name] = field }
            record.substitutes[key] = nil
            if isChanged { changed.append(attribute) }
        }
        return changed
    }

    private func captureLinks(
        _ values: RowValues, of type: ModelType, into record: inout LocalRecord, isNew: Bool, _ change: Change
    ) throws -> [ModelProperty] {
        var changed: [ModelProperty] = []
        for toOne in type.modelClass.toOnes {
            let link: LinkField = LinkField(record: record.name, type: type.name, field: toOne.name)
            let targetRow: Int64? = values[toOne].integer
            let old: (target: String?, applied: Int64?) =
                isNew ? (nil, nil) : try session.links.claims.claim(of: link)
            guard targetRow != old.applied else { continue }
            let target: String? = try targetRow.flatMap { try name(ofRow: $0, in: toOne.destination) }
            if toOne.isOneToOne && !isNew { chosen.append((link, target, change)) }
            if targetRow == nil, let row = old.applied,
                deletions.keepsLinks(toRow: row, of: toOne.destination)
            {
                // The delete rule cleared it. As an edit, that would undo another device's move.
                try session.links.claim(link, old.target, applied: .some(nil))
                continue
            }
            for name in type.fields(toOne) { record.content.fields[name] = FieldValue(link: target) }
            try session.links.claim(link, target, applied: .some(targetRow), isFirst: isNew)
            changed.append(toOne)
        }
        return changed
    }

    private func capturePair(_ toMany: RelationshipProperty, _ note: ChangeNotes.Note) throws {
        guard let owner = try name(ofRow: note.row, in: toMany.owner),
            let target = try name(ofRow: note.other, in: toMany.destination)
        else { return }
        // Devices that make the same pair make the same record.
        let name: String = "pair:\(toMany.path):\(owner):\(target)"
        let exists: Bool = try session.rows.hasPair(toMany, note.row, note.other)
        let existing: LocalRecord? = try records.record(named: name)
        guard exists != (existing?.content.isDeleted == false) else { return }
        var record: LocalRecord =
            existing ?? LocalRecord(name: name, content: RecordContent(type: toMany.path))
        record.content.isDeleted = !exists
        record.content.causes =
            exists
            ? [] : deletions.causes(ofPairWith: [(toMany.owner, note.row), (toMany.destination, note.other)])
        record.note(
            LocalRecord.existence,
            note.change(fallback: note.fingerprint([.text(name), SQLValue(record.revision)])))
        for (field, end, row) in [
            (RecordTypes.ownerField, owner, note.row), (RecordTypes.targetField, target, note.other),
        ] {
            record.content.fields[field] = .link(end)
            let link: LinkField = LinkField(record: name, type: toMany.path, field: field)
            try session.links.claim(link, exists ? end : nil, applied: .some(exists ? row : nil))
        }
        try records.save(record)
    }

    /// Without this, a claim that lost earlier would win as soon as the user cleared the winner.
    private func withdrawClaims(on link: LinkField, except target: String?, _ change: Change) throws {
        for rival in try session.links.claimants(of: link) where rival.record != target {
            guard var record = try records.record(named: rival.record),
                let type = session.types.models[rival.type],
                let toOne = type.modelClass.toOnes.first(where: { $0.name == rival.field })
            else { continue }
            for field in type.fields(toOne) {
                record.content.fields[field] = FieldValue(link: nil)
                record.note(field, change)
            }
            try session.links.claim(rival, nil)
            try records.save(record)
        }
    }
}
