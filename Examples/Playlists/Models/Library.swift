import OrderedRelationship

/// Every playlist as a section of songs, which can be dragged from one to another.
typealias Library = OrderedSections<Playlist, Song>

extension Library {
    init(_ playlists: [Playlist]) {
        self.init(OrderedList(playlists, by: \.position)) { $0.$songs }
    }
}
