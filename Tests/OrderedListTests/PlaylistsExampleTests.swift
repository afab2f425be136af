import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@testable import PlaylistModels

@Suite struct PlaylistsExampleTests {
    @Test func theExampleCanSyncThroughICloud() {
        #expect(Schema([Playlist.self, Genre.self]).cloudKitViolations == [])
    }

    @Test func theEditsThatTheViewsMakeWork() throws {
        let context = try ModelContext.inMemory(Playlist.self)
        for name in ["Run", "Sleep"] {
            Playlist.add(named: name, after: try context.all(Playlist.self), to: context)
        }
        let playlists = OrderedList(try context.all(Playlist.self), by: \.position).elements
        #expect(playlists.map(\.name) == ["Run", "Sleep"])
        playlists[0].songs = ["A", "b", "C"].map { Song(title: $0, isFavorite: $0 != "b") }
        playlists[0].shownSongs(favoritesOnly: true).move(fromOffsets: [1], toOffset: 0)
        playlists[1].$songs.move(ids: [playlists[0].$songs.entries[1].id], before: nil)
        try context.save()
        #expect(playlists.map { $0.songs.map(\.title) } == [["C", "b"], ["A"]])
    }

    @Test func aDropFromAReorderContainerOutlastsTheFirstSave() throws {
        let context = try ModelContext.inMemory(Playlist.self)
        let library = try library(in: context)
        let ids = library.headings.flatMap { $0.$songs.entries.map(\.id) }
        let sections = library.headings.entries.map(\.id)
        let rowIDs = library.rows().map(\.id)
        try context.save()
        #expect(library.rows().map(\.id) == rowIDs)
        library.move(ids: [ids[1], ids[0]], under: sections[1], before: ids[3])
        #expect(titles(library) == "|CBAD|")
        library.move(ids: [ids[2]], under: sections[2], before: nil)
        #expect(titles(library) == "|BAD|C")
    }

    @Test func aSelectionMovesInListOrderAndIsDeleted() throws {
        let context = try ModelContext.inMemory(Playlist.self)
        let library = try library(in: context)
        let selection = Set(library.headings[0].$songs.entries.map(\.id))
        try context.save()
        library.headings[1].$songs.move(ids: selection, before: nil)
        #expect(titles(library) == "|CDAB|")
        library.headings[1].shownSongs(favoritesOnly: false).delete(ids: selection)
        try context.save()
        #expect(try context.all(Song.self).map(\.title).sorted() == ["C", "D"])
    }

    @Test func genresNestCloseAndMove() throws {
        let context = try ModelContext.inMemory(Genre.self)
        let outline = Genre.outline(in: context)
        func rows() -> [OrderedOutline<Genre>.Row] {
            withObservationTracking({ outline.rows(isExpanded: \.isExpanded) }, onChange: {})
        }
        func shown() -> [String] { rows().map { "\($0.depth) \($0.element.name)" } }
        for name in ["Jazz", "Bebop", "Rock"] { outline.roots.append(Genre(name: name)) }
        let jazz = rows()[0].element
        let bebop = rows()[1].element

        jazz.isExpanded = false
        outline.indentAndReveal([bebop])
        #expect(shown() == ["0 Jazz", "1 Bebop", "0 Rock"])

        jazz.isExpanded = false
        outline.move(fromOffsets: [0], toOffset: 2, in: rows())
        #expect(shown() == ["0 Rock", "0 Jazz"])
        #expect(bebop.parent === jazz)

        try context.save()
        context.delete(jazz)
        #expect(shown().sorted() == ["0 Bebop", "0 Rock"])
        try context.save()
        #expect(shown().sorted() == ["0 Bebop", "0 Rock"])
    }

    /// Three sections: "AB|CD|".
    private func library(in context: ModelContext) throws -> Library {
        for name in ["Run", "Sleep", "Work"] {
            Playlist.add(named: name, after: try context.all(Playlist.self), to: context)
        }
        let library = Library(try context.all(Playlist.self))
        library.headings[0].songs = [Song(title: "A"), Song(title: "B")]
        library.headings[1].songs = [Song(title: "C"), Song(title: "D")]
        return library
    }

    private func titles(_ library: Library) -> String {
        library.headings.map { $0.songs.map(\.title).joined() }.joined(separator: "|")
    }
}
