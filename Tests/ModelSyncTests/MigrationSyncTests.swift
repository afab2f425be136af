import Foundation
import ModelSync
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// The phone and the tablet have one note, and upgrade at different times. Their stores are in files.
@Suite struct MigrationSyncTests {
    let server: LocalSyncServer
    let phone: Device
    let tablet: Device

    init() async throws {
        server = try LocalSyncServer()
        phone = try Device(server, model: ErrandsV1.Note.self)
        tablet = try Device(server, model: ErrandsV1.Note.self)
        let note = try phone.context.saved(ErrandsV1.Note())
        note.lines = ["A", "B", "A", "C"]
        note.amount = "5"
        note.price = 2
        phone.context.insert(ErrandsV1.Tag())
        for device in [phone, tablet] { try await device.sync() }
    }

    func upgraded(_ device: Device?) throws -> Device {
        let store = try device?.store ?? TemporaryStore()
        let container = try ModelContainer(
            for: Schema(versionedSchema: ErrandsV2.self), migrationPlan: ErrandsPlan.self,
            configurations: ModelConfiguration(url: store.url))
        return Device(
            store: store, context: ModelContext(container),
            engine: try SyncEngine(container: container, server: server))
    }

    func note(on device: Device) throws -> ErrandsV2.Note { try device.context.only(ErrandsV2.Note.self) }

    /// What the devices and a new one show in the end.
    func result(_ devices: Device..., of part: (ErrandsV2.Note) throws -> String) async throws -> Set<String>
    {
        let all = try devices + [upgraded(nil)]
        for device in all + all { try await device.sync() }
        #expect(all.flatMap(\.engine.status.problems) == [])
        return Set(try all.map { try part(note(on: $0)) })
    }

    @Test(arguments: [true, false]) func aSecondDevicesStageBeatsNoEdit(downloadsFirst: Bool) async throws {
        let first = try upgraded(phone)
        let ours = try note(on: first)
        let uid = ours.uid
        ours.rating = 5
        ours.amount = 7
        try await first.sync()
        if downloadsFirst { try await tablet.sync() }
        let shown = try await result(first, upgraded(tablet)) {
            "\($0.rating) \($0.amount) \($0.price) \($0.uid)"
        }
        #expect(shown == ["5 7 200 \(uid)"])
    }

    @Test func aStageSeesWhatItsDeviceHadDownloaded() async throws {
        let first = try upgraded(phone)
        try note(on: first).rating = 5
        try note(on: first).$items.append(ErrandsV2.Item("N"))
        for device in [first, tablet] { try await device.sync() }
        let (seen, findings) = AsyncStream<String>.makeStream()
        _ = try ErrandsPlan.$findings.withValue(findings) { try upgraded(tablet) }
        findings.finish()
        #expect(await seen.reduce([]) { $0 + [$1] } == ["5 ABACN"])
    }

    @Test(arguments: [true, false]) func theRowsThatAStageMakesOnTwoDevicesCountOnce(downloadsFirst: Bool)
        async throws
    {
        let first = try upgraded(phone)
        let ours = try note(on: first)
        for list in [ours.$items, ours.$steps] {
            list.elements[3].text = "D"
            list.delete(list.elements[1])
            list.move(fromOffsets: [2], toOffset: 1)
            list.append(ErrandsV2.Item("N"))
        }
        try await first.sync()
        if downloadsFirst { try await tablet.sync() }
        let shown = try await result(first, upgraded(tablet)) { note in
            let context = try #require(note.modelContext)
            let reminders = OrderedList(in: context, by: \ErrandsV2.Reminder.position).map(\.text).joined()
            return try
                "\(note.items.map(\.text).joined()) \(note.steps.map(\.text).joined()) \(reminders) \(context.all(ErrandsV2.Item.self).count)"
        }
        #expect(shown == ["ADAN ADAN ABAC 8"])
    }

    @Test func aStagesRowsDoNotBringBackAnOwnerThatAUserDeleted() async throws {
        phone.context.delete(try phone.context.only(ErrandsV1.Note.self))
        try await phone.sync()
        let second = try upgraded(tablet)
        for device in [second, phone, second] { try await device.sync() }
        #expect(
            try second.context.all(ErrandsV2.Note.self).count + second.context.all(ErrandsV2.Item.self).count
                == 0)
        try second.engine.restore(second.engine.recentlyDeleted()[0])
        #expect(try await result(second) { $0.items.map(\.text).joined() } == ["ABAC"])
    }

    @Test func whatAnOldVersionSendsAfterTheStageIsConvertedWhenItUpgrades() async throws {
        let first = try upgraded(phone)
        try await first.sync()
        try await tablet.sync()
        try tablet.context.only(ErrandsV1.Note.self).amount = "9"
        for device in [tablet, first] { try await device.sync() }
        #expect(try note(on: first).amount == 5)
        #expect(first.engine.status.problems.map(\.property) == ["amount"])
        #expect(try await result(upgraded(tablet), first) { "\($0.amount)" } == ["9"])
    }

    @Test func anEditThatNoEngineHasSeenOutlastsTheStageAsAnEdit() async throws {
        try phone.context.only(ErrandsV1.Note.self).price = 3
        try phone.context.save()
        let second = try upgraded(tablet)
        try await second.sync()
        #expect(try await result(upgraded(phone), second) { "\($0.price)" } == ["300"])
    }

    @Test(arguments: [true, false]) func theVersionsOfARenamedManyToManyMerge(addsBeforeUpgrading: Bool)
        async throws
    {
        let old = try tablet.context.only(ErrandsV1.Note.self)
        try phone.context.only(ErrandsV1.Note.self).tags =
            addsBeforeUpgrading ? phone.context.all(ErrandsV1.Tag.self) : []
        try phone.context.save()
        let first = try upgraded(phone)
        try note(on: first).labels = first.context.all(ErrandsV2.Tag.self)
        for device in [first, tablet] { try await device.sync() }
        #expect(old.tags?.count == 1)
        old.tags = []
        for device in [tablet, first] { try await device.sync() }
        #expect(try note(on: first).labels == [])
    }
}
