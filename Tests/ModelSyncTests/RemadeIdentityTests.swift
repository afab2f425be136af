import ModelSync
import ModelSyncTesting
import SwiftData
import TestSupport
import Testing

/// Models with an identity that are deleted and made again, on one device or two.
@MainActor @Suite struct RemadeIdentityTests {
    @Model final class Label: SyncedModel {
        static var syncIdentity: [PartialKeyPath<Label>] { [\.name] }

        var name = "urgent"
        @Relationship(inverse: \Letter.labels) var letters: [Letter]? = []
        init() {}
    }

    @Model final class Letter {
        var labels: [Label]? = []
        init() {}
    }

    let cloud = SimulatedCloud(seed: 1)
    let phone: SimulatedDevice
    let tablet: SimulatedDevice

    init() async throws {
        phone = try cloud.makeDevice(for: Letter.self)
        tablet = try cloud.makeDevice(for: Letter.self)
        phone.context.insert(Letter())
        try await cloud.settle()
    }

    @discardableResult func label(on device: SimulatedDevice) throws -> Label {
        let label = Label()
        try device.context.only(Letter.self).labels?.append(label)
        try device.context.save()
        return label
    }

    /// How many letters each label has, on every device and on a new one.
    func result() async throws -> Set<[Int?]> {
        try await cloud.settle()
        let newcomer = try cloud.makeDevice(for: Letter.self)
        try await newcomer.sync()
        return Set(
            try [phone, tablet, newcomer].map { try $0.context.all(Label.self).map(\.letters?.count) })
    }

    @Test(arguments: [true, false], [true, false]) func aSuccessorHasOnlyItsOwnPairs(
        savesBetween: Bool, isUsed: Bool
    ) async throws {
        let old = try label(on: phone)
        try await cloud.settle()
        phone.context.delete(old)
        if savesBetween { try phone.context.save() }
        if isUsed { try label(on: phone) } else { phone.context.insert(Label()) }
        #expect(try await result() == [[isUsed ? 1 : 0]])
    }

    @Test(arguments: [true, false], [true, false]) func deletingAnUnsentModelSparesAnotherDevicesOwn(
        triesToSync: Bool, deleterIsFirst: Bool
    ) async throws {
        try label(on: phone)
        if !deleterIsFirst { try await phone.push() }
        let own = try tablet.context.saved(Label())
        if triesToSync { try await tablet.sync(breakingAfter: 0) }
        tablet.context.delete(own)
        try await tablet.push()
        #expect(try await result() == [[1]])
    }

    @Test(arguments: 0..<6) func aDeletionHoldsWhereverTheUploadOfItsModelBrokeOff(requests: Int) async throws
    {
        let own = try label(on: tablet)
        try await tablet.sync(breakingAfter: requests)
        try await phone.sync()
        tablet.context.delete(own)
        #expect(try await result() == [[]])
    }

    @Test(arguments: [true, false]) func aTwinThatIsDeletedLeavesNoPair(isSynced: Bool) async throws {
        _ = try phone.context.saved(Label())
        if isSynced { try await cloud.settle() }
        phone.context.delete(try label(on: phone))
        #expect(try await result() == [[0]])
    }
}
