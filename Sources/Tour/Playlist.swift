import Foundation
import OrderedRelationship
import SwiftData

@Model final class Playlist {
    var token = UUID()

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship var orderedSongs: [OrderedSong]? = []

    init() {}

    var titles: String { songs.map(\.title).joined(separator: ", ") }
}

@Model final class Song {
    var title: String = ""
    var superitem: Playlist.OrderedSong?

    init(_ title: String) {
        self.title = title
    }
}
