import Foundation
import ModelSync
import SwiftData
import TestSupport
import WorkerSupport

/// Work for the endurance test to kill. Each job prints an empty line when the test is to start its clock, and
/// then the name of each phase as it enters it.
struct EnduranceJob {
    let configuration: ModelConfiguration

    func save() throws {
        let context = ModelContext(try ModelContainer(for: Album.self, configurations: configuration))
        let album = try context.only(Album.self)
        for round in 0..<3 {
            album.edit()
            say(round == 0 ? "\nsaving" : "saving")
            try context.save()
            say(round < 2 ? "editing" : "closing")
        }
    }

    /// Each save is so large that it ends with a checkpoint.
    func checkpoint() throws {
        let context = ModelContext(try ModelContainer(for: Ledger.self, configurations: configuration))
        let ledger = try context.only(Ledger.self)
        for round in 0..<2 {
            ledger.saves += 1
            ledger.name = Ledger.longName(after: ledger.saves)
            say(round == 0 ? "\nsaving" : "saving")
            try context.save()
            say(round == 0 ? "editing" : "closing")
        }
    }

    func migrate() throws {
        _ = TripPlan.schemas.map(Schema.init(versionedSchema:))
        say("\nmigrating")
        let container = try ModelContainer(
            for: TripsV3.Trip.self, migrationPlan: TripPlan.self, configurations: configuration)
        withExtendedLifetime(container) { say("closing") }
    }

    func sync(with server: URL) async throws {
        let container = try ModelContainer(for: Album.self, configurations: configuration)
        say("\nattaching")
        let engine = try SyncEngine(container: container, server: LocalSyncServer(url: server))
        say("syncing")
        try await engine.sync()
        withExtendedLifetime(engine) { say("closing") }
    }
}
