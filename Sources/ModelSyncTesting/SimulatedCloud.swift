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
        /// The later upload wins each field that it changed, and a deletion wins over an edit.
        case fields
        /// The later upload replaces the record, even a deleted one.
        case wholeRecord
    }

    /// All that a cloud held at one moment.
    public struct Backup {
        fileprivate let copy: ConnectionBox
    }

    private let rule: ConflictRule
    private var random: SplitMix64
    private var madeServer: LocalSyncServer?
    private var devices: [SimulatedDevice] = []
    private let clock: SimulatedClock = SimulatedClock()

    /// Creates an empty cloud. By default it has all the guarantees of `SyncEngine`.
    ///
    /// - Parameters:
    ///   - seed: Decides the order of delivery.
    ///   - merge: What happens when two devices change one record.
    ///   - keepsIntent: Pass `false` to take away what CloudKit does not promise. A cascade then wins over a move, each
    ///     field merges by itself, and identities and former names count for nothing. ``MergeRule/wholeRecord`` never has those.
    public init(seed: UInt64, merge: MergeRule = .fields, keepsIntent: Bool = true) {
        random = SplitMix64(seed: seed)
        rule = merge == .wholeRecord ? .wholeRecord : keepsIntent ? .intent : .fields
    }

    /// Adds a device that has an empty store in memory. Devices can have different versions of the models.
    public func makeDevice(for types: any PersistentModel.Type...) throws -> SimulatedDevice {
        try makeDevice(for: Blanks.schema(of: types))
    }

    /// Adds a device that has an empty store in memory.
    public func makeDevice(for schema: Schema) throws -> SimulatedDevice {
        try addDevice(schema, copying: nil)
    }

    /// Adds a device whose store is a copy of what another has saved, as after a restore onto a new phone.
    public func makeDevice(copying original: SimulatedDevice) throws -> SimulatedDevice {
        try addDevice(original.context.container.schema, copying: original)
    }

    /// Returns all that the cloud holds now.
    public func backUp() async throws -> Backup {
        let backup: Backup = Backup(copy: ConnectionBox(try Connection(path: nil)))
        try await server().copy(with: backup.copy, restoring: false)
        return backup
    }

    /// Takes the cloud back to a backup. A device rejoins by itself if it finds that the cloud has lost something.
    public func restore(_ backup: Backup) async throws {
        try await server().copy(with: backup.copy, restoring: true)
        for device in devices { device.cloudWasRestored() }
    }

    /// Saves, pushes and pulls, in a seeded order of devices, until every device has everything.
    public func settle() async throws {
        var moved: Int
        repeat {
            moved = 0
            for device in devices.shuffled(using: &random) {
                moved += try await device.push() + device.pull()
            }
        } while try moved > 0 || devices.contains { try $0.hasUploads }
    }

    private func server() throws -> LocalSyncServer {
        let server: LocalSyncServer = try madeServer ?? Blanks.server()
        madeServer = server
        return server
    }

    private func addDevice(_ schema: Schema, copying original: SimulatedDevice?) throws -> SimulatedDevice {
        let device: SimulatedDevice = try SimulatedDevice(
            schema, copying: original, server: server(), rule: rule, clock: clock, seed: random.next())
        devices.append(device)
        return device
    }
}
