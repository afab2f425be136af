import ModelSync
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Every new device makes a default list, whose rows have identities too.
@MainActor @Suite struct DefaultRowTests {
    @Model final class Menu: SyncedModel {
        static var syncIdentity: [PartialKeyPath<Menu>] { [\.role] }

        var role = "main"
        @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedLinks: [OrderedLink]? = []
        @Relationship(deleteRule: .cascade, inverse: \Link.menu)
        @OrderedRelationship(positionName: "position")
        var storedChildren: [Link]? = []
        init() {}

        func list(linked: Bool) -> OrderedList<Link> { linked ? $links : $children }
    }

    @Model final class Link: SyncedModel {
        static var syncIdentity: [PartialKeyPath<Link>] { [\.key] }

        var key = ""
        var position = ""
        var menu: Menu?
        var superitem: Menu.OrderedLink?
        init(_ key: String) { self.key = key }
    }

    let cloud = SimulatedCloud(seed: 1)

    func seededDevice(linked: Bool, clockError: Int = 0) throws -> SimulatedDevice {
        let device = try cloud.makeDevice(for: Menu.self)
        device.clockError = .seconds(clockError)
        try device.context.saved(Menu()).list(linked: linked).append(
            contentsOf: ["A", "B", "C", "D"].map(Link.init))
        try device.context.save()
        return device
    }

    @Test(arguments: [true, false], [-9_000, 0, 9_000]) func seedingBringsNoRowBackAndKeepsTheOrder(
        linked: Bool, clockError: Int
    ) async throws {
        let phone = try seededDevice(linked: linked)
        let list = try phone.context.only(Menu.self).list(linked: linked)
        try await phone.sync()
        if linked { list.remove(atOffsets: [1]) } else { list.delete(list.elements[1]) }
        list.move(fromOffsets: [2], toOffset: 1)
        try await phone.push()
        let tablet = try seededDevice(linked: linked, clockError: clockError)
        try await tablet.sync()
        try await cloud.settle()
        for device in [phone, tablet] {
            let list = try device.context.only(Menu.self).list(linked: linked)
            #expect(list.map(\.key).joined() == "ADC")
            #expect(list.hiddenCount == 0)
            #expect(try device.context.all(Link.self).count == 3)
        }
    }

    @Test func aRestoredRowIsNoNewOneAfterTheServerIsRestored() async throws {
        let phone = try seededDevice(linked: false)
        try await cloud.settle()
        let tablet = try cloud.makeDevice(copying: phone)
        let backup = try await cloud.backUp()
        let other = Menu()
        other.role = ""
        try tablet.context.saved(other).$children.append(tablet.context.only(Link.self) { $0.key == "B" })
        try tablet.context.save()
        for device in [tablet, phone] {
            device.context.delete(try device.context.only(Link.self) { $0.key == "B" })
            try device.context.save()
        }
        try await phone.sync()
        try phone.engine.restore(#require(phone.engine.recentlyDeleted().first))
        try await cloud.restore(backup)
        try await tablet.sync()
        try await cloud.settle()
        #expect(try phone.context.only(Link.self) { $0.key == "B" }.menu?.role == "")
    }

    @Test(arguments: [true, false]) func aUserCanMakeADeletedRowAgainOnADeviceThatNeverHadIt(linked: Bool)
        async throws
    {
        let phone = try seededDevice(linked: linked)
        try await phone.sync()
        try phone.context.only(Menu.self).list(linked: linked).delete(
            phone.context.only(Link.self) { $0.key == "B" })
        try await phone.push()
        let tablet = try cloud.makeDevice(for: Menu.self)
        try await tablet.sync()
        try tablet.context.only(Menu.self).list(linked: linked).append(Link("B"))
        try await cloud.settle()
        for device in [phone, tablet] {
            #expect(try device.context.only(Menu.self).list(linked: linked).map(\.key).joined() == "ACDB")
        }
    }
}
