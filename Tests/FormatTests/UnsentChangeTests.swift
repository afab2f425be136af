import Foundation
import ModelSync
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// A store that the second release left with every kind of unsent change, and its server.
///
/// The server has P = A B C, Q = Z, R = r1 r2 and the empty Fav, and Q likes A. An engine then captured a rename of B, its
/// new audio, and the deletion of R. After that came a new row N in Q, a like of B, a move of C to Q, and the removal of A.
@Suite struct UnsentChangeTests {
    @Model final class Playlist: SyncedModel {
        static var syncIdentity: [PartialKeyPath<Playlist>] { [\.role] }

        var name = ""
        var role = ""
        @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedSongs: [OrderedSong]? = []
        @Relationship(inverse: \Song.fans) var liked: [Song]? = []
        init() {}
    }

    @Model final class Song {
        var title = ""
        @Attribute(.externalStorage) var audio: Data?
        var superitem: Playlist.OrderedSong?
        var fans: [Playlist]? = []
        init() {}
    }

    func text(of context: ModelContext) throws -> [String] {
        try context.all(Playlist.self).map { list in
            let songs = list.songs.map { $0.title + ($0.audio.map { "(\($0.count))" } ?? "") }
            return ([list.name + ":"] + songs + (list.liked ?? []).map { "likes " + $0.title }).joined(
                separator: " ")
        }.sorted()
    }

    @Test func allOfThemMergeWithWhatANewDeviceDidMeanwhile() async throws {
        let store = try TemporaryStore()
        try FileManager.default.removeItem(at: store.folder)
        try FileManager.default.copyItem(
            at: FormatTests.fixtures.appending(path: "format-2-unsent"), to: store.folder)
        let server = try LocalSyncServer(url: store.folder.appending(path: "test.server"))
        let other = try ModelContext.inMemory(Playlist.self)
        let engine = try SyncEngine(container: other.container, server: server)
        try await engine.sync()
        #expect(try text(of: other) == ["Fav:", "P: A(5000) B C", "Q: Z\né likes A", "R: r1 r2"])
        try other.only(Playlist.self) { $0.name == "Fav" }.$songs.move(
            [other.only(Song.self) { $0.title == "r1" }], before: nil)
        let twin = Playlist()
        twin.role = "fav\n/é"
        try other.saved(twin)
        try await engine.sync()

        let upgraded = try store.open(Playlist.self)
        let upgradedEngine = try SyncEngine(container: upgraded.container, server: server)
        for each in [upgradedEngine, engine, upgradedEngine] { try await each.sync() }
        for context in [upgraded, other] {
            #expect(try text(of: context) == ["Fav: r1", "P: B2(6000)", "Q: Z\né N C likes B2"])
            #expect(try context.all(Song.self).count == 5)
        }
    }
}
