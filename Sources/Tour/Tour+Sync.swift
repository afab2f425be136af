#if os(Linux)
import Foundation
import ModelSync
import OrderedRelationship
import SwiftData

extension Tour {
    func showTwoDevices(couchDB: URL?) async throws {
        let server: any SyncServer = try server(couchDB: couchDB)
        print("Two devices, through \(couchDB == nil ? "the embedded server" : "CouchDB")")
        let phone: ModelContext = try open("phone")
        let tablet: ModelContext = try open("tablet")
        let phoneSync = try SyncEngine(container: phone.container, server: server)
        let tabletSync = try SyncEngine(container: tablet.container, server: server)

        let onPhone = Playlist()
        phone.insert(onPhone)
        onPhone.songs = ["Air", "Blue", "Coda"].map(Song.init)
        try phone.save()
        try await phoneSync.sync()
        try await tabletSync.sync()
        let onTablet: Playlist = try playlist(onPhone.token, in: tablet)
        show("both start with", onTablet)

        onPhone.$songs.move(fromOffsets: [0], toOffset: 3)
        try phone.save()
        show("phone drags Air, offline", onPhone)
        onTablet.$songs.insert(Song("Dawn"), at: 2)
        try tablet.save()
        show("tablet adds Dawn, offline", onTablet)

        let phoneUploads: Int = try await phoneSync.sync().uploaded
        let tabletUploads: Int = try await tabletSync.sync().uploaded
        try await phoneSync.sync()
        // On Apple systems a loaded model is reported to show what sync brought only once it is fetched again.
        for context in [phone, tablet] { _ = try playlist(onPhone.token, in: context) }
        show("phone, after sync", onPhone, "records uploaded: \(phoneUploads)")
        show("tablet, after sync", onTablet, "records uploaded: \(tabletUploads)")
        guard onPhone.titles == onTablet.titles else { throw TourError(description: "The devices disagree.") }
    }
}
#endif
