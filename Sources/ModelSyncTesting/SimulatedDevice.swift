import ModelSync
import OrderingCore
import SwiftData

/// One device of a ``SimulatedCloud``. It is offline except while it pushes or pulls.
///
/// Its to-many arrays come back shuffled after a save, as Apple's do, so a test cannot lean on their order.
@MainActor
public final class SimulatedDevice {
    /// The device's context. It does not autosave.
    public let context: ModelContext

    private let server: LocalSyncServer
    private let engine: SyncEngine
    private var random: SplitMix64
    private var token: String?
    /// Records on their way. An old revision can still be here after a newer one has been delivered.
    private var waiting: [SyncRecord] = []
    private var delivered: [SyncRecord] = []

    init(_ schema: Schema, server: LocalSyncServer, rule: ConflictRule, seed: UInt64) throws {
        var random: SplitMix64 = SplitMix64(seed: seed)
        let container: ModelContainer = try ModelContainer(
            for: schema, configurations: ModelConfiguration(isStoredInMemoryOnly: true))
        container.database.shuffler = Shuffler(seed: random.next())
        self.context = ModelContext(container)
        context.autosaveEnabled = false
        self.server = server
        self.engine = SyncEngine(
            replica: try Replica(container, rule: rule, random: SplitMix64(seed: random.next())),
            server: server)
        self.random = random
    }

    /// Saves, uploads, and returns the number of records that the cloud accepted.
    @discardableResult
    public func push() async throws -> Int {
        try context.save()
        var tally: Tally = Tally()
        try await engine.upload(&tally)
        return try tally.result().uploaded
    }

    /// Delivers a seeded choice of the waiting records, in any order, and returns how many.
    ///
    /// Now and then a record that came before comes again with them. That is not counted.
    ///
    /// - Parameter limit: The most records to deliver, or `nil` for all.
    @discardableResult
    public func pull(limit: Int? = nil) async throws -> Int {
        var hasMore: Bool = true
        while hasMore {
            let page: ChangePage = try await server.changes(since: token, limit: SyncRecord.batchLimit)
            waiting += page.records
            (token, hasMore) = (page.token, page.hasMore)
        }
        waiting = try waiting.filter(engine.replica.isNews).shuffled(using: &random)
        let chosen: [SyncRecord] = waiting.suffix(max(0, limit ?? .max))
        waiting.removeLast(chosen.count)
        var records: [SyncRecord] = chosen
        if random.next() % 3 == 0, let again = delivered.randomElement(using: &random) {
            records.append(again)
        }
        delivered = (delivered + chosen).suffix(SyncRecord.batchLimit)
        var tally: Tally = Tally()
        for start in stride(from: 0, to: records.count, by: SyncRecord.batchLimit) {
            try engine.replica.receive(
                Array(records[start...].prefix(SyncRecord.batchLimit)), token: nil, &tally)
        }
        _ = try tally.result()
        return chosen.count
    }
}
