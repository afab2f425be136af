import ModelSync
import OrderingCore
import RowStore
import StoreContract
import SwiftData
import SwiftDataSQLite

/// One device of a ``SimulatedCloud``. It is offline except while it pushes, pulls or syncs.
///
/// Its to-many arrays come back shuffled after a save, as Apple's do, so a test cannot lean on their order.
@MainActor
public final class SimulatedDevice {
    /// The device's context. It does not autosave.
    public let context: ModelContext
    /// The device's engine, for its status and for `recentlyDeleted()`. Sync through the device's own calls.
    public let engine: SyncEngine

    /// How far the device's clock is ahead of the true time.
    public var clockError: Duration {
        get { .milliseconds(clockOffset.withLock { $0 }) }
        set { clockOffset.withLock { $0 = newValue / .milliseconds(1) } }
    }

    /// Whether the store was migrated, and so may have more than the schema names.
    let isMigrated: Bool
    let link: SimulatedLink
    private let clockOffset: Locked<Double>
    /// Whether the cloud may have lost something. An engine looks at the changes before it uploads, and so finds out.
    private var isInDoubt: Bool

    var isBusy: Bool {
        get throws { try engine.replica.hasUnsentRecords() || engine.replica.awaitsDownload() }
    }

    init(
        _ schema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)?, copying original: SimulatedDevice?,
        server: LocalSyncServer, cloudKit: CloudKitRules?, clock: SimulatedClock, seed: UInt64
    ) throws {
        var random = SplitMix64(seed: seed)
        var names = SplitMix64(seed: random.next())
        let rules: any SyncRules = cloudKit ?? LaterEditWins()
        let offset = Locked<Double>(original?.clockOffset.withLock { $0 } ?? 0)
        let connection: Connection =
            try original?.context.container.database.stores[0].copyToMemory() ?? Blanks.store(schema, rules)
        connection.replaceFunction("random", argumentCount: 0) { .integer(Int64(bitPattern: names.next())) }
        connection.replaceFunction("julianday", argumentCount: 1) {
            .real(clock.readJulianDay(addingMilliseconds: offset.withLock { $0 }))
        }
        isMigrated = original.map { $0.isMigrated || $0.context.container.schema !== schema } ?? false
        let container = try ModelContainer(
            for: schema, migrationPlan: migrationPlan,
            configurations: [ModelConfiguration(isStoredInMemoryOnly: true)],
            copy: connection, migrates: isMigrated)
        container.database.shuffler = Shuffler(seed: random.next())
        context = ModelContext(container)
        context.autosaveEnabled = false
        clockOffset = offset
        isInDoubt = original?.isInDoubt ?? false
        link = SimulatedLink(to: server, cloudKit: cloudKit, seed: random.next())
        link.flight = original?.link.flight ?? link.flight
        engine = try SyncEngine(
            container: container, store: nil, server: link, options: SyncEngine.Options(), rules: rules)
    }

    /// Saves, uploads, and returns the number of records that the cloud accepted.
    @discardableResult
    public func push() async throws -> Int {
        try context.save()
        return try await connected {
            if isInDoubt { try await link.collect() }
            isInDoubt = false
            return try await engine.exchange { exchange in
                try await exchange.upload()
                return try exchange.tally.result().uploaded
            }
        } ?? 0
    }

    /// Delivers a seeded choice of the waiting records, in any order, and returns how many.
    ///
    /// Now and then a record that came before comes again with them. That is not counted. If some are left waiting, the
    /// download is unfinished, and our engine keeps deleted rows until it ends.
    ///
    /// - Parameter limit: The most records to deliver, or `nil` for all.
    @discardableResult
    public func pull(limit: Int? = nil) async throws -> Int {
        let limit: Int = max(0, limit ?? .max)
        link.recordLimit = limit
        defer { link.recordLimit = .max }
        try await connected { try await engine.exchange { try await $0.downloadAndResend() } }
        try await engine.exchange { exchange in
            try await exchange.downloadLargeValues()
            _ = try exchange.tally.result()
        }
        return limit - max(0, link.recordLimit)
    }

    /// Runs the engine's `sync()` over a connection that breaks, and returns whether it finished. It does not save.
    ///
    /// - Parameter requests: How many requests are answered, each with a few records. The next one gets no reply, although
    ///   the cloud may have stored some of its records. With `nil`, the connection holds.
    @discardableResult
    public func sync(breakingAfter requests: Int? = nil) async throws -> Bool {
        link.requestLimit = requests ?? .max
        defer { link.requestLimit = .max }
        return try await connected { try await engine.syncHere(progress: nil) } != nil
    }

    /// Records that are on their way stay so until the device finds that the cloud has lost some of them.
    func cloudWasRestored() {
        link.flight.delivered = []
        isInDoubt = true
    }

    /// Returns `nil` if the connection broke.
    @discardableResult
    private func connected<Result>(_ body: () async throws -> Result) async throws -> Result? {
        do {
            return try await body()
        } catch let error as SyncError where error.kind == .unreachable {
            return nil
        } catch let error as SyncError where error.kind == .serverReset {
            try engine.replica.forgetRevisions()
            link.flight = SimulatedLink.Flight(pageCount: link.flight.pageCount)
            isInDoubt = false
            return try await connected(body)
        }
    }
}
