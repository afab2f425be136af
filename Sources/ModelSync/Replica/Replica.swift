import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite

/// A store's side of sync. Each method is one transaction, so a crash between two loses nothing.
///
/// The store's rows are always what its records say, apart from the rows that triggers have noted as
/// changed. So each transaction first captures those into records, and only then takes anything in.
package final class Replica: @unchecked Sendable {
    /// An upload's bodies stop at the record that takes them past this.
    private static let batchBytes: Int = 4 << 20

    private let database: Database
    private let store: Store
    private let types: RecordTypes
    private let rule: ConflictRule
    /// Used only under the store's write lock.
    private var random: any RandomNumberGenerator

    package init(
        _ container: ModelContainer, rule: ConflictRule = .fields,
        random: any RandomNumberGenerator = SystemRandomNumberGenerator()
    ) throws {
        var problems: [String] = SchemaRules.cloudKitProblems(in: container.schema.classes)
        if container.database.stores.count != 1 {
            problems.append("Sync needs a container that has one store.")
        }
        if container.configurations.contains(where: { !$0.allowsSave }) {
            problems.append("A read-only store cannot sync.")
        }
        guard problems.isEmpty else {
            throw SyncError(.unsupportedContainer, problems.joined(separator: "\n"))
        }
        self.database = container.database
        self.store = container.database.stores[0]
        self.types = RecordTypes(container.schema)
        self.rule = rule
        self.random = random
        try transaction(preparing: { try Installation($0).run() }) {
            try Importer($0, rule: rule).retryParked()
        }
    }

    func join(serverIdentity: String) throws {
        guard let known = try read({ try $0.state("server") }) else {
            return try transaction { try $0.records.setState("server", to: serverIdentity) }
        }
        guard known == serverIdentity else {
            throw SyncError(
                .serverReset,
                "The server's data was reset, or it is another server than this store synced with. "
                    + "Call rejoin() to merge this device's data into it.")
        }
    }

    func forgetServer() throws {
        try transaction { try $0.records.forgetServer() }
    }

    func token() throws -> String? {
        try read { try $0.state("token") }
    }

    /// Whether a record is anything but the revision that the device has.
    package func isNews(_ record: SyncRecord) throws -> Bool {
        try read { try $0.revision(of: record.name) != record.revision }
    }

    /// Returns how many records are then waiting to be uploaded.
    func captureChanges() throws -> Int {
        try transaction { _ in }
        return try read { try $0.unsentCount() }
    }

    /// The next batch of uploads, or `nil` if there are no more.
    func nextUploads(after cursor: inout Int64, _ tally: inout Tally) throws -> [SyncRecord]? {
        try read { records in
            let waiting: [(id: Int64, name: String)] = try records.unsent(
                after: cursor, limit: SyncRecord.batchLimit)
            guard !waiting.isEmpty else { return nil }
            var batch: [SyncRecord] = []
            var bytes: Int = 0
            for (id, name) in waiting where bytes < Self.batchBytes {
                cursor = id
                guard tally.problems[name] == nil, let local = try records.record(named: name) else {
                    continue
                }
                let body: Data = try local.nextVersion.body()
                guard body.count <= SyncRecord.sizeLimit else {
                    tally.problems[name] =
                        "this \(local.content.type) is too large: \(body.count) bytes, over the limit of \(SyncRecord.sizeLimit)"
                    continue
                }
                batch.append(SyncRecord(name: name, revision: local.revision, body: body))
                bytes += body.count
            }
            return batch
        }
    }

    func settle(_ uploads: [SyncRecord], _ results: [UploadResult], _ tally: inout Tally) throws {
        try transaction { session in
            let importer: Importer = Importer(session, rule: rule)
            for (upload, result) in zip(uploads, results) {
                switch result {
                case .accepted(let revision):
                    try importer.take(
                        SyncRecord(name: upload.name, revision: revision, body: upload.body), as: .ownUpload,
                        &tally)
                    tally.report.uploaded += 1
                    tally.report.waiting = max(0, tally.report.waiting - 1)
                case .conflict(let current):
                    tally.hasConflicts = true
                    if let current {
                        try importer.take(current, as: .refusal, &tally)
                    } else {
                        try session.records.forgetRevision(of: upload.name)
                    }
                case .rejected(let reason):
                    tally.problems[upload.name] = "the server refused it: \(reason)"
                }
            }
        }
    }

    package func receive(_ records: [SyncRecord], token: String?, _ tally: inout Tally) throws {
        try transaction { session in
            let importer: Importer = Importer(session, rule: rule)
            for record in records { try importer.take(record, as: .download, &tally) }
            if let token { try session.records.setState("token", to: token) }
        }
    }

    private func read<Result>(_ body: (RecordTable) throws -> Result) throws -> Result {
        try database.read(from: store) { try body(RecordTable($0.connection)) }
    }

    private func transaction(
        preparing prepare: (Session) throws -> Void = { _ in }, _ body: (Session) throws -> Void
    ) throws {
        try database.write(to: [store]) { transactions in
            let session: Session = Session(transactions[0], types: types)
            try session.connection.withoutTriggers {
                try prepare(session)
                try ChangeCapture(session).run(using: &random)
                try body(session)
                try session.links.resolve()
            }
        }
    }
}

/// The parts that one transaction of a replica works with.
struct Session {
    let store: Store
    /// For sync's own tables. The models' rows are written through ``rows``.
    let connection: Connection
    let types: RecordTypes
    let records: RecordTable
    let rows: ModelRows
    let links: LinkResolver

    init(_ transaction: Transaction, types: RecordTypes) {
        self.store = transaction.store
        self.connection = transaction.reader.connection
        self.types = types
        self.records = RecordTable(connection)
        self.rows = ModelRows(transaction)
        self.links = LinkResolver(
            types: types, records: records, claims: ClaimTable(connection), rows: rows)
    }
}
