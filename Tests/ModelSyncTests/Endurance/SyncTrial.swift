import Foundation
import ModelSync
import SwiftData
import TestSupport
import Testing
import WorkerSupport

/// Two devices that each edit an album of their own, their server, and a third device that shows what the server has.
///
/// An album's records fit in one batch, so every copy of it must be as it was after some save.
struct SyncTrial {
    private static let names = ["a", "b"]

    let stores: [TemporaryStore]
    let server: URL
    private let witness: ModelContainer
    /// These count an album's edits, with -1 for a copy that has yet to arrive. The index is the album's device.
    private var saved = [0, 0]
    private var onServer = [-1, -1]
    private var onOtherDevice = [-1, -1]

    init() throws {
        stores = try Self.names.map { name in
            let store = try TemporaryStore()
            try store.open(Album.self).saved(Album(name))
            return store
        }
        server = stores[0].folder.appending(path: "test.server")
        witness = try ModelContext.inMemory(Album.self).container
    }

    func isUploaded(_ device: Int) -> Bool {
        onServer[device] == saved[device]
    }

    mutating func edit(on device: Int) throws {
        let context = try stores[device].open(Album.self)
        try context.only(Album.self) { $0.name == Self.names[device] }.edit()
        try context.save()
        saved[device] += 1
    }

    /// Checks a device and the server after a kill, and returns how far the sync had come.
    mutating func check(_ device: Int, didSync: Bool) async throws -> String {
        let other = 1 - device
        let local = try edits(in: stores[device].checked(Album.self))
        try await sync(witness)
        let remote = try edits(in: ModelContext(witness))
        try #require(local[device] == saved[device], "A save was lost")
        try #require(remote[other] == onServer[other], "The other device's album changed on the server")
        try #require((onServer[device]...saved[device]).contains(remote[device]), "The server went back")
        try #require((onOtherDevice[other]...onServer[other]).contains(local[other]), "A download was lost")
        if didSync { try #require(local == remote, "A sync that returned left work") }
        defer {
            onServer[device] = remote[device]
            onOtherDevice[other] = local[other]
        }
        if remote[device] > onServer[device] { return "uploaded" }
        return local[other] > onOtherDevice[other] ? "downloaded" : "nothing moved"
    }

    /// Lets the syncs finish, and requires both devices, and a new one, to have every save.
    func checkConvergence() async throws {
        for device in [0, 1, 0] { try await sync(stores[device].open(Album.self).container) }
        let newcomer = try ModelContext.inMemory(Album.self).container
        try await sync(newcomer)
        for context in try stores.map({ try $0.checked(Album.self) }) + [ModelContext(newcomer)] {
            try #require(try edits(in: context) == saved)
        }
    }

    private func sync(_ container: ModelContainer) async throws {
        try await SyncEngine(container: container, server: LocalSyncServer(url: server)).sync()
    }

    private func edits(in context: ModelContext) throws -> [Int] {
        let albums = try wholeAlbums(in: context)
        return Self.names.map { albums[$0] ?? -1 }
    }
}
