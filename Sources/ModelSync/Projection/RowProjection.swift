import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Gives a live record its row, and the row the record's attributes. It writes through no context, so no rule runs.
struct RowProjection {
    private let session: Session

    init(_ session: Session) {
        self.session = session
    }

    /// Returns whether it inserted the row.
    ///
    /// A row keeps what it has in place of a value that it cannot take. A new row waits until it can show whole.
    func write(_ record: LocalRecord) throws -> Bool {
        guard let type = session.types.models[record.type] else { return false }
        try session.backlog.clear(record.name, .projection)
        guard record.hasValues, record.isShown || !record.isDead else { return false }
        let table: Table = type.modelClass.table
        let old: [SQLValue]? =
            try record.isShown ? record.row.flatMap { try session.columns(ofRow: $0, type) } : nil
        let concrete: ConcreteClass? = type.concreteClass(of: record.content)
        guard old != nil || concrete != nil else {
            holdUnseen(record)
            return false
        }
        guard try old != nil || canShow(record, type) else { return false }
        var values: [SQLValue] = Array(repeating: .null, count: table.columns.upperBound)
        var changed: [Int] = []
        for attribute in type.modelClass.attributes where concrete.map(attribute.belongs) ?? true {
            guard let column = try column(for: attribute, of: record, type, replacing: old?[attribute.column])
            else { continue }
            values[attribute.column] = column
            changed.append(attribute.column)
        }
        if let row = record.row, old != nil {
            try session.transaction.update(row, in: table, columns: changed) { values[$0] }
            return false
        }
        // A link that no other record can contest goes in with the row.
        for link in type.modelClass.toOnes where !link.isOneToOne {
            values[link.column] = SQLValue(
                try session.shown(record.link(type.field(link)), as: link.destination)?.row)
        }
        let row: Int64 = try record.row ?? session.transaction.reserveRow(in: table)
        try session.transaction.insert(row, into: table) { values[$0] }
        session.records.show(record, asRow: row, type)
        return true
    }

    /// A record of a subclass that this version lacks has no row. It had one if a migration has dropped the subclass.
    private func holdUnseen(_ record: LocalRecord) {
        guard record.isShown else { return }
        record.flags.remove(.isShown)
        record.row = nil
        session.records.save(record)
    }

    private func canShow(_ record: LocalRecord, _ type: ModelType) throws -> Bool {
        let content: Record = record.content
        for attribute in type.modelClass.attributes {
            guard let cell = content[type.field(attribute)], !attribute.accepts(cell.value) else { continue }
            try reportMisfit(cell, attribute, in: record, failsSync: true)
            return false
        }
        for link in type.modelClass.toOnes {
            guard case .data = content[type.field(link)]?.value else { continue }
            let problem = RecordProblem(
                "it is malformed: its \(link.path) is not a link", property: link.name)
            try session.report(problem, in: record.name, type: type.name, .projection)
            return false
        }
        guard record.flags.contains(.hasLargeValues) else { return true }
        let values: [LargeValue] = type.modelClass.attributes.compactMap {
            content[type.field($0)]?.value.large
        }
        guard try !values.allSatisfy(session.files.has) else { return true }
        // Those that are here are wanted too, or they would be removed before the others came.
        for value in values { try session.backlog.want(value, for: record.name) }
        return false
    }

    /// Returns `nil` if the row is to keep what it has.
    private func column(
        for attribute: AttributeProperty, of record: LocalRecord, _ type: ModelType, replacing old: SQLValue?
    )
        throws -> SQLValue?
    {
        let field: Field = type.field(attribute)
        if let problem = session.unreadable[record.name]?.first(where: { $0.attribute === attribute })?
            .problem
        {
            try session.report(problem, in: record.name, type: type.name, .projection)
            return nil
        }
        guard let cell = record.content[field], !session.stage.isOutdated(field, of: record) else {
            let column: SQLValue = try old ?? attribute.defaultColumn() ?? .null
            try adopt(column, for: attribute, of: record, field)
            return old == nil ? column : nil
        }
        if let old {
            if (try? session.files.value(of: old, attribute))?.isSame(as: cell.value) == true { return nil }
            guard attribute.accepts(cell.value) else {
                let mayFit: Bool = attribute.couldSuitAnotherVersion(cell, than: session.stage.version)
                try reportMisfit(cell, attribute, in: record, failsSync: !mayFit)
                return nil
            }
        }
        if let column = try session.files.column(for: cell.value, attribute, in: session.transaction) {
            return column
        }
        if let value = cell.value.large, !record.isDead { try session.backlog.want(value, for: record.name) }
        return nil
    }

    /// The record has no value for the attribute, since a version that lacks it made the record. Every device then shows
    /// the default, unless that is like `UUID()`. Such a value is written weakly, so that the devices agree on one.
    private func adopt(
        _ column: SQLValue, for attribute: AttributeProperty, of record: LocalRecord, _ field: Field
    ) throws {
        guard try record.content[field] != nil || column != attribute.defaultColumn() ?? .null,
            attribute.isOptional || !column.isNull,
            let value = try? session.files.value(of: column, attribute)
        else { return }
        session.stage.didWrite(field, of: record.name)
        try session.edit(record) { $0.write([(field, value)], session.stage.weakEdit) }
    }

    private func reportMisfit(
        _ cell: Cell, _ attribute: AttributeProperty, in record: LocalRecord, failsSync: Bool
    ) throws {
        let reason: String =
            attribute.couldSuitAnotherVersion(cell, than: session.stage.version)
            ? "this version of the app cannot read its \(attribute.path)"
            : "it is malformed: its value does not fit \(attribute.path)"
        try session.report(
            RecordProblem(reason, property: attribute.name), in: record.name, type: record.type, .projection,
            failsSync: failsSync)
    }
}
