import Foundation
import ModelSync
import ModelSyncTesting
import OrderingCore
import SwiftData
import TestSupport

/// One seeded history. Devices with wrong clocks edit, undo and restore, often without saving, and sync over connections
/// that break. They are upgraded and copied, new ones join with default rows, and the cloud goes back to a backup.
@MainActor final class PantryHistory {
    private(set) var log: [String] = []
    private var random: SplitMix64
    private let seed: UInt64
    private let cloud: SimulatedCloud
    private var apps: [any AnyPantry] = []
    private var backup: SimulatedCloud.Backup?
    private var oracle = PantryOracle()
    private var faults: Set<String> = []
    private var nameCount = 0
    private let clocksAreRight: Bool

    init(seed: UInt64, keepsIntent: Bool = true) {
        self.seed = seed
        random = SplitMix64(seed: seed)
        cloud = SimulatedCloud(seed: seed, keepsIntent: keepsIntent)
        clocksAreRight = seed / 4 % 3 == 0
    }

    /// Plays the history, and returns what went wrong.
    func play() async throws -> [String] {
        for _ in 0..<2 + number(2) { try join(seeding: number(3) == 0) }
        try act(on: 0) { app in
            for _ in 0..<2 { app.makeShelf(name("S")) }
            for box in 0..<3 { try app.put(name("B"), in: "S\(box % 2)", at: 9) }
            for jar in 0..<4 { try app.put(name("J"), in: "B\(2 + jar % 3)", at: 9) }
        }
        try save(0)
        for index in apps.indices where index == 0 || number(8) > 0 { try await apps[index].device.sync() }
        for _ in 0..<32 { try await step(on: number(apps.count)) }
        for index in apps.indices { try save(index) }
        try await cloud.settle()
        try join(seeding: false)
        try await apps[apps.count - 1].device.sync()
        let views = try apps.map { try $0.view() }
        faults.formUnion(
            oracle.faults(views, server: try await cloud.records(), clocksAreRight: clocksAreRight))
        if apps.contains(where: { !$0.device.engine.status.problems.isEmpty }) {
            faults.insert("a problem is left")
        }
        return faults.sorted()
    }

    private func number(_ count: Int) -> Int { .random(in: 0..<count, using: &random) }

    private func name(_ kind: String) -> String {
        nameCount += 1
        return "\(kind)\(nameCount - 1)"
    }

    private func prepare(_ app: any AnyPantry) -> any AnyPantry {
        app.device.context.container.seedPositions(random.next())
        app.device.clockError = .seconds(clocksAreRight ? 0 : [0, 0, -3_600, 3_600][number(4)])
        // Some devices are like an app whose engine is in another process, and cannot see its unsaved edits.
        app.device.context.container.database.unsavedLinks.isNoting.store(number(2) == 0, ordering: .relaxed)
        app.device.context.undoManager = UndoManager()
        app.device.context.undoManager?.groupsByEvent = false
        return app
    }

    private func join(seeding: Bool) throws {
        func make<Version: PantryVersion>(_: Version.Type, _ schema: Schema) throws -> any AnyPantry {
            Pantry<Version>(
                device: try cloud.makeDevice(for: schema), linksBoxes: seed % 2 == 0,
                linksJars: seed / 2 % 2 == 0)
        }
        let schemas = PantryOracle.schemas
        apps.append(
            prepare(try number(4) == 0 ? make(PantryV2.self, schemas[1]) : make(PantryV1.self, schemas[0])))
        log.append("\(apps.count - 1) joins\(seeding ? " with defaults" : "")")
        guard seeding else { return }
        try act(on: apps.count - 1) { $0.seed() }
        try save(apps.count - 1)
        apps[apps.count - 1].device.context.undoManager?.removeAllActions()
    }

    private func save(_ index: Int) throws {
        let context = apps[index].device.context
        try oracle.hasRestoredRows(on: index)
            ? act(on: index, isUndo: true) { _ in try context.save() } : context.save()
        oracle.noteSave(on: index)
    }

    private func act(on index: Int, isUndo: Bool = false, _ body: (any AnyPantry) throws -> Void) throws {
        try act(on: index, isUndo: isUndo) { app, _ in try body(app) }
    }

    private func act(on index: Int, isUndo: Bool = false, _ body: (any AnyPantry, PantryView) throws -> Void)
        throws
    {
        let before = try apps[index].view()
        faults.formUnion(oracle.faults(meanwhile: before, on: index))
        try body(apps[index], before)
        oracle.note(from: before, to: try apps[index].view(), on: index, isUndo: isUndo)
    }

    private func step(on index: Int) async throws {
        let device = apps[index].device
        switch number(60) {
        case 0..<14:
            let requests = number(2) == 0 ? nil : number(5)
            log.append("\(index) syncs\(requests.map { " for \($0) requests" } ?? "")")
            oracle.noteSync(on: index)
            // A restored cloud can lack a large value until the device that has it next syncs.
            do { try await device.sync(breakingAfter: requests) } catch let error as SyncError
                where error.kind == .badRecords && backup != nil
            {}
        case 14..<17:
            log.append("\(index) saves and pushes")
            try save(index)
            try await device.push()
        case 17..<22:
            let isRedo = number(4) == 0
            log.append("\(index) \(isRedo ? "redoes" : "undoes")")
            try act(on: index, isUndo: true) { _ in
                isRedo ? device.context.undoManager?.redo() : device.context.undoManager?.undo()
            }
            try maybeSave(index)
        case 22, 23:
            try save(index)
            guard let deleted = try device.engine.recentlyDeleted().randomElement(using: &random) else {
                return
            }
            log.append("\(index) saves and restores a \(deleted.model)")
            try act(on: index, isUndo: true) { _ in try device.engine.restore(deleted) }
            oracle.noteSave(on: index)
            // It shows later if its photo is still to be downloaded.
            if let jar = deleted.value(for: \PantryV1.Jar.name) ?? deleted.value(for: \PantryV2.Jar.name) {
                oracle.broughtBack.insert(jar)
            }
        case 24 where apps.count < 5:
            log.append("\(index) saves, and is copied to \(apps.count)")
            try save(index)
            apps.append(prepare(apps[index].moved(to: try cloud.makeDevice(copying: device))))
        case 25 where apps.count < 5:
            try join(seeding: true)
        case 26 where !apps[index].isUpgraded:
            log.append("\(index) saves and upgrades")
            try save(index)
            apps[index] = prepare(try apps[index].upgraded(in: cloud))
            oracle.staged.formUnion(try apps[index].view().stickers.filter { !$1.isEmpty }.keys)
        case 27, 28:
            log.append(backup == nil ? "the cloud is backed up" : "the cloud is restored")
            if let backup { try await cloud.restore(backup) } else { backup = try await cloud.backUp() }
        default:
            try act(on: index) { try edit($0, $1, on: index) }
            try maybeSave(index)
        }
    }

    private func maybeSave(_ index: Int) throws {
        guard number(3) > 0 else { return }
        log[log.count - 1] += " and saves"
        try save(index)
    }

    private func edit(_ app: any AnyPantry, _ view: PantryView, on index: Int) throws {
        func pick(_ kind: String) -> String? {
            view.stored.filter { $0.hasPrefix(kind) && (kind == "S" || view[$0, .owner] != nil) }
                .randomElement(using: &random)
        }
        let (kind, ownerKind) = number(3) == 0 ? ("B", "S") : ("J", "B")
        guard let owner = pick(ownerKind) else {
            log.append("\(index) makes a shelf")
            return app.makeShelf(name("S"))
        }
        let choice = number(20)
        if choice < 4 {
            let victim = choice == 0 ? pick(kind) ?? owner : owner
            log.append("\(index) deletes \(victim)")
            try app.delete(victim, from: number(2) == 0 ? view[victim, .owner] : nil)
        } else if choice < 9, let jar = pick("J") {
            let field = [PantryView.Field.label, .label, .size, .size, .photo, .weight][number(6)]
            log.append("\(index) sets the \(field) of \(jar) by \(log.count + 1)")
            try app.set(field, of: jar, to: log.count)
        } else if choice == 9, let jar = pick("J"), let shelf = pick("S") {
            log.append("\(index) toggles the pair of \(jar) and \(shelf)")
            try app.toggleFavorite(jar, shelf)
        } else {
            let moved = (choice < 13 ? nil : pick(kind)) ?? name(kind)
            let destination = (choice < 18 ? nil : view[moved, .owner]) ?? owner
            log.append("\(index) puts \(moved) in \(destination)")
            try app.put(moved, in: destination, at: number(3))
        }
    }
}
