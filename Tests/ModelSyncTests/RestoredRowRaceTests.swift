import Foundation
import ModelSync
import ModelSyncTesting
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// Every device starts with the shelves S0 = B1 B2 and S9, and the jar J in B1. The first has an undo manager.
@MainActor @Suite struct RestoredRowRaceTests {
    var cloud = SimulatedCloud(seed: 1)

    func makeApps(_ count: Int = 2, linked: Bool = true) async throws -> [Pantry<PantryV1>] {
        let apps = try (0..<count).map { _ in
            Pantry<PantryV1>(
                device: try cloud.makeDevice(for: PantryV1.Shelf.self), linksBoxes: linked, linksJars: linked)
        }
        for shelf in ["S0", "S9"] { apps[0].makeShelf(shelf) }
        for box in ["B1", "B2"] { try apps[0].put(box, in: "S0", at: 9) }
        try apps[0].put("J", in: "B1", at: 0)
        try await cloud.settle()
        apps[0].context.undoManager = UndoManager()
        apps[0].context.undoManager?.groupsByEvent = false
        return apps
    }

    func delete(_ name: String, on app: Pantry<PantryV1>) throws {
        try app.delete(name, from: nil)
        try app.context.save()
    }

    func settled(_ field: PantryView.Field, of name: String, _ apps: [Pantry<PantryV1>]) async throws -> Set<
        String?
    > {
        try await cloud.settle()
        return Set(try apps.map { try $0.view()[name, field] })
    }

    @Test(arguments: [true, false]) func aMoveSavesARowWhoseOwnDeletionWasUndone(linked: Bool) async throws {
        let apps = try await makeApps(linked: linked)
        try delete("J", on: apps[0])
        try await apps[0].device.sync()
        apps[0].context.undoManager?.undo()
        try apps[0].context.save()
        try delete("B1", on: apps[0])
        try apps[1].put("J", in: "B2", at: 0)
        #expect(try await settled(.owner, of: "J", apps) == ["B2"])
    }

    @Test(arguments: [true, false]) func aRowThatWasMovedWhileDeletedEscapesItsOldList(linked: Bool)
        async throws
    {
        let apps = try await makeApps(linked: linked)
        try apps[1].put("B1", in: "S9", at: 0)
        try await apps[1].device.push()
        try delete("B1", on: apps[0])
        try await apps[0].device.sync()
        apps[0].context.undoManager?.undo()
        try apps[0].context.save()
        try delete("S0", on: apps[0])
        #expect(try await settled(.owner, of: "B1", apps) == ["S9"])
        #expect(try await settled(.owner, of: "J", apps) == ["B1"])
    }

    @Test(arguments: [true, false], [true, false]) func bringingAListBackLeavesARowThatAnotherDeviceDeleted(
        linked: Bool, byUndo: Bool
    ) async throws {
        let apps = try await makeApps(linked: linked)
        try apps[0].put("J2", in: "B1", at: 1)
        try await cloud.settle()
        try delete("J", on: apps[1])
        try delete("B1", on: apps[0])
        try await apps[0].device.sync()
        let engine = apps[0].device.engine
        if byUndo {
            apps[0].context.undoManager?.undo()
        } else {
            try engine.restore(#require(try engine.recentlyDeleted().first))
        }
        #expect(try await settled(.owner, of: "J2", apps) == ["B1"])
        #expect(try await settled(.label, of: "J", apps) == [nil])
    }

    @Test func aMoveToAListThatIsNeverSavedLeavesThePosition() async throws {
        let apps = try await makeApps(linked: false)
        let place = try apps[0].view()["J", .place]
        try apps[0].put("B3", in: "S0", at: 0)
        try apps[0].put("J", in: "B3", at: 0)
        try delete("B3", on: apps[0])
        try await cloud.settle()
        try apps[1].device.engine.restore(#require(try apps[1].device.engine.recentlyDeleted().first))
        #expect(try await settled(.place, of: "J", apps) == [place])
    }

    @Test func aFileThatIsSetInARestoredModelIsSent() async throws {
        let apps = try await makeApps()
        try apps[0].set(.photo, of: "J", to: 1)
        try await cloud.settle()
        try delete("B1", on: apps[0])
        apps[0].context.undoManager?.undo()
        try apps[0].set(.photo, of: "J", to: 2)
        #expect(try await settled(.photo, of: "J", apps) == ["1102"])
    }

    @Test func aGroupThatIsEditedInARestoredRowIsSentAsItShowed() async throws {
        let apps = try await makeApps()
        try apps[1].set(.size, of: "J", to: 9)
        try await apps[1].device.push()
        try delete("B1", on: apps[0])
        try await apps[0].device.sync()
        apps[0].context.undoManager?.undo()
        try apps[0].context.save()
        try apps[0].set(.size, of: "J", to: 30)
        #expect(try await settled(.size, of: "J", apps) == ["30 by 0"])
    }

    @Test func anUndoneDeletionOfANewRowKeepsItsDeletedList() async throws {
        let apps = try await makeApps()
        try apps[0].put("J2", in: "B2", at: 0)
        try delete("J2", on: apps[0])
        try delete("B2", on: apps[1])
        try await cloud.settle()
        apps[0].context.undoManager?.undo()
        #expect(try await settled(.owner, of: "J2", apps) == ["B2"])
    }

    @Test func anUndoIsNoMoveThoughItsListGoesBeforeTheSave() async throws {
        let apps = try await makeApps(linked: false)
        // The engine is like one in another process, which cannot see the unsaved undo.
        apps[0].context.container.database.unsavedLinks.isNoting.store(false, ordering: .relaxed)
        try apps[1].put("B1", in: "S9", at: 0)
        try delete("S0", on: apps[1])
        try delete("B1", on: apps[0])
        apps[0].context.undoManager?.undo()
        try await apps[1].device.push()
        try await apps[0].device.sync()
        #expect(try await settled(.owner, of: "B1", apps) == ["S9"])
    }

    /// Some of a second deletion reaches the restoring device, and the rest only after the move.
    @Test(arguments: UInt64(0)..<6) mutating func anItemGoesWithAnEntryThatWasRestoredAndMoved(seed: UInt64)
        async throws
    {
        cloud = SimulatedCloud(seed: seed)
        let apps = try await makeApps()
        apps[0].device.clockError = .seconds(-3_600)
        try delete("B1", on: apps[0])
        try await apps[0].device.sync()
        let backup = try await cloud.backUp()
        try delete("B1", on: apps[1])
        try await apps[1].device.push()
        try apps[0].device.engine.restore(#require(try apps[0].device.engine.recentlyDeleted().first))
        try await apps[0].device.pull(limit: 1)
        try await cloud.restore(backup)
        try await apps[0].device.sync()
        let isShown = try apps[0].view()["J", .owner] != nil
        if isShown { try apps[0].put("J", in: "B2", at: 0) }
        #expect(try await settled(.owner, of: "J", apps) == [isShown ? "B2" : nil])
    }

    /// Sync brings back a box or its entry, and the undo that is then saved brings back the other.
    @Test(arguments: UInt64(0)..<4, 1...3) mutating func anUndoLinksARowThatSyncHasHalfRestored(
        seed: UInt64, count: Int
    )
        async throws
    {
        cloud = SimulatedCloud(seed: seed)
        let apps = try await makeApps()
        let place = try apps[0].view()["B1", .place]
        try delete("S0", on: apps[0])
        try await apps[0].device.sync()
        apps[0].context.undoManager?.undo()
        try apps[1].put("J2", in: "B1", at: 0)
        try apps[1].context.save()
        try await apps[1].device.sync()
        try await apps[0].device.pull(limit: count)
        try apps[0].context.save()
        let boxes = try ModelContext(apps[0].context.container).all(PantryV1.Box.self)
        #expect(boxes.filter { $0.name == "B1" }.map { "S0 \($0.key)" } == [place])
        #expect(try await settled(.place, of: "B1", apps) == [place])
    }

    /// Sync keeps the item, unless a device that syncs last has deleted the item itself.
    @Test(arguments: [false, true]) func aListsDeletionLeavesAnItemThatHadNotArrivedInIt(isDeleted: Bool)
        async throws
    {
        let apps = try await makeApps(3)
        if isDeleted { try delete("J", on: apps[2]) }
        try delete("B1", on: apps[0])
        try await apps[0].device.push()
        try apps[1].put("J", in: "B2", at: 0)
        try await apps[1].device.push()
        var late: Pantry<PantryV1>?
        // Records arrive in any order. This looks for a device that has all but the item's.
        for _ in 0..<40 where late == nil {
            let device = try cloud.makeDevice(for: PantryV1.Shelf.self)
            try await device.pull(limit: cloud.records().count - 1)
            let app = Pantry<PantryV1>(device: device, linksBoxes: true, linksJars: true)
            if try app.jars("B2")?.hiddenCount == 1 && device.engine.recentlyDeleted().isEmpty { late = app }
            if late != nil { try delete("B2", on: app) }
        }
        let others = try [#require(late), apps[0], apps[1]]
        for app in others + others + others { try await app.device.sync() }
        #expect(try apps[1].view()["J", .owner] == "B2")
        #expect(try await settled(.owner, of: "J", apps) == [isDeleted ? nil : "B2"])
    }
}
