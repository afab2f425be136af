import Foundation
import ModelSync
import SwiftData
import TestSupport
import Testing
import WorkerSupport

/// Kills a process as it saves, migrates and syncs, and checks the store after each kill. `KILLS` sets the total.
///
/// Wherever it can, a check only reads, so that the next worker starts from the log that the last one left.
@Suite(.serialized) struct EnduranceTests {
    static let total = ProcessInfo.processInfo.environment["KILLS"].flatMap { Int($0) } ?? 12
    static let killsPerMigration = max(1, total / 6)
    static let killsOfSyncs = max(1, total / 3)
    static let killsOfCheckpoints = max(1, total / 20)
    static let killsOfSaves = max(1, total - 2 * killsPerMigration - killsOfSyncs - killsOfCheckpoints)

    @Test func aKilledSaveIsWholeOrAbsent() throws {
        var killer = Killer(seed: 1)
        while killer.kills < Self.killsOfSaves || killer.kills(while: "saving") == 0 {
            let store = try TemporaryStore()
            try store.open(Album.self).saved(Album("a"))
            var edits = 0
            for _ in 0..<min(100, max(1, Self.killsOfSaves - killer.kills)) {
                let phases = try killer.kill(Worker("endure", store.url.path, "save"))
                let acknowledged = edits + phases.count { $0 == "editing" || $0 == "closing" }
                edits = try #require(try wholeAlbums(in: store.checked(Album.self))["a"])
                let isSaving = phases.last == "saving"
                try #require(edits == acknowledged || (isSaving && edits == acknowledged + 1), "\(phases)")
                killer.count(phases, finding: !isSaving ? nil : edits == acknowledged ? "absent" : "whole")
            }
            try #require(try wholeAlbums(in: store.open(Album.self)) == ["a": edits])
            let files = try? FileManager.default.contentsOfDirectory(atPath: store.url.path + "-external")
            try #require(files?.count ?? 0 == min(edits, 1), "Opening removes the files that no row names")
        }
        print("Kills of saves: \(killer.summary)")
    }

    @Test func aKilledCheckpointLosesNoSave() throws {
        var killer = Killer(seed: 4)
        let store = try TemporaryStore()
        try store.open(Ledger.self).saved(Ledger(Ledger.longName(after: 0)))
        var saves = 0
        while killer.kills < Self.killsOfCheckpoints || killer.kills(while: "saving") == 0 {
            let phases = try killer.kill(Worker("endure", store.url.path, "checkpoint"))
            let acknowledged = saves + phases.count { $0 == "editing" || $0 == "closing" }
            let ledger = try store.checked(Ledger.self).only(Ledger.self)
            saves = ledger.saves
            let isSaving = phases.last == "saving"
            try #require(saves == acknowledged || (isSaving && saves == acknowledged + 1), "\(phases)")
            // A failure would otherwise print both names.
            let isWhole = ledger.name == Ledger.longName(after: saves)
            try #require(isWhole)
            killer.count(phases, finding: !isSaving ? nil : saves == acknowledged ? "absent" : "whole")
        }
        print("Kills of saves that checkpoint: \(killer.summary)")
    }

    @Test(arguments: MigrationTrial.Start.allCases)
    func aKilledMigrationLeavesOneVersionWhole(start: MigrationTrial.Start) throws {
        var killer = Killer(seed: 2)
        let trial = try MigrationTrial(start)
        while killer.kills < Self.killsPerMigration || killer.kills(while: "migrating") == 0 {
            let phases = try killer.kill(Worker("endure", trial.store.url.path, "migrate"))
            let isMigrated = try trial.check()
            try #require(isMigrated || !phases.contains("closing"), "A finished migration was lost")
            killer.count(phases, finding: isMigrated ? "new version" : "old version")
            if isMigrated { try trial.reset() }
        }
        _ = try Worker("migrate", trial.store.url.path).finish()
        #expect(try trial.check())
        print("Kills of \(start) migrations: \(killer.summary)")
    }

    @Test func aKilledSyncLosesNothingAndTheNextFinishes() async throws {
        var killer = Killer(seed: 3)
        while killer.kills < Self.killsOfSyncs || killer.kills(while: "syncing") == 0 {
            var trial = try SyncTrial()
            for turn in 0..<min(40, max(4, Self.killsOfSyncs - killer.kills)) {
                guard killer.kills < Self.killsOfSyncs || killer.kills(while: "syncing") == 0 else { break }
                // Each device has two turns running, and edits before the first.
                let device = turn / 2 % 2
                if turn % 2 == 0 || trial.isUploaded(device) { try trial.edit(on: device) }
                let phases = try killer.kill(
                    Worker("endure", trial.stores[device].url.path, "sync", trial.server.path))
                let finding = try await trial.check(device, didSync: phases.contains("closing"))
                killer.count(phases, finding: phases.last == "syncing" ? finding : nil)
            }
            try await trial.checkConvergence()
        }
        print("Kills of syncs: \(killer.summary)")
    }
}

extension TemporaryStore {
    /// Requires a clean integrity check, and opens the store to read.
    func checked(_ type: any PersistentModel.Type) throws -> ModelContext {
        try #require(try ModelContainer.checkIntegrity(ofStoreAt: url, for: Schema([type])) == [])
        return try openToRead(type)
    }

    func openToRead(_ type: any PersistentModel.Type) throws -> ModelContext {
        ModelContext(
            try ModelContainer(for: type, configurations: ModelConfiguration(url: url, allowsSave: false)))
    }
}

/// Requires each album to be as its count of edits says, with no row to spare. Returns those counts, by name.
func wholeAlbums(in context: ModelContext) throws -> [String: Int] {
    var edits: [String: Int] = [:]
    var tracks = 0
    var demos = 0
    for album in try context.all(Album.self) {
        let contents = AlbumContents(album)
        try #require(contents == AlbumContents(edits: album.edits))
        try #require(edits.updateValue(album.edits, forKey: album.name) == nil, "An album is there twice")
        tracks = tracks + contents.tracks.count
        demos = demos + contents.demos.count
    }
    try #require(try context.fetchCount(FetchDescriptor<Track>()) == tracks + demos)
    try #require(try context.fetchCount(FetchDescriptor<Album.OrderedTrack>()) == tracks)
    return edits
}
