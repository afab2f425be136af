import Foundation
import OrderedRelationship
import SwiftData

/// A named list of songs. The playlists themselves are ordered by `position`, with no owner.
@Model final class Playlist {
    var name: String = ""
    var position: String = ""

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship var orderedSongs: [OrderedSong]? = []

    init(name: String) {
        self.name = name
    }

    /// The rows on screen. Their offsets are the ones that SwiftUI reports.
    func shownSongs(favoritesOnly: Bool) -> OrderedList<Song> {
        $songs.filter { $0.isFavorite || !favoritesOnly }
    }

    /// Adds a playlist after the others.
    static func add(named name: String, after others: [Playlist], to context: ModelContext) {
        let playlist = Playlist(name: name)
        context.insert(playlist)
        OrderedList(others, by: \.position).append(playlist)
    }
}
