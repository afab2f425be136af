import Foundation
import ModelSync
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Model final class Tray: SyncedModel {
    static var syncIdentity: [PartialKeyPath<Tray>] { [\.role] }

    var role: String = ""
    var title: String = ""
    var colour: Int = 0
    var token: String = ""
    @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedChores: [OrderedChore]? = []
    @Relationship(inverse: \Chore.tray) @OrderedRelationship(positionName: "position") var storedErrands:
        [Chore]? = []

    init(_ role: String, title: String = "Inbox", token: String = "") {
        self.role = role
        self.title = title
        self.token = token
    }

    func list(linked: Bool) -> OrderedList<Chore> { linked ? $chores : $errands }

    /// The manual's recipe for CloudKit, or the same by setting each row's owner.
    static func inbox(in context: ModelContext, merges: Bool = true) throws -> Tray? {
        let twins = try context.all(Tray.self).filter { $0.role == "inbox" }
        guard let first = twins.min(by: { $0.token < $1.token }) else { return nil }
        for twin in twins where merges {
            first.$chores.merge(twin.$chores)
            first.$errands.merge(twin.$errands)
        }
        for twin in twins where twin !== first && !merges {
            for entry in twin.orderedChores ?? [] { entry.container = first }
            for errand in twin.storedErrands ?? [] { errand.tray = first }
        }
        return first
    }
}

@Model final class Chore {
    var name: String = ""
    var position: String = ""
    var tray: Tray?
    var superitem: Tray.OrderedChore?

    init(_ name: Character) {
        self.name = String(name)
    }
}

@MainActor @Suite struct IdentityTests {
    let cloud = SimulatedCloud(seed: 1)

    func devices(in cloud: SimulatedCloud, seed: UInt64 = 0) throws -> [SimulatedDevice] {
        try (0..<2).map {
            let device = try cloud.makeDevice(for: Tray.self)
            device.context.container.seedPositions(2 * seed + UInt64($0))
            return device
        }
    }

    @discardableResult
    func makeInbox(on device: SimulatedDevice, _ names: String, linked: Bool = true) -> Tray {
        let tray = Tray("inbox", token: names)
        device.context.insert(tray)
        tray.list(linked: linked).append(contentsOf: names.map(Chore.init))
        return tray
    }

    func shown(on device: SimulatedDevice, linked: Bool = true) throws -> String {
        try device.context.only(Tray.self).list(linked: linked).map(\.name).joined()
    }

    @Test(arguments: [true, false]) func twoDefaultListsBecomeOneWithAllTheRows(linked: Bool) async throws {
        let devices = try devices(in: cloud)
        let trays = zip(devices, ["ABC", "DEF"]).map { makeInbox(on: $0, $1, linked: linked) }
        try devices[0].context.save()
        trays[0].title = "Mine"
        trays[1].colour = 7
        try await cloud.settle()
        #expect(try ["ABCDEF", "DEFABC"].contains(shown(on: devices[0], linked: linked)))
        #expect(try shown(on: devices[0], linked: linked) == shown(on: devices[1], linked: linked))
        #expect(
            trays.map { "\($0.title) \($0.colour) \($0.list(linked: linked).count)" } == [
                "Mine 7 6", "Mine 7 6",
            ])
    }

    @Test(arguments: [true, false]) func aListMadeBesideOneThatHasArrivedJoinsIt(linked: Bool) async throws {
        let devices = try devices(in: cloud)
        makeInbox(on: devices[0], "ABC", linked: linked)
        try await cloud.settle()
        makeInbox(on: devices[1], "DEF", linked: linked)
        try await cloud.settle()
        for device in devices {
            #expect(try ["ABCDEF", "DEFABC"].contains(shown(on: device, linked: linked)))
        }
    }

    @Test(arguments: [0, 1], [true, false]) func aDeletedListCanBeMadeAgainWithoutItsOldRows(
        maker: Int, linked: Bool
    ) async throws {
        let devices = try devices(in: cloud)
        let old = makeInbox(on: devices[0], "ABC", linked: linked)
        try await devices[0].push()
        devices[0].context.delete(old)
        try await devices[0].push()
        makeInbox(on: devices[maker], "DEF", linked: linked)
        try await devices[maker].push()
        try await cloud.settle()
        for device in devices { #expect(try shown(on: device, linked: linked) == "DEF") }
    }

    @Test func modelsWithAnEmptyIdentityStayApart() async throws {
        let devices = try devices(in: cloud)
        for device in devices { device.context.insert(Tray("")) }
        try await cloud.settle()
        #expect(try devices.map { try $0.context.all(Tray.self).count } == [2, 2])
    }

    @Test(
        arguments: [Rule.fields, .wholeRecord], [(true, true), (true, false), (false, true), (false, false)])
    func theRecipeForCloudKitLosesNoRow(rule: Rule, way: (linked: Bool, merges: Bool)) async throws {
        let (linked, merges) = way
        for seed in UInt64(0)..<6 {
            let cloud = rule.cloud(seed: seed)
            let devices = try devices(in: cloud, seed: seed)
            for (device, names) in zip(devices, ["ABC", "DEF"]) {
                makeInbox(on: device, names, linked: linked)
            }
            var moved = 1
            while moved > 0 {
                moved = 0
                for device in devices {
                    moved += try await device.pull(limit: 2)
                    _ = try Tray.inbox(in: device.context, merges: merges)
                    moved += try await device.push()
                }
            }
            let shown = try devices.map {
                try Tray.inbox(in: $0.context)?.list(linked: linked).map(\.name).joined()
            }
            #expect(shown[0] == shown[1], "seed \(seed)")
            #expect(shown[0]?.sorted() == Array("ABCDEF"), "seed \(seed)")
            // A child that is given an owner goes last, in the order of its arrival.
            if linked || merges { #expect(["ABCDEF", "DEFABC"].contains(shown[0]), "seed \(seed)") }
            #expect(try devices[0].context.all(Tray.self).count == 2)
        }
    }
}
