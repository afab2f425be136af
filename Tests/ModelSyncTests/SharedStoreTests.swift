import Foundation
import ModelSync
import SwiftData
import TestSupport
import Testing
import WorkerSupport

/// One device's store is synced by an older and a newer build. Another device has only the newer.
@Suite struct SharedStoreTests {
    typealias Old = OldBuild
    typealias New = NewBuild

    /// Large enough to travel apart from its record.
    static let scan = Data(repeating: 1, count: 2_000)

    let server: LocalSyncServer
    let first: Device
    let other: Device

    init() async throws {
        server = try LocalSyncServer()
        first = try Device(server, model: New.Memo.self)
        other = try Device(server, model: New.Memo.self)
        let memo = try first.context.saved(New.Memo("first"))
        memo.color = "blue"
        memo.origin = New.Shelf()
        memo.labels = [New.Label("work")]
        for device in [first, other] { try await device.sync() }
    }

    func openOlder() throws -> Device {
        try Device(server, store: first.store, model: Old.Memo.self)
    }

    /// The newer build: the one that was open all along, or one that is launched now.
    func newer(wasOpen: Bool) throws -> Device {
        try wasOpen ? first : Device(server, store: first.store, model: New.Memo.self)
    }

    func contents(of device: Device) throws -> [String] {
        try device.context.all(New.Memo.self).map { memo in
            let labels = (memo.labels ?? []).map(\.name).sorted().joined(separator: "+")
            return "\(memo.title) \(memo.color) \(memo.scan?.count ?? 0) \(memo.origin != nil) \(labels)"
        }.sorted()
    }

    func expectBothSettle(on expected: [String], _ newer: Device) async throws {
        for device in [newer, other, newer] { try await device.sync() }
        #expect(try contents(of: newer) == expected)
        #expect(try contents(of: other) == expected)
        #expect(try newer.context.container.checkIntegrity() == [])
    }

    @Test(arguments: [true, false]) func anOlderBuildThatOnlyReadsUploadsNothing(wasOpen: Bool) async throws {
        try first.context.only(New.Memo.self).size = nil
        try await first.sync()
        #expect(try await openOlder().sync() == [0, 0])
        #expect(try await newer(wasOpen: wasOpen).sync() == [0, 0])
    }

    @Test(arguments: [true, false]) func whatArrivesForAnOlderBuildReachesTheNewer(wasOpen: Bool) async throws
    {
        let older = try openOlder()
        let memo = try other.context.only(New.Memo.self)
        memo.color = "green"
        memo.scan = Self.scan
        memo.origin = nil
        memo.labels?[0].name = "home"
        let second = try other.context.saved(New.Memo("second"))
        second.color = "pink"
        second.origin = New.Shelf()
        second.labels = [New.Label("new")]
        try await other.sync()
        try older.context.only(Old.Memo.self).title = "edited"
        try await older.sync()
        let newer = try newer(wasOpen: wasOpen)
        #expect(try await newer.sync()[0] == 0)
        try await expectBothSettle(on: ["edited green 2000 false home", "second pink 0 true new"], newer)
    }

    @Test(arguments: [true, false], [true, false])
    func theNewerBuildsUnsentChangesOutlastAnOlderOne(wasOpen: Bool, wereCaptured: Bool) async throws {
        let memo = try first.context.only(New.Memo.self)
        memo.color = "red"
        memo.scan = Self.scan
        memo.origin = nil
        first.context.delete(try first.context.only(New.Label.self))
        let second = try first.context.saved(New.Memo("second"))
        second.color = "pink"
        second.labels = [New.Label("new")]
        try first.context.save()
        if wereCaptured { _ = try newer(wasOpen: false) }
        let older = try openOlder()
        try await older.sync()
        try await other.sync()
        for memo in try other.context.all(New.Memo.self) { memo.title += "!" }
        for device in [other, older] { try await device.sync() }
        #expect(older.engine.status.waiting == 0)
        try await expectBothSettle(
            on: ["first! red 2000 false ", "second! pink 0 false new"], newer(wasOpen: wasOpen))
        #expect(try other.context.all(New.Label.self).map(\.name) == ["new"])
    }

    @Test func anEditOfAnUnnamedAttributeIsSentWhileBothEnginesAreOpen() async throws {
        let older = try openOlder()
        try first.context.only(New.Memo.self).color = "green"
        try first.context.save()
        try await older.sync()
        try await expectBothSettle(on: ["first green 0 true work"], first)
    }

    @Test func anOlderBuildsRowTakesAnotherDevicesValues() async throws {
        let older = try openOlder()
        try older.context.saved(Old.Memo("second"))
        for device in [older, other] { try await device.sync() }
        try other.context.only(New.Memo.self) { $0.title == "second" }.color = "pink"
        for device in [other, older] { try await device.sync() }
        try await expectBothSettle(
            on: ["first blue 0 true work", "second pink 0 false "], newer(wasOpen: false))
    }

    @Test func aLinkThatAnOlderDeletionClearedUndoesNoMove() async throws {
        let older = try openOlder()
        older.context.delete(try older.context.only(Old.Shelf.self))
        try other.context.only(New.Memo.self).origin = New.Shelf()
        for device in [other, older] { try await device.sync() }
        try await expectBothSettle(on: ["first blue 0 true work"], newer(wasOpen: false))
    }

    @Test func aDeletionThatAnOlderBuildDownloadsLeavesNoPair() async throws {
        let older = try openOlder()
        other.context.delete(try other.context.only(New.Memo.self))
        for device in [other, older] { try await device.sync() }
        #expect(try older.context.container.checkIntegrity() == [])
        try await expectBothSettle(on: [], newer(wasOpen: false))
    }

    @Test func anOlderBuildReclaimsNoValueOfAnUnnamedEntity() async throws {
        try first.context.only(New.Label.self).icon = Self.scan
        try await first.sync()
        #expect(try await openOlder().engine.reclaimSpace(unusedFor: .zero) == 0)
    }

    @Test func aBuildFromBeforeARenameSyncsTheSameStore() async throws {
        let server = try LocalSyncServer()
        let renaming = try Device(server, model: RenamingBuild.Memo.self)
        let other = try Device(server, model: RenamingBuild.Memo.self)
        try renaming.context.saved(RenamingBuild.Memo("a")).place = RenamingBuild.Shelf()
        for device in [renaming, other] { try await device.sync() }
        let older = try Device(server, store: renaming.store, model: Old.Memo.self)
        #expect(try await older.sync() == [0, 0])
        try other.context.only(RenamingBuild.Memo.self).heading = "b"
        for device in [other, older] { try await device.sync() }
        let memo = try older.context.only(Old.Memo.self)
        #expect(memo.title == "b")
        memo.title = "c"
        memo.shelf = nil
        for device in [older, renaming, other] { try await device.sync() }
        for device in [renaming, other] {
            #expect(
                try device.context.all(RenamingBuild.Memo.self).map { "\($0.heading) \($0.place == nil)" }
                    == ["c true"])
        }
    }
}
