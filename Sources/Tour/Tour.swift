import Foundation
import OrderedRelationship
import SwiftData

struct TourError: Error, CustomStringConvertible {
    let description: String
}

/// Edits a playlist in a store file, and on Linux syncs one between devices and processes.
@main @MainActor
struct Tour {
    var folder: URL = FileManager.default.temporaryDirectory.appending(path: "Tour-\(UUID())")

    static func main() async {
        do {
            try await Tour().run(Array(CommandLine.arguments.dropFirst()))
        } catch {
            FileHandle.standardError.write(Data("Tour: \(error)\n".utf8))
            exit(1)
        }
    }

    private func run(_ arguments: [String]) async throws {
        #if os(Linux)
        if arguments.count == 3, arguments[0] == Self.guestFlag, let token = UUID(uuidString: arguments[2]) {
            return try await Tour(folder: URL(fileURLWithPath: arguments[1])).playGuest(token)
        }
        #endif
        let couchDB: URL? =
            arguments.count == 2 && arguments[0] == "--couchdb" ? URL(string: arguments[1]) : nil
        guard arguments.isEmpty || couchDB != nil else {
            throw TourError(description: "usage: Tour [--couchdb http://user:password@host:5984/database]")
        }
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        defer { try? FileManager.default.removeItem(at: folder) }
        try showOneDevice()
        #if os(Linux)
        try await showTwoDevices(couchDB: couchDB)
        try await showTwoProcesses(couchDB: couchDB)
        try await showFirstSync(couchDB: couchDB)
        #else
        if couchDB != nil {
            throw TourError(description: "--couchdb needs Linux. Here, CloudKit does the syncing.")
        }
        #endif
    }

    func open(_ name: String) throws -> ModelContext {
        let configuration: ModelConfiguration = .init(
            url: folder.appending(path: "\(name).store"), cloudKitDatabase: .none)
        let context = ModelContext(
            try ModelContainer(for: Playlist.self, configurations: configuration))
        context.autosaveEnabled = false
        return context
    }

    func playlist(_ token: UUID, in context: ModelContext) throws -> Playlist {
        guard
            let playlist = try context.fetch(
                FetchDescriptor(predicate: #Predicate<Playlist> { $0.token == token })
            ).first
        else { throw TourError(description: "The playlist is missing.") }
        return playlist
    }

    func show(_ step: String, _ playlist: Playlist, _ note: String = "") {
        let list: String =
            note.isEmpty
            ? playlist.titles : playlist.titles.padding(toLength: 34, withPad: " ", startingAt: 0)
        print("  " + step.padding(toLength: 27, withPad: " ", startingAt: 0) + list + note)
    }

    private func showOneDevice() throws {
        print("One device")
        let context: ModelContext = try open("single")
        let playlist = Playlist()
        func step(_ name: String, _ edit: () -> Void) throws {
            edit()
            show(name, playlist, try context.saveCountingRecords().map { "records written: \($0)" } ?? "")
        }
        try step("create") {
            context.insert(playlist)
            playlist.songs = ["Air", "Blue", "Coda", "Dawn"].map(Song.init)
        }
        try step("drag Air below Coda") { playlist.$songs.move(fromOffsets: [0], toOffset: 3) }
        try step("insert Echo") { playlist.songs.insert(Song("Echo"), at: 1) }
        try step("remove Coda") { playlist.$songs.remove(atOffsets: [2]) }
        let reopened: ModelContext = try open("single")
        let again: Playlist = try self.playlist(playlist.token, in: reopened)
        show("reopen the file", again)
        guard again.titles == playlist.titles else { throw TourError(description: "The order changed.") }
    }
}
