import Foundation
import ModelSync
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing
import WorkerSupport

@MainActor @Suite struct RecentlyDeletedTests {
    func names(on device: SimulatedDevice) throws -> [String] {
        try device.engine.recentlyDeleted().map {
            $0.value(for: \Card.name) ?? $0.value(for: \Board.name) ?? $0.model
        }
    }

    func restoreAll(on device: SimulatedDevice) throws {
        for deleted in try device.engine.recentlyDeleted() { try device.engine.restore(deleted) }
    }

    @Test(arguments: Race.forms, [true, false]) func aListComesBackWithItsRowsOnEitherDevice(
        form: Form, onPhone: Bool
    ) async throws {
        let race = try await Race(form)
        let device = onPhone ? race.phone : race.tablet
        let id = try device.context.only(Board.self) { $0.name == "P" }.persistentModelID
        try race.deleteP(on: race.phone)
        #expect(try await race.result() == ["Q: Z"])
        #expect(try names(on: device) == ["P"])
        #expect(try device.engine.restore(device.engine.recentlyDeleted()[0]) == id)
        #expect(try race.text(on: device) == "P: A B C, Q: Z")
        #expect(try await race.result() == ["P: A B C, Q: Z"])
        #expect(try names(on: race.phone) + names(on: race.tablet) == [])
    }

    @Test(arguments: Race.forms, [(true, true), (true, false), (false, true), (false, false)])
    func restoringARowGivesTheEditThatLostToItsDeletion(form: Form, way: (onPhone: Bool, phoneIsFirst: Bool))
        async throws
    {
        let race = try await Race(form, phoneIsFirst: way.phoneIsFirst)
        try race.pair.list(race.phone).delete(race.pair.card("B", on: race.phone))
        try race.phone.context.save()
        try race.rename("B", to: "new", on: race.tablet)
        #expect(try await race.result() == ["P: A C, Q: Z"])
        #expect(try names(on: race.tablet) == ["new"])
        try restoreAll(on: way.onPhone ? race.phone : race.tablet)
        #expect(try await race.result() == ["P: A new C, Q: Z"])
    }

    @Test func aRemovedRowIsListedAsItsItemAndLeavesNoValueOnTheServer() async throws {
        let race = try await Race(.cascading)
        try race.rename("B", to: "secret", on: race.phone)
        try await race.pair.cloud.settle()
        try race.pair.list(race.phone).remove(atOffsets: [1])
        try await race.pair.cloud.settle()
        #expect(
            try await !race.pair.cloud.records().contains {
                $0.body.firstRange(of: Data("secret".utf8)) != nil
            })
        #expect(try names(on: race.tablet) == ["secret"])
        try restoreAll(on: race.tablet)
        #expect(try await race.result() == ["P: A secret C, Q: Z"])
    }

    @Test(arguments: Race.forms) func aRowWhoseInsertionWasUndoneComesBackInItsPlace(form: Form) async throws
    {
        let race = try await Race(form)
        try race.pair.list(race.phone).insert(Card("N"), at: 1)
        try await race.pair.cloud.settle()
        race.undoManager.undo()
        #expect(try await race.result() == ["P: A B C, Q: Z"])
        try restoreAll(on: race.phone)
        #expect(try await race.result() == ["P: A N B C, Q: Z"])
    }

    @Test(arguments: Race.forms) func aRowBringsBackItsOwnerButNotItsNeighbours(form: Form) async throws {
        let race = try await Race(form)
        try race.pair.list(race.phone).delete(race.pair.card("B", on: race.phone))
        try race.phone.context.save()
        try race.deleteP(on: race.phone)
        #expect(try names(on: race.phone) == ["P", "B"])
        try race.phone.engine.restore(race.phone.engine.recentlyDeleted()[1])
        #expect(try await race.result() == ["P: B, Q: Z"])
        #expect(try names(on: race.tablet).sorted() == ["A", "C"])
    }

    @Test(arguments: Race.forms) func aBackupThatIsRestoredHasTheListToRestore(form: Form) async throws {
        let race = try await Race(form)
        let backup = try race.pair.cloud.makeDevice(copying: race.phone)
        try race.deleteP(on: race.phone)
        for device in [race.phone, race.tablet] {
            try await device.sync()
            try await device.engine.reclaimSpace(unusedFor: .zero)
            #expect(try names(on: device) == [])
        }
        try await backup.sync()
        try restoreAll(on: backup)
        #expect(try await race.result() == ["P: A B C, Q: Z"])
    }

    @Test(arguments: [0, 1]) func aModelWithAnIdentityComesBackWithItsLinksAndPairs(restorer: Int)
        async throws
    {
        let cloud = SimulatedCloud(seed: 1)
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Tray.self, PantryV1.Shelf.self) }
        let tray = try devices[0].context.saved(Tray("inbox"))
        tray.errands = [Chore("A"), Chore("B")]
        let named = PantryV1.Shelf()
        named.role = "named"
        try devices[0].context.saved(named).fans = [PantryV1.Jar()]
        try await cloud.settle()
        devices[0].context.delete(tray)
        devices[0].context.delete(named)
        try await cloud.settle()
        for deleted in try devices[restorer].engine.recentlyDeleted() {
            try devices[restorer].engine.restore(deleted)
        }
        try await cloud.settle()
        for device in devices {
            #expect(try device.context.only(Tray.self).errands.map(\.name) == ["A", "B"])
            #expect(try device.context.only(PantryV1.Shelf.self).fans?.count == 1)
        }
    }

    @Test(arguments: Race.forms) func anOldListingBringsBackNoRowThatWasDeletedSince(form: Form) async throws
    {
        let race = try await Race(form)
        try race.deleteP(on: race.phone)
        try await race.pair.cloud.settle()
        let listed = try #require(try race.phone.engine.recentlyDeleted().first)
        try restoreAll(on: race.tablet)
        try race.pair.list(race.tablet).delete(race.pair.card("B", on: race.tablet))
        try await race.pair.cloud.settle()
        try race.phone.engine.restore(listed)
        #expect(try await race.result() == ["P: A C, Q: Z"])
    }

    @Test(arguments: Race.forms) func anEditThatWasSavedWithAnUndoOutlastsTheNextDeletion(form: Form)
        async throws
    {
        let race = try await Race(form)
        race.undoManager.beginUndoGrouping()
        try race.deleteP(on: race.phone)
        race.undoManager.endUndoGrouping()
        try await race.pair.cloud.settle()
        race.undoManager.undo()
        race.phone.context.undoManager = nil
        try race.rename("B", to: "b", on: race.phone)
        try race.deleteP(on: race.phone)
        try restoreAll(on: race.phone)
        #expect(try await race.result() == ["P: A b C, Q: Z"])
    }

    @Test func valuesAreKeptFor30Days() async throws {
        let race = try await Race(.direct)
        try race.deleteP(on: race.phone)
        try await race.phone.sync()
        race.phone.clockError = .seconds(29 * 86_400)
        try await race.phone.engine.reclaimSpace()
        #expect(try names(on: race.phone) == ["P"])
        race.phone.clockError = .seconds(31 * 86_400)
        #expect(try names(on: race.phone) == [])
    }

}

@Suite struct DeletedFileTests {
    @Test(arguments: [true, false]) func aLargeValueComesBackAfterTheServerHasReclaimedIt(onDeleter: Bool)
        async throws
    {
        let server = try LocalSyncServer()
        let devices = try (0..<2).map { _ in try Device(server, model: Clip.self) }
        let video = Data(count: 5_000, seed: 1)
        let clip = try devices[0].context.saved(Clip("a", video: video))
        for device in devices { try await device.sync() }
        devices[0].context.delete(clip)
        for device in devices { try await device.sync() }
        let (restorer, other) = onDeleter ? (devices[0], devices[1]) : (devices[1], devices[0])
        #expect(try await other.engine.reclaimSpace(unusedFor: .zero) == video.count)
        #expect(
            try FileManager.default.subpathsOfDirectory(atPath: other.store.url.path + "-external") == [
                "deleted"
            ])
        let reopened = try Device(server, store: restorer.store, model: Clip.self)
        try reopened.engine.restore(reopened.engine.recentlyDeleted()[0])
        for device in [reopened, other] { try await device.sync() }
        #expect(try other.context.only(Clip.self).video == video)
        #expect(try other.context.container.checkIntegrity() == [])
    }

    @Test func erasingAStoreRemovesTheFilesOfDeletedRows() throws {
        let device = try Device(LocalSyncServer(), model: Clip.self)
        device.context.delete(try device.context.saved(Clip("a", video: Data(count: 5_000))))
        try device.context.save()
        #expect(
            try FileManager.default.subpathsOfDirectory(atPath: device.store.url.path + "-external").count
                == 2)
        try device.context.container.erase()
        #expect(
            try FileManager.default.subpathsOfDirectory(atPath: device.store.url.path + "-external") == [])
    }
}
