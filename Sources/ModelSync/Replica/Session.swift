import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// What one transaction of a replica works with, and the records that it has changed.
///
/// The store's rows are always what its records say, apart from the edits in its log. So each transaction first captures
/// those into records, then takes in what it came for, and last projects the changed records onto their rows.
///
/// Say that this device has renamed a song, and a download brings another device's move of it:
///
/// 1. At the save, a trigger noted the new title and the time in the `EditLog`. ``Capture`` makes that a cell of the record.
/// 2. ``Receiver`` joins the server's copy with the record, which then has both edits.
/// 3. ``Projection`` writes the position to the row. Links come from the records alone, never from their order of arrival.
/// 4. The join differs from the server's copy, so ``Exchange`` uploads it.
///
/// A lost reply, a copied store and a restored server are all that same case.
final class Session {
    let transaction: Transaction
    let types: RecordTypes
    let rules: any SyncRules
    let records: RecordCache
    let dependents: Dependents
    let backlog: Backlog
    let files: ValueFiles
    let stage: Stage
    var tally: Tally
    /// The names of the records that are still to be projected, and whether the records below each may be affected.
    private(set) var touched = TouchedRecords()
    /// By record: the attributes whose files could not be read. Their edits stay in the log.
    var unreadable: [String: [(attribute: AttributeProperty, problem: RecordProblem)]] = [:]
    private var time: Int64?

    var reader: RowReader { transaction.reader }
    var state: SyncState { SyncState(reader.connection) }
    var log: EditLog { EditLog(reader) }

    /// The store's time, in milliseconds since 1970.
    var now: Int64 {
        get throws {
            if time == nil { time = try log.currentTime }
            return time ?? 0
        }
    }

    init(
        _ transaction: Transaction, types: RecordTypes, rules: any SyncRules, inlineLimit: Int, stage: Stage,
        tally: Tally
    ) {
        self.transaction = transaction
        self.types = types
        self.rules = rules
        self.stage = stage
        self.tally = tally
        records = RecordCache(transaction.reader.connection)
        dependents = Dependents(transaction.reader.connection)
        backlog = Backlog(transaction.reader.connection)
        files = ValueFiles(reader: transaction.reader, inlineLimit: inlineLimit)
    }

    /// Captures the log, and runs `body`, which projects what it changes. `isFirst` for an engine's first transaction.
    func run(isFirst: Bool, _ body: (Session) throws -> Void) throws {
        if stage.time == 0 { stage.time = try EditLog.Note.bounded(now) }
        let adoption: SchemaAdoption? = try SchemaAdoption(self, isFirst: isFirst)
        try log.paused {
            try Capture(self, includingUnrecordedRows: adoption != nil).run()
            try adoption?.finish()
            try Projection(self).run(.local)
            try body(self)
            try records.flush()
        }
    }

    /// Changes a record on this device's own account.
    func edit(_ record: LocalRecord, _ change: (inout Record) throws -> Void) throws {
        let old: Record = record.content
        var new: Record = old
        try change(&new)
        guard new != old else { return }
        if record.revision != nil && !record.isUnsent { record.serverBody = try record.body ?? old.body() }
        record.flags.insert(.serverLacksValues)
        if try replace(record, with: new) { record.flags.insert(.hasLocalChanges) }
    }

    /// Gives a record other content. Returns whether that has another tombstone.
    @discardableResult
    func replace(_ record: LocalRecord, with new: Record) throws -> Bool {
        let old: Record = record.content
        assert(old.type == new.type, "A record cannot change its type.")
        if !record.isShown && record.row != nil && record.formerBody == nil && old.hasValues {
            record.formerBody = try record.body ?? old.body()
        }
        record.content = new
        record.repairs = 0
        records.save(record)
        let differs: Bool = old.tombstone != new.tombstone
        touch(record.name, affectingChildren: differs)
        return differs
    }

    func touch(_ name: String, affectingChildren: Bool = false) {
        touched.insert(name, affectingChildren: affectingChildren)
    }

    func takeTouched() -> TouchedRecords {
        exchange(&touched, with: TouchedRecords())
    }

    /// A row's columns, the identifier first, or `nil` if there is no such row. Files are left unread.
    func columns(ofRow row: Int64, _ type: ModelType) throws -> [SQLValue]? {
        try reader.storedValues(in: row, type.modelClass.table)
    }

    /// The record of a name, if it has a row in a class's table.
    func shown(_ name: String?, as modelClass: _ModelClass) throws -> LocalRecord? {
        try records[name].flatMap { $0.isShown && $0.type == modelClass.name ? $0 : nil }
    }

    func record(ofRow row: Int64?, in modelClass: _ModelClass) throws -> LocalRecord? {
        guard let row, let type = types.models[modelClass.name] else { return nil }
        return try records.record(ofRow: row, type)
    }

    /// Keeps a problem until its step next succeeds. `failsSync` has the present sync throw it, too.
    func report(
        _ error: RecordProblem, in name: String, type: String?, _ step: Backlog.Step, failsSync: Bool = true
    ) throws {
        var problem = SyncProblem(record: name, model: type, property: error.property, reason: error.reason)
        problem.identifier = types.identifier(of: try records[name], in: transaction.store)
        try backlog.keep(problem, step)
        if failsSync { tally.problems[name] = problem }
    }
}

/// Some records' names, each once, in the order in which they came.
struct TouchedRecords {
    private(set) var names: [String] = []
    private var affectsChildren: [String: Bool] = [:]

    func affectsChildren(_ name: String) -> Bool {
        affectsChildren[name] == true
    }

    mutating func insert(_ name: String, affectingChildren: Bool = false) {
        let old: Bool? = affectsChildren.updateValue(affectingChildren, forKey: name)
        if old == nil { names.append(name) }
        if old == true && !affectingChildren { affectsChildren[name] = true }
    }
}
