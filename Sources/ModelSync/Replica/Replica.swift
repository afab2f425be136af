import Foundation
import RowStore
import StoreContract
import SwiftData
import SwiftDataSQLite

/// A store's side of sync. Each method is one transaction, so a crash between two loses nothing.
package final class Replica: @unchecked Sendable {
    /// The most problems that are listed.
    private static let problemLimit: Int = 1_000

    let store: Store
    let types: RecordTypes
    /// The most bytes of an external value that stay in its record.
    let inlineLimit: Int
    let arrivals = Broadcast<SyncEvent>()
    private let database: Database
    private let rules: any SyncRules
    /// The store's ``SyncState/Key/enrolment`` when this engine was made, or last moved it.
    private let enrolment = Locked<String?>(nil)

    package init(_ container: ModelContainer, storeName: String?, rules: any SyncRules, inlineLimit: Int)
        throws
    {
        let parts: [(configuration: ModelConfiguration, store: Store, classes: [_ModelClass])] =
            container.storeParts.filter { storeName == nil || $0.configuration.name == storeName }
        guard parts.count == 1, let part = parts.first else {
            let names: String = container.storeParts.map { "\"\($0.configuration.name)\"" }.joined(
                separator: ", ")
            throw SyncError(
                .unsupportedContainer,
                "An engine syncs one store. Pass the name of one configuration as `store:`. The container has \(names)."
            )
        }
        var problems: [String] = SchemaRules.cloudKitProblems(in: part.classes)
        if !part.configuration.allowsSave { problems.append("A read-only store cannot sync.") }
        guard problems.isEmpty else {
            throw SyncError(.unsupportedContainer, problems.joined(separator: "\n"))
        }
        let memory: SchemaAdoption.KnownSchemas = try container.database.read(from: part.store) {
            try SchemaAdoption.KnownSchemas(in: $0.connection)
        }
        self.rules = rules
        self.inlineLimit = inlineLimit
        database = container.database
        store = part.store
        types = try RecordTypes(
            versions: container.plannedVersions + [part.classes], stored: memory.formerNames, rules: rules)
        database.unsavedLinks.isNoting.store(true, ordering: .relaxed)
        var unreported = Tally()
        try transaction(&unreported, isFirst: true) { session in
            let known: String? = try session.state[.enrolment]
            let present: String = known ?? UUID().uuidString
            if known == nil { try session.state.set(.enrolment, to: present) }
            enrolment.withLock { $0 = present }
        }
    }

    func state(_ key: SyncState.Key) throws -> String? {
        try read { try SyncState($0.connection)[key] }
    }

    /// Has the next sync compare every record with the server's.
    package func forgetRevisions() throws {
        try writeTables(Self.forgetRevisions)
    }

    /// Frees the store from its server. Every other engine of the store stops, since its server may be the old one.
    func leaveServer() throws {
        let next: String = UUID().uuidString
        try writeTables { connection in
            try Self.forgetRevisions(connection)
            try SyncState(connection).set(.server, to: nil)
            try SyncState(connection).set(.enrolment, to: next)
        }
        enrolment.withLock { $0 = next }
    }

    /// Returns false if the store has come to have a third server.
    func join(_ server: String, replacing known: String?) throws -> Bool {
        try writeTables { connection in
            guard try SyncState(connection)[.server] == known else { return }
            if known != nil { try Self.forgetRevisions(connection) }
            try SyncState(connection).set(.server, to: server)
        }
        return try state(.server) == server
    }

    /// The number of the last upload that the server has yet to list among its changes.
    func lastAwaitedUpload() throws -> Int64? {
        try read { try AwaitedUploads($0.connection).last }
    }

    func resendUnlisted(upTo upload: Int64?) throws {
        guard let upload, try lastAwaitedUpload() != nil else { return }
        try writeTables { try AwaitedUploads($0).resend(upTo: upload) }
    }

    /// Returns how many records are then waiting to be uploaded.
    func captureChanges(_ tally: inout Tally) throws -> Int {
        if try hasUncapturedChanges() { try transaction(&tally) { _ in } }
        return try read { try RecordTable($0.connection).unsentCount() }
    }

    func hasUncapturedChanges() throws -> Bool {
        try read { try SchemaAdoption.isDue($0) || !EditLog($0).isEmpty }
    }

    package func hasUnsentRecords() throws -> Bool {
        try read { try RecordTable($0.connection).hasUnsent() }
    }

    /// Whether something waits for the end of a download.
    package func awaitsDownload() throws -> Bool {
        try lastAwaitedUpload() != nil || read { try Backlog($0.connection).hasPostponed() }
    }

    func problems() throws -> [SyncProblem] {
        try read { reader in
            try Backlog(reader.connection).problems(limit: Self.problemLimit).map { problem in
                var problem: SyncProblem = problem
                problem.identifier = types.identifier(
                    of: try RecordTable(reader.connection).record(named: problem.record), in: store)
                return problem
            }
        }
    }

    /// Takes in a page of a download. `token` is `nil` if it is the one that the store has.
    func receive(_ records: [Download], token: String?, isLast: Bool, _ tally: inout Tally) throws {
        guard try !records.isEmpty || token != nil || awaitsDownload()
        else { return }
        try transaction(&tally) { session in
            session.tally.report.downloaded += try Receiver(session).take(
                session.hear(records), as: .download)
            try Projection(session).run(
                isLast ? .endOfDownload : .partOfDownload, sparing: database.unsavedLinks.rows)
            if let token { try session.state.set(.token, to: token) }
            guard isLast else { return }
            try session.records.uploads.forgetListed()
            if try session.state[.hasDownloaded] == nil { try session.state.set(.hasDownloaded, to: "1") }
        }
    }

    func read<Result>(_ body: (RowReader) throws -> Result) throws -> Result {
        try explainingErasure {
            try database.read(from: store) { reader in
                let result: Result = try body(reader)
                // No enrolment ever comes back, so the one that is there after the read was there during it.
                try checkEnrolment(in: reader.connection)
                return result
            }
        }
    }

    /// A transaction that changes no record's content, and so need capture nothing.
    func writeTables(_ body: (Connection) throws -> Void) throws {
        _ = try explainingErasure {
            try database.write(to: [store]) { transactions in
                try checkEnrolment(in: transactions[0].reader.connection)
                try body(transactions[0].reader.connection)
            }
        }
    }

    func transaction(_ tally: inout Tally, isFirst: Bool = false, _ body: (Session) throws -> Void) throws {
        var result: Tally = tally
        let commit: Commit = try explainingErasure(if: !isFirst) {
            try database.write(to: [store], historyAuthor: SyncEngine.historyAuthor) { transactions in
                let session = Session(
                    transactions[0], types: types, rules: rules, inlineLimit: inlineLimit,
                    stage: Stage(of: transactions[0].reader.view), tally: tally)
                if !isFirst { try checkEnrolment(in: session.reader.connection) }
                try session.run(isFirst: isFirst, body)
                result = session.tally
            }
        }
        tally = result
        if arrivals.hasListeners, commit.tables.count + commit.pairs.count > 0,
            let event = try read({ try SyncEvent(commit, types, $0) })
        {
            arrivals.send(event)
        }
    }

    private static func forgetRevisions(_ connection: Connection) throws {
        try RecordTable(connection).forgetRevisions()
        try SyncState(connection).set(.token, to: nil)
    }

    private func checkEnrolment(in connection: Connection) throws {
        guard try SyncState(connection)[.enrolment] != enrolment.withLock({ $0 }) else { return }
        throw SyncError(
            .unsupportedContainer,
            "The store was erased, or another engine has moved it to its own server. It may be another account's now, "
                + "so this engine has stopped.")
    }

    private func explainingErasure<Result>(if hasTables: Bool = true, _ body: () throws -> Result) throws
        -> Result
    {
        do {
            return try body()
        } catch {
            guard hasTables,
                (try? database.read(from: store) { try $0.connection.has("$sync.state") }) == false
            else {
                throw error
            }
            throw SyncError(
                .unsupportedContainer,
                "The store was erased, which switched its sync off. Create a new engine.")
        }
    }
}
