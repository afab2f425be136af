import RowStore
import SwiftData
import SwiftDataSQLite

/// The parts that one transaction of a replica works with.
final class Session {
    let store: Store
    let types: RecordTypes
    let rule: ConflictRule
    let records: RecordTable
    let notes: ChangeNotes
    let backlog: Backlog
    let echoes: Echoes
    let rows: ModelRows
    let files: ValueFiles
    let links: LinkResolver
    let revival: Revival = Revival()
    var tally: Tally

    var view: StoreView { rows.transaction.reader.view }

    init(_ transaction: Transaction, types: RecordTypes, rule: ConflictRule, inlineLimit: Int, tally: Tally) {
        let connection: Connection = transaction.reader.connection
        (self.store, self.types, self.rule, self.tally) = (transaction.store, types, rule, tally)
        records = RecordTable(transaction.reader)
        notes = ChangeNotes(transaction.reader)
        backlog = Backlog(connection)
        echoes = Echoes(connection)
        rows = ModelRows(transaction)
        files = ValueFiles(reader: transaction.reader, inlineLimit: inlineLimit)
        links = LinkResolver(types: types, records: records, claims: ClaimTable(connection), rows: rows)
    }

    /// Notes that a record's row is gone: it claims nothing, and claims on it no longer hold.
    func releaseRow(of record: inout LocalRecord, _ modelClass: _ModelClass) throws {
        (record.row, record.substitutes) = (nil, [:])
        for toOne in modelClass.toOnes {
            try links.claim(
                LinkField(record: record.name, type: modelClass.name, field: toOne.name), nil,
                applied: .some(nil))
        }
        try links.rowChanged(of: record.name)
    }

    /// Keeps a problem until its record next syncs. `failsSync` has the present sync throw it, too.
    func report(_ error: MalformedRecord, in name: String, type: String?, row: Int64?, failsSync: Bool = true)
        throws
    {
        var problem: SyncProblem = SyncProblem(
            record: name, model: type, property: error.property, reason: error.reason)
        problem.identifier = types.identifier(ofRow: row, type: type, in: store)
        try backlog.keep(problem)
        if failsSync { tally.problems[name] = problem }
    }
}

extension RecordTypes {
    func identifier(ofRow row: Int64?, type: String?, in store: Store) -> PersistentIdentifier? {
        row.flatMap { models[type ?? ""]?.modelClass.identifier(ofRow: $0, in: store) }
    }
}
