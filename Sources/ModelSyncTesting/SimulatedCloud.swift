import ModelSync
import OrderingCore
import SwiftData
import SwiftDataSQLite

/// A cloud for tests: real stores and the real sync engine, with delivery that a seed decides.
///
/// ```swift
/// let cloud = SimulatedCloud(seed: 1, merge: .fields)
/// let phone = try cloud.makeDevice(for: Playlist.self)
/// let tablet = try cloud.makeDevice(for: Playlist.self)
/// phone.context.insert(Playlist())
/// try await cloud.settle()
/// ```
@MainActor
public final class SimulatedCloud {
    /// What happens when two devices change one record. Which of these CloudKit does is not documented.
    public enum MergeRule: CaseIterable, Sendable {
        /// Each field merges by itself, and a deletion wins over an edit.
        case fields
        /// The later upload replaces the record, even a deleted one.
        case wholeRecord
    }

    /// All that a cloud held at one moment.
    public struct Backup {
        fileprivate let copy: ConnectionBox
    }

    private let cloudKit: CloudKitRules?
    private var random: SplitMix64
    private var madeServer: LocalSyncServer?
    private var devices: [SimulatedDevice] = []
    private let clock = SimulatedClock()

    /// Creates an empty cloud. By default it has all the guarantees of `SyncEngine`.
    ///
    /// - Parameters:
    ///   - seed: Decides the order of delivery.
    ///   - merge: What happens when two devices change one record.
    ///   - keepsIntent: Pass `false` to take away what CloudKit does not promise. The later upload then wins, a cascade
    ///     beats a move, and groups, identities and former names count for nothing. ``MergeRule/wholeRecord`` never has those.
    public init(seed: UInt64, merge: MergeRule = .fields, keepsIntent: Bool = true) {
        random = SplitMix64(seed: seed)
        cloudKit = merge == .fields && keepsIntent ? nil : CloudKitRules(merge)
    }

    /// Adds a device that has an empty store in memory. Devices can have different versions of the models.
    public func makeDevice(for types: any PersistentModel.Type...) throws -> SimulatedDevice {
        try makeDevice(for: Blanks.schema(of: types))
    }

    /// Adds a device that has an empty store in memory.
    public func makeDevice(for schema: Schema) throws -> SimulatedDevice {
        try addDevice(schema, migrationPlan: nil, copying: nil)
    }

    /// Adds a device whose store is a copy of what another has saved, as after a restore onto a new phone.
    public func makeDevice(copying original: SimulatedDevice) throws -> SimulatedDevice {
        let container: ModelContainer = original.context.container
        return try addDevice(container.schema, migrationPlan: container.migrationPlan, copying: original)
    }

    /// Opens what a device has saved with another version of the models, and returns the device that takes its place.
    public func upgrade(
        _ device: SimulatedDevice, to schema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)? = nil
    ) throws -> SimulatedDevice {
        let successor: SimulatedDevice = try addDevice(schema, migrationPlan: migrationPlan, copying: device)
        devices.removeAll { $0 === device }
        return successor
    }

    /// The records that the cloud has now, deleted ones too.
    public func records() async throws -> [SyncRecord] {
        var page = ChangePage(records: [], token: "0", hasMore: true)
        var all: [SyncRecord] = []
        while page.hasMore {
            page = try await server().changes(since: page.token, limit: SyncRecord.batchLimit)
            all += page.records
        }
        return all
    }

    /// Returns all that the cloud holds now.
    public func backUp() async throws -> Backup {
        let backup = Backup(copy: ConnectionBox(try Connection(path: nil)))
        try await server().copy(with: backup.copy, restoring: false)
        return backup
    }

    /// Takes the cloud back to a backup. A device that finds that the cloud has lost something sends that again.
    public func restore(_ backup: Backup) async throws {
        try await server().copy(with: backup.copy, restoring: true)
        for device in devices { device.cloudWasRestored() }
    }

    /// Saves, pushes and pulls, in a seeded order of devices, until every device has everything.
    ///
    /// - Throws: A `SyncError` if some records still do not sync then.
    public func settle() async throws {
        var isMoving: Bool = true
        var problem: SyncError?
        while isMoving {
            isMoving = false
            problem = nil
            for device in devices.shuffled(using: &random) {
                if try await device.push() > 0 { isMoving = true }
                do {
                    if try await device.pull() > 0 { isMoving = true }
                } catch let error as SyncError where error.kind == .badRecords {
                    // Another device may yet send a large value that the cloud has lost.
                    problem = error
                }
            }
            isMoving = try isMoving || devices.contains { try $0.isBusy }
        }
        if let problem { throw problem }
    }

    private func server() throws -> LocalSyncServer {
        let server: LocalSyncServer = try madeServer ?? Blanks.server()
        madeServer = server
        return server
    }

    private func addDevice(
        _ schema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)?, copying original: SimulatedDevice?
    ) throws -> SimulatedDevice {
        let device = try SimulatedDevice(
            schema, migrationPlan: migrationPlan, copying: original, server: server(), cloudKit: cloudKit,
            clock: clock,
            seed: random.next())
        devices.append(device)
        return device
    }
}
