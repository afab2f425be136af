#if os(Linux)
import Foundation
import ModelSync
import ModelSyncCouchDB
import OrderedRelationship
import SwiftData

// Two processes take turns at one list. Each waits for the other's edit, and nothing calls `sync()`.
extension Tour {
    static let guestFlag: String = "--guest"
    /// Tells the guest of CouchDB. An argument would show the password to every user of the machine.
    private static let serverVariable: String = "TOUR_COUCHDB"

    func server(couchDB: URL?) throws -> any SyncServer {
        try couchDB.map { CouchDBSyncServer(url: $0) }
            ?? LocalSyncServer(url: folder.appending(path: "server.sqlite"))
    }

    func showTwoProcesses(couchDB: URL?) async throws {
        print("Two processes, live")
        let context: ModelContext = try open("host")
        let playlist = Playlist()
        context.insert(playlist)
        playlist.songs = ["Air", "Blue"].map(Song.init)
        try context.save()
        show("this one starts with", playlist)
        let guest = Process()
        guest.executableURL = Bundle.main.executableURL
        guest.arguments = [Self.guestFlag, folder.path, playlist.token.uuidString]
        guest.environment = ProcessInfo.processInfo.environment.merging([
            Self.serverVariable: couchDB?.absoluteString ?? ""
        ]) { $1 }
        let live = try LiveList(playlist.token, in: context, server: server(couchDB: couchDB))
        guest.terminationHandler = { if $0.terminationStatus != 0 { live.stop() } }
        try guest.run()
        defer { if guest.isRunning { guest.terminate() } }
        show("the other adds Coda", try await live.playlist(showing: "Air, Blue, Coda"))
        playlist.$songs.move(fromOffsets: [2], toOffset: 0)
        try context.save()
        show("this one drags Coda", playlist)
        show("the other drags Blue", try await live.playlist(showing: "Blue, Coda, Air"))
        live.stop()
    }

    /// The other process. It runs until the first one ends it.
    func playGuest(_ token: UUID) async throws {
        let couchDB: URL? = ProcessInfo.processInfo.environment[Self.serverVariable].flatMap {
            URL(string: $0)
        }
        let context: ModelContext = try open("guest")
        let live = try LiveList(token, in: context, server: server(couchDB: couchDB))
        try await live.playlist(showing: "Air, Blue").songs.append(Song("Coda"))
        try context.save()
        try await live.playlist(showing: "Coda, Air, Blue").$songs.move(fromOffsets: [2], toOffset: 0)
        try context.save()
        try await Task.sleep(for: .seconds(60))
    }

    func showFirstSync(couchDB: URL?) async throws {
        print("A new device's first sync")
        let old: ModelContext = try open("old")
        let playlist = Playlist()
        old.insert(playlist)
        playlist.songs = (1...2_000).map { Song("Track \($0)") }
        try old.save()
        try await SyncEngine(container: old.container, server: server(couchDB: couchDB)).sync()
        let new: ModelContext = try open("new")
        let engine = try SyncEngine(container: new.container, server: server(couchDB: couchDB))
        let isTerminal: Bool = isatty(STDOUT_FILENO) != 0
        fflush(nil)
        try await engine.sync { _ in
            if isTerminal { FileHandle.standardOutput.write(Data(("\r" + engine.status.download.bar).utf8)) }
        }
        print((isTerminal ? "\r" : "") + engine.status.download.bar)
        guard try self.playlist(playlist.token, in: new).titles == playlist.titles else {
            throw TourError(description: "The new device has another list.")
        }
    }
}

/// A playlist in a store that syncs by itself.
@MainActor private struct LiveList {
    private let token: UUID
    private let context: ModelContext
    private let arrivals: AsyncStream<Void>
    private nonisolated let task: Task<Void, any Error>

    init(_ token: UUID, in context: ModelContext, server: any SyncServer) throws {
        let engine = try SyncEngine(container: context.container, server: server)
        let events: AsyncStream<SyncEvent> = engine.events
        let (arrivals, arrival) = AsyncStream<Void>.makeStream()
        self.token = token
        self.context = context
        self.arrivals = arrivals
        task = Task {
            let relay = Task<Void, Never> { for await _ in events { arrival.yield() } }
            defer {
                relay.cancel()
                arrival.finish()
            }
            try await engine.run()
        }
    }

    nonisolated func stop() {
        task.cancel()
    }

    /// Waits until the other process's edit has arrived.
    func playlist(showing titles: String) async throws -> Playlist {
        let token: UUID = token
        for await _ in arrivals {
            // On Apple systems a loaded model is reported to show what sync brought only once it is fetched again.
            _ = try context.fetch(FetchDescriptor<Playlist.OrderedSong>())
            let found: Playlist? = try context.fetch(
                FetchDescriptor(predicate: #Predicate<Playlist> { $0.token == token })
            ).first
            if let found, found.titles == titles { return found }
        }
        throw TourError(description: "Live sync stopped: \(await task.result).")
    }
}

extension SyncStatus.Progress {
    fileprivate var bar: String {
        let filled: Int = 30 * completed / max(1, total)
        return "  [" + String(repeating: "#", count: filled) + String(repeating: " ", count: 30 - filled)
            + "] \(completed) of \(total) records  "
    }
}
#endif
