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
    let uploads: AwaitedUploads
    private var byName: [String: LocalRecord] = [:]
    private var byRow: [Row: LocalRecord] = [:]
    private var dirty: [LocalRecord] = []
    private let newRecords: NewRecords

    init(_ connection: Connection) {
        table = RecordTable(connection)
        uploads = AwaitedUploads(connection)
        newRecords = NewRecords(table)
    }

    subscript(name: String?) -> LocalRecord? {
        get throws {
            guard let name else { return nil }
            if let known = byName[name] { return known }
            try newRecords.flush()
            return try table.record(named: name).map(adopt)
        }
    }

    /// The record that has a row, or last had it.
    func record(ofRow row: Int64, _ type: ModelType) throws -> LocalRecord? {
        let key = Row(type: ObjectIdentifier(type), number: row)
        if byRow[key] == nil {
            try newRecords.flush()
            byRow[key] = try table.record(ofRow: row, type: type.name).map {
                try byName[$0.name] ?? adopt($0)
            }
        }
        return byRow[key].flatMap { $0.row == row ? $0 : nil }
    }

    /// Has a record saved. It is a new one, or one that this gave out.
    func save(_ record: LocalRecord) {
        guard !record.isDirty else { return }
        record.isDirty = true
        dirty.append(record)
        if record.id == nil { byName[record.name] = record }
    }

    /// Saves a new record that the caller is done with.
    func handOver(_ record: LocalRecord) throws {
        try newRecords.append(record)
    }

    func show(_ record: LocalRecord, asRow row: Int64, _ type: ModelType) {
        record.row = row
        record.flags.insert(.isShown)
        record.formerBody = nil
        byRow[Row(type: ObjectIdentifier(type), number: row)] = record
        save(record)
    }

    /// Decodes some records on every core. None is given twice.
    func decode(_ records: [LocalRecord]) {
        _ = records.filter { !$0.isDecoded }.concurrentMap { $0.content.hasValues }
    }

    func flush() throws {
        try newRecords.flush()
        _ = try dirty.filter { $0.body == nil }.concurrentMap { record in Result { try record.encode() } }.map
        { try $0.get() }
        try table.save(exchange(&dirty, with: []))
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

    private func adopt(_ record: LocalRecord) throws -> LocalRecord {
        if let upload = record.awaited, try !uploads.contains(upload) { record.awaited = nil }
        // The server has listed all that was written here, so any device may have seen it.
        if record.awaited == nil && !record.flags.contains(.isUnsent) { record.flags.remove(.isUnseen) }
        byName[record.name] = record
        return record
    }
}
