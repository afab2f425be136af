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

    @Test(arguments: [
        ([1], 5, "B|CAD|"), ([1], 3, "BA|CD|"), ([1], 4, "B|ACD|"), ([1], 7, "B|CD|A"), ([5], 0, "DAB|C|"),
        ([1, 5], 4, "B|ADC|"), ([1], 1, "AB|CD|"), ([1], 2, "AB|CD|"), ([2, 4], 4, "A|BCD|"),
        ([3], 1, "AB|CD|"), ([9], 1, "AB|CD|"), ([1], 99, "B|CD|A"),
    ])
    func aDragAmongFlattenedSections(source: [Int], destination: Int, expected: String) throws {
        let context = try ModelContext.inMemory(Playlist.self)
        let library = try library(in: context)
        library.move(fromOffsets: IndexSet(source), toOffset: destination, in: library.rows)
        try context.save()
        #expect(titles(library) == expected)
    }

    @Test func aDropFromAReorderContainerOutlastsTheFirstSave() throws {
        let context = try ModelContext.inMemory(Playlist.self)
        let library = try library(in: context)
        let ids = library.playlists.flatMap { $0.$songs.entries.map(\.id) }
        let sections = library.playlists.map(\.sectionID)
        let rowIDs = library.rows.map(\.id)
        try context.save()
        #expect(library.rows.map(\.id) == rowIDs)
        library.move([ids[1], ids[0]], to: sections[1], before: ids[3])
        #expect(titles(library) == "|CBAD|")
        library.move([ids[2]], to: sections[2], before: nil)
        #expect(titles(library) == "|BAD|C")
    }

    @Test func aSelectionMovesInListOrderAndIsDeleted() throws {
        let context = try ModelContext.inMemory(Playlist.self)
        let library = try library(in: context)
        let selection = Set(library.playlists[0].$songs.entries.map(\.id))
        try context.save()
        library.playlists[1].$songs.move(ids: selection, before: nil)
        #expect(titles(library) == "|CDAB|")
        library.playlists[1].shownSongs(favoritesOnly: false).delete(ids: selection)
        try context.save()
        #expect(try context.all(Song.self).map(\.title).sorted() == ["C", "D"])
    }

    @Test func genresNestCloseAndMove() throws {
        let context = try ModelContext.inMemory(Genre.self)
        func outline() throws -> OrderedOutline<Genre> { Genre.outline(of: try context.all(Genre.self)) }
        func rows() throws -> [OrderedOutline<Genre>.Row] { try outline().rows(isExpanded: \.isExpanded) }
        func shown() throws -> [String] { try rows().map { "\($0.depth) \($0.element.name)" } }
        for name in ["Jazz", "Bebop", "Rock"] { Genre.add(named: name, to: try outline(), in: context) }
        let (jazz, bebop) = try (rows()[0].element, rows()[1].element)

        jazz.isExpanded = false
        try outline().indentAndReveal(bebop)
        #expect(try shown() == ["0 Jazz", "1 Bebop", "0 Rock"])

        jazz.isExpanded = false
        try outline().move(fromOffsets: [0], toOffset: 2, in: rows())
        #expect(try shown() == ["0 Rock", "0 Jazz"])
        #expect(bebop.parent === jazz)

        try context.save()
        context.delete(jazz)
        #expect(try shown().sorted() == ["0 Bebop", "0 Rock"])
        try context.save()
        #expect(try shown().sorted() == ["0 Bebop", "0 Rock"])
    }

    /// Three sections, "AB|CD|", whose headings are rows 0, 3 and 6.
    private func library(in context: ModelContext) throws -> Library {
        for name in ["Run", "Sleep", "Work"] {
            Playlist.add(named: name, after: try context.all(Playlist.self), to: context)
        }
        let library = Library(try context.all(Playlist.self))
        library.playlists[0].songs = [Song(title: "A"), Song(title: "B")]
        library.playlists[1].songs = [Song(title: "C"), Song(title: "D")]
        return library
    }

    private func titles(_ library: Library) -> String {
        library.playlists.map { $0.songs.map(\.title).joined() }.joined(separator: "|")
    }
}
