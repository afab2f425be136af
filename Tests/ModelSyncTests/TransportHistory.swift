import Foundation
import ModelSync
import OrderingCore
import SwiftData
import SwiftDataSQLite
import Synchronization
import TestSupport
import Testing
import WorkerSupport

/// One seeded history of clips on two devices, with lost and damaged pieces, missing files, restores, broken connections
/// and edits during a transfer.
final class TransportHistory {
    private let seed: UInt64
    private var random: SplitMix64
    private let server: Metered
    private let base: LocalSyncServer
    private let devices: [Device]
    private var backup: ConnectionBox?
    /// Whether the server has lost something that no device can know of until another asks for it.
    private var isHarmed = false
    private var log: [String] = []

    init(seed: UInt64) throws {
        self.seed = seed
        random = SplitMix64(seed: seed)
        let server = try Metered(.local)
        self.server = server
        base = try #require(server.base as? LocalSyncServer)
        devices = try (0..<2).map { _ in try Device(server, model: Clip.self) }
    }

    /// Returns how often a device reported that all was well, and was checked.
    func play() async throws -> Int {
        var checks = 0
        for step in 0..<16 {
            let index = number(2)
            let choice = number(12)
            log.append("\(index):\(choice)")
            switch choice {
            case 0..<4: try Self.edit(devices[index].context.container, number(1_000), step)
            case 4, 5: try await harm()
            case 6: try await backUpOrRestore()
            default: if try await sync(devices[index], step) { checks += try await check(devices[index]) }
            }
        }
        for _ in 0..<3 { for device in devices { _ = await device.failure() } }
        #expect(try devices[0].clips == devices[1].clips, "seed \(seed): \(log)")
        #expect(devices.allSatisfy { $0.engine.status.problems.isEmpty }, "seed \(seed): \(log)")
        return checks
    }

    private func number(_ count: Int) -> Int { .random(in: 0..<count, using: &random) }

    /// There are few videos, so rows share them.
    private static func edit(_ container: ModelContainer, _ choice: Int, _ step: Int) throws {
        let context = ModelContext(container)
        let all = try context.all(Clip.self).sorted { $0.caption < $1.caption }
        let video = Data(count: choice % 5 == 0 ? LargeValue.pieceSize + 9 : 2_000, seed: choice / 5 % 3)
        let clip = all.isEmpty ? nil : all[choice / 100 % all.count]
        switch (choice / 15 % 6, clip) {
        case (0, let clip?): context.delete(clip)
        case (1, let clip?): clip.caption = "\(step)"
        case (2...3, let clip?): clip.video = video
        default: context.insert(Clip("\(step)", video: video))
        }
        try context.save()
    }

    private func harm() async throws {
        guard
            let value = try await base.largeValues().sorted(by: { $0.text < $1.text }).randomElement(
                using: &random)
        else { return }
        isHarmed = true
        guard number(2) == 0, var piece = try await base.piece(at: value.pieceCount - 1, of: value) else {
            let first = value.pieceCount > 1 ? try await base.piece(at: 0, of: value) : nil
            try await base.remove(value)
            if let first { try await base.store(first, at: 0, of: value) }
            return
        }
        piece[0] &+= 1
        try await base.store(piece.dropLast(number(2)), at: value.pieceCount - 1, of: value)
    }

    private func backUpOrRestore() async throws {
        let copy = try backup ?? ConnectionBox(Connection(path: nil))
        try await base.copy(with: copy, restoring: backup != nil)
        backup = copy
    }

    /// Returns whether the device then reports nothing waiting, and no problem.
    private func sync(_ device: Device, _ step: Int) async throws -> Bool {
        let trouble = number(6)
        let choice = number(1_000)
        let isEdited = Atomic(false)
        if trouble == 0 { try device.hideFiles(true) }
        server.allowedPieces.store(trouble == 1 ? choice % 3 : .max, ordering: .relaxed)
        do {
            try await device.engine.sync { [container = device.context.container] report in
                guard trouble == 2, report.largeValueBytes > 0, !isEdited.exchange(true, ordering: .relaxed)
                else { return }
                #expect(throws: Never.self) { try Self.edit(container, choice, step) }
            }
        } catch let error as SyncError where [.badRecords, .unreachable].contains(error.kind) {}
        try device.hideFiles(false)
        server.allowedPieces.store(.max, ordering: .relaxed)
        log[log.count - 1] += "/\(trouble)"
        let status = device.engine.status
        return status.waiting == 0 && status.problems.isEmpty && status.error == nil
    }

    private func check(_ device: Device) async throws -> Int {
        let newcomer = try Device(server, model: Clip.self)
        for _ in 0..<(isHarmed ? 2 : 0) where await newcomer.failure() != nil { try await device.sync() }
        try await newcomer.sync()
        #expect(try newcomer.clips == device.clips, "seed \(seed): \(log)")
        return 1
    }
}
