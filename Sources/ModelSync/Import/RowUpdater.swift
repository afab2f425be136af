import SwiftData
import SwiftDataSQLite

/// Saves a record that sync has changed, and brings its row into line.
struct RowUpdater {
    let session: Session

    func save(_ record: inout LocalRecord, replacing old: LocalRecord?) throws {
        try session.backlog.clear(record.name, upTo: record.content.version)
        if let type = session.types.models[record.content.type] {
            try updateRow(of: &record, type, from: old?.row == nil ? nil : old)
            try session.revival.checkChildren(of: record, type, in: session)
        } else if old?.content.isDeleted != record.content.isDeleted {
            for field in [RecordTypes.ownerField, RecordTypes.targetField] {
                let link: LinkField = LinkField(record: record.name, type: record.content.type, field: field)
                try session.links.claim(
                    link, record.content.isDeleted ? nil : record.content.fields[field]?.link)
            }
        }
        try session.records.save(record)
    }

    /// Deletes the rows that were kept in case the rest of the download overruled their deletion.
    func deleteLeavingRows() throws {
        for name in try session.records.takeLeaving() {
            guard var record = try session.records.record(named: name), record.content.isDeleted,
                let type = session.types.models[record.content.type]
            else { continue }
            guard record.unsentLargeFields.isEmpty else {
                // The row has the only copy, until that is uploaded.
                try session.records.noteLeaving(name)
                continue
            }
            try session.backlog.clear(name, upTo: record.content.version)
            try deleteRow(of: &record, type)
            try session.records.save(record)
        }
    }

    private func deleteRow(of record: inout LocalRecord, _ type: ModelType) throws {
        guard let row = record.row else { return }
        try session.rows.delete(type.modelClass, row)
        try session.releaseRow(of: &record, type.modelClass)
    }

    private func updateRow(of record: inout LocalRecord, _ type: ModelType, from old: LocalRecord?) throws {
        guard !record.content.isDeletedForGood else { return try deleteRow(of: &record, type) }
        if record.content.isDeleted {
            guard record.row != nil else { return }
            try session.records.noteLeaving(record.name)
        }
        var columns: [Int: SQLValue] = try changedColumns(of: &record, type, from: old?.shown)
        if let row = record.row {
            try session.rows.update(type.modelClass, row, columns)
        } else {
            // A link that no other record can contest goes in with the row, if its target has arrived.
            for toOne in type.modelClass.toOnes where !toOne.isOneToOne && old == nil {
                columns[toOne.column] = try record.content.fields[type.field(toOne)]?.link
                    .flatMap { try session.records.row(of: $0, type: toOne.destination.name) }.map(
                        SQLValue.integer)
            }
            record.row = try session.rows.insert(type.modelClass, columns)
            try session.links.rowChanged(of: record.name)
        }
        for toOne in type.modelClass.toOnes {
            let target: String? = record.content.fields[type.field(toOne)]?.link
            guard target != old?.content.fields[type.field(toOne)]?.link else { continue }
            try session.links.claim(
                LinkField(record: record.name, type: type.name, field: toOne.name), target,
                applied: columns[toOne.column].map(\.integer), isFirst: old == nil)
        }
    }

    /// The columns to write. A field that the row cannot take stays in the record, and the row keeps what it has.
    private func changedColumns(
        of record: inout LocalRecord, _ type: ModelType, from shown: [String: FieldValue]?
    ) throws
        -> [Int: SQLValue]
    {
        var columns: [Int: SQLValue] = [:]
        record.substitutes = [:]
        for attribute in type.modelClass.attributes {
            let key: String = type.field(attribute)
            // An earlier version of the app does not send the attributes that it lacks.
            let field: FieldValue = try record.content.fields[key] ?? shown?[key] ?? attribute.defaultField
            record.content.fields[key] = field
            guard shown?[key]?.isSame(as: field) != true else { continue }
            if !attribute.accepts(field) {
                try session.report(
                    MalformedRecord(misfitOf: attribute, field), in: record.name, type: type.name,
                    row: record.row,
                    failsSync: !attribute.couldBeNewer(field))
            } else if let column = try session.files.column(
                for: field, of: attribute, in: session.rows.transaction)
            {
                columns[attribute.column] = column
                continue
            } else if let value = field.large {
                try session.backlog.want(value, for: record.name)
            }
            let substitute: FieldValue = try shown?[key] ?? attribute.defaultField
            record.substitutes[key] = substitute
            if shown == nil { columns[attribute.column] = substitute.value }
        }
        return columns
    }
}
