import Foundation
import SwiftDataSQLite
import SyncMerge

/// The records that one transaction has read or changed. Each is decoded once at most, and encoded once, at the end.
final class RecordCache {
    private struct Row: Hashable {
        let type: ObjectIdentifier
        let number: Int64
    }

    /// How many records it holds before ``trim()`` lets them go.
    private static let limit: Int = 30_000

    let table: RecordTable
    private var byName: [String: LocalRecord] = [:]
    private var byRow: [Row: LocalRecord] = [:]
    private var dirty: [LocalRecord] = []

    init(_ connection: Connection) {
        table = RecordTable(connection)
    }

    subscript(name: String?) -> LocalRecord? {
        get throws {
            guard let name else { return nil }
            if let known = byName[name] { return known }
            let record: LocalRecord? = try table.record(named: name)
            if let record { byName[name] = record }
            return record
        }
    }

    /// The record that has a row, or last had it.
    func record(ofRow row: Int64, _ type: ModelType) throws -> LocalRecord? {
        let key = Row(type: ObjectIdentifier(type), number: row)
        guard let stored = try byRow[key] ?? table.record(ofRow: row, type: type.name) else { return nil }
        let record: LocalRecord = byName[stored.name] ?? stored
        byName[record.name] = record
        byRow[key] = record
        return record.row == row ? record : nil
    }

    /// Has a record saved. It is a new one, or one that this gave out.
    func save(_ record: LocalRecord) {
        guard !record.isDirty else { return }
        record.isDirty = true
        dirty.append(record)
        if record.id == nil { byName[record.name] = record }
    }

    func show(_ record: LocalRecord, asRow row: Int64, _ type: ModelType) {
        record.row = row
        record.flags.insert(.isShown)
        record.formerBody = nil
        byRow[Row(type: ObjectIdentifier(type), number: row)] = record
        save(record)
    }

    /// Decodes some records on every core.
    func decode(_ records: [LocalRecord]) {
        _ = records.concurrentMap { $0.content.hasValues }
    }

    func flush() throws {
        let changed: [LocalRecord] = dirty.filter { $0.body == nil }
        for (record, body) in zip(changed, changed.concurrentMap { record in Result { try record.content.body() } }) {
            record.body = try body.get()
        }
        for record in dirty {
            try table.save(record)
            record.isDirty = false
        }
        dirty = []
    }

    /// Keeps the memory of a large transaction in bounds. Call it only where no record that this gave out is in use.
    func trim() throws {
        if byName.count > Self.limit { try empty() }
    }

    /// Saves and forgets all the records, so that the table can be written directly.
    func empty() throws {
        try flush()
        byName.removeAll(keepingCapacity: true)
        byRow.removeAll(keepingCapacity: true)
    }
}
