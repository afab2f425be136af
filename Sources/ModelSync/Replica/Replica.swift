import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite

/// A store's side of sync. Each method is one transaction, so a crash between two loses nothing.
///
/// The store's rows are always what its records say, apart from the rows that triggers have noted as
/// changed. So each transaction first captures those into records, and only then takes anything in.
package final class Replica: @unchecked Sendable {
    /// The most problems that are listed.
    private static let problemLimit: Int = 1_000

    let store: Store
    let types: RecordTypes
    /// The most bytes of an external value that stay in its record.
    let inlineLimit: Int
    let arrivals: Broadcast<SyncEvent> = Broadcast()
    private let database: Database
    private let rule: ConflictRule

    package init(
        _ container: ModelContainer, storeName: String? = nil, rule: ConflictRule = .intent, inlineLimit: Int
    ) throws {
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
        let stored: String? = try container.database.read(from: part.store) {
            try $0.connection.has("$sync.state") ? RecordTable($0).state("former") : nil
        }
        let planned: FormerNames = container.plannedVersions.reversed().reduce(FormerNames()) {
            $0.advanced(to: $1)
        }
        let former: FormerNames = FormerNames(text: stored ?? "").advanced(to: part.classes)
            .merging(planned.advanced(to: part.classes))
        (self.database, self.store, self.rule, self.inlineLimit) = (
            container.database, part.store, rule, inlineLimit
        )
        self.types = try RecordTypes(part.classes, former: former, rule: rule)
        var unreported: Tally = Tally()
        try transaction(&unreported, isFirst: true) { _ in }
    }

    func state(_ key: String) throws -> String? {
        try read { try RecordTable($0).state(key) }
    }

    /// Has the next sync compare every record with the server's. It can then be another server, or must be the same.
    package func forgetRevisions(andServer: Bool) throws {
        try writeTables { records in
            try records.forgetRevisions()
            if andServer { try records.setState("server", to: nil) }
        }
    }

    /// Takes in those of some downloads that are the revision which the device has, and returns the others.
    package func news(among downloads: [SyncRecord]) throws -> [SyncRecord] {
        guard !downloads.isEmpty else { return [] }
        var news: [SyncRecord] = []
        try writeTables { records in
            let echoes: Echoes = Echoes(records.connection)
            for download in downloads {
                try records.revision(of: download.name) == download.revision
                    ? echoes.hear(download.name) : news.append(download)
            }
        }
        return news
    }

    /// Returns how many records are then waiting to be uploaded.
    func captureChanges(_ tally: inout Tally) throws -> Int {
        if try hasUncapturedChanges() { try transaction(&tally) { _ in } }
        return try read { try RecordTable($0).unsentCount() }
    }

    func hasUncapturedChanges() throws -> Bool {
        try read { try !ChangeNotes($0).isEmpty || Installation.isOutdated($0) }
    }

    package func hasUnsentRecords() throws -> Bool {
        try read { try RecordTable($0).hasUnsent() }
    }

    func problems() throws -> [SyncProblem] {
        try read { try Backlog($0.connection).problems(limit: Self.problemLimit) }.map { problem, row in
            var problem: SyncProblem = problem
            problem.identifier = types.identifier(ofRow: row, type: problem.model, in: store)
            return problem
        }
    }

    /// Takes in some of a download. Rows that cascades deleted stay until its last part, which may overrule them.
    package func receive(_ records: [SyncRecord], token: String?, isLast: Bool, _ tally: inout Tally) throws {
        guard try !records.isEmpty || token != nil || read({ try RecordTable($0).hasLeaving() })
        else { return }
        try transaction(&tally) { session in
            // Deletions go first, so that an edit can see what it would be left in.
            let mayHaveEdits: Bool = try session.records.hasUnsent()
            let deleted: [Bool] = records.map { mayHaveEdits && RecordContent.isDeletion($0.body) }
            for isDeleted in [true, false] {
                for (record, mark) in zip(records, deleted) where mark == isDeleted {
                    try Importer(session: session).take(record, as: .download)
                }
            }
            try session.revival.run(in: session)
            if isLast {
                try session.revival.endDownload(in: session)
                try RowUpdater(session: session).deleteLeavingRows()
            }
            if let token { try session.records.setState("token", to: token) }
        }
    }

    func read<Result>(_ body: (RowReader) throws -> Result) throws -> Result {
        try explainingErasure { try database.read(from: store, body) }
    }

    /// An engine meets an erased store at its next read, which comes before any write.
    private func explainingErasure<Result>(_ body: () throws -> Result) throws -> Result {
        do {
            return try body()
        } catch {
            guard (try? database.read(from: store) { try $0.connection.has("$sync.state") }) == false else {
                throw error
            }
            throw SyncError(
                .unsupportedContainer,
                "The store was erased, which switched its sync off. Create a new engine.")
        }
    }

    /// A transaction that changes no record's content, and so need capture nothing.
    func writeTables(_ body: (RecordTable) throws -> Void) throws {
        try database.write(to: [store]) { try body(RecordTable($0[0].reader)) }
    }

    func transaction(_ tally: inout Tally, isFirst: Bool = false, _ body: (Session) throws -> Void) throws {
        var result: Tally = tally
        let commit: Commit = try database.write(to: [store], historyAuthor: SyncEngine.historyAuthor) {
            transactions in
            let session: Session = Session(
                transactions[0], types: types, rule: rule, inlineLimit: inlineLimit, tally: tally)
            let installs: Bool = try isFirst || Installation.isOutdated(transactions[0].reader)
            if installs { try Installation(session: session).run() }
            try ChangeCapture.run(in: session)
            try session.revival.run(in: session)
            if installs {
                try Importer(session: session).retry(
                    session.backlog.parkedNames() + session.records.namesWithSubstitutes())
            }
            try body(session)
            try session.revival.run(in: session)
            try session.links.resolve()
            // The triggers have noted sync's own writes too.
            try session.notes.clear()
            result = session.tally
        }
        tally = result
        if arrivals.hasListeners, let event = SyncEvent(commit, types, store) { arrivals.send(event) }
    }
}
