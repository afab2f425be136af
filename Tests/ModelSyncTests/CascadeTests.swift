import Foundation
import ModelSync
import SwiftData
import TestSupport
import Testing

/// Where a cascade meets large values, identities and migrations.
@Suite struct CascadeTests {
    @Model final class Bin: SyncedModel {
        static var syncIdentity: [PartialKeyPath<Bin>] { [\.role] }

        var name: String = ""
        var role: String = ""
        @Attribute(.externalStorage) var blob: Data?
        @Relationship(deleteRule: .cascade, inverse: \Bin.parent) var children: [Bin]? = []
        var parent: Bin?

        init(_ name: String, role: String = "", in parent: Bin? = nil) {
            self.name = name
            self.role = role
            self.parent = parent
        }
    }

    enum Renamed {
        @Model final class Bin {
            var name: String = ""
            @Relationship(deleteRule: .cascade, originalName: "children", inverse: \Bin.home) var contents:
                [Bin]? = []
            @Relationship(originalName: "parent") var home: Bin?
            init() {}
        }
    }

    let server: LocalSyncServer
    let devices: [Device]
    let old = Data(count: 5_000)
    let new = Data(count: 6_000)

    /// P holds X, which has an identity and a large value, and holds Y.
    init() async throws {
        let server = try LocalSyncServer()
        self.server = server
        devices = try (0..<3).map { _ in try Device(server, model: Bin.self) }
        let middle = Bin("X", role: "x", in: Bin("P"))
        middle.blob = old
        for bin in [Bin("Y", in: middle), Bin("Q")] { devices[0].context.insert(bin) }
        try await sync(0, 1, 2)
    }

    func sync(_ indices: Int...) async throws {
        for index in indices { try await devices[index].sync() }
    }

    func bin(_ name: String, on index: Int) throws -> Bin {
        try devices[index].context.only(Bin.self) { $0.name == name }
    }

    func deletePAndMoveX() throws {
        devices[0].context.delete(try bin("P", on: 0))
        try devices[0].context.save()
        try bin("X", on: 1).parent = bin("Q", on: 1)
        try devices[1].context.save()
    }

    /// What every device shows, a new one too.
    func settled() async throws -> Set<String> {
        let all = try devices + [Device(server, model: Bin.self)]
        for device in all + all { try await device.sync() }
        #expect(all.flatMap(\.engine.status.problems).isEmpty)
        return Set(
            try all.map { device in
                try device.context.all(Bin.self).map {
                    ($0.parent?.name ?? "") + $0.name + ($0.blob.map { "\($0.count)" } ?? "")
                }
                .sorted().joined(separator: " ")
            })
    }

    @Test func aLargeValueSetDuringTheDeletionComesBackWithItsRow() async throws {
        try deletePAndMoveX()
        try bin("X", on: 2).blob = new
        try await sync(0, 2)
        #expect(try devices[2].context.all(Bin.self).count == 1)
        #expect(try await settled() == ["Q QX6000 XY"])
    }

    @Test(arguments: [0, 1], [true, false]) func aLargeValueThatWasNeverSentComesBackWithItsRow(
        first: Int, isCaptured: Bool
    ) async throws {
        try bin("X", on: 0).blob = new
        try devices[0].context.save()
        // A new engine captures the edit.
        if isCaptured { _ = try Device(server, store: devices[0].store, model: Bin.self) }
        try deletePAndMoveX()
        try await sync(first)
        #expect(try await settled() == ["Q QX6000 XY"])
    }

    @Test(arguments: [0, 2]) func anEditThatIsTooLargeDoesNotMakeTheDeletionWin(editor: Int) async throws {
        try bin("Y", on: editor).name = longText("y", count: SyncRecord.sizeLimit)
        #expect(await devices[editor].failure()?.kind == .badRecords)
        try deletePAndMoveX()
        try await sync(0, 2, 1)
        #expect(await devices[editor].failure()?.problems.map(\.property) == ["name"])
        try devices[editor].context.only(Bin.self) { $0.name.count > 1 }.name = "Y"
        #expect(try await settled() == ["Q QX5000 XY"])
    }

    @Test func aValueThatWasReclaimedIsSentAgainByTheMover() async throws {
        try deletePAndMoveX()
        try await sync(0)
        #expect(try await devices[0].engine.reclaimSpace(unusedFor: .zero) == old.count)
        try await sync(1)
        #expect(try await settled() == ["Q QX5000 XY"])
    }

    @Test(arguments: [0, 1]) func makingAnIdentityAgainLosesNothingThatWasMoved(first: Int) async throws {
        try deletePAndMoveX()
        try devices[0].context.saved(Bin("X", role: "x")).blob = old
        try await sync(first)
        #expect(try await settled() == ["Q QX5000 XY"])
    }

    @Test(arguments: [0, 1]) func aDeletionFromBeforeARenameStillLosesToAMove(first: Int) async throws {
        try deletePAndMoveX()
        let upgraded = try Device(server, store: devices[0].store, model: Renamed.Bin.self)
        for device in [first == 0 ? upgraded : devices[1], upgraded, devices[1], upgraded] {
            try await device.sync()
        }
        #expect(
            try upgraded.context.all(Renamed.Bin.self).map { ($0.home?.name ?? "") + $0.name }.sorted() == [
                "Q", "QX", "XY",
            ])
    }

    @Test func aRowMovedJustBeforeTheDeletionComesBackWhereItWasPut() async throws {
        try devices[0].context.saved(Bin("Z", in: bin("P", on: 0)))
        try await sync(0, 1)
        try bin("Z", on: 0).parent = bin("X", on: 0)
        try deletePAndMoveX()
        #expect(try await settled() == ["Q QX5000 XY XZ"])
    }

    @Test func aDuplicateInsideItsNamesakeMakesNoCycle() async throws {
        let first = try bin("X", on: 0)
        try devices[0].context.saved(Bin("X", role: "x")).parent = first
        #expect(try await settled() == ["P PX5000 Q XY"])
    }
}
