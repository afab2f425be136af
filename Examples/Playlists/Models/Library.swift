import Foundation
import OrderedRelationship
import SwiftData

/// Every playlist as a section of songs, which can be dragged from one to another.
struct Library {
    /// A song's row. Its `id` lasts across the first save, so a selection does too.
    typealias Entry = OrderedList<Song>.Entry

    /// A row of the sections, flattened. `onMove` drags only within one `ForEach`, so headings are rows too.
    enum Row: Identifiable {
        case heading(Playlist)
        case song(Entry)

        var id: AnyHashable {
            switch self {
            case .heading(let playlist): AnyHashable(playlist.sectionID)
            case .song(let entry): AnyHashable(entry.id)
            }
        }
    }

    let playlists: [Playlist]

    init(_ playlists: [Playlist]) {
        self.playlists = OrderedList(playlists, by: \.position).elements
    }

    var rows: [Row] {
        playlists.flatMap { [Row.heading($0)] + $0.$songs.entries.map(Row.song) }
    }

    /// Takes a drop from a reorder container.
    func move(_ ids: [Entry.ID], to section: ObjectIdentifier, before anchor: Entry.ID?) {
        playlists.first { $0.sectionID == section }?.$songs.move(ids: ids, before: anchor)
    }

    /// Takes a drop from `onMove`, among the rows that the view showed.
    func move(fromOffsets source: IndexSet, toOffset destination: Int, in rows: [Row]) {
        // A drop above the first heading goes just below it.
        let gap: Int = max(destination, 1)
        guard let playlist: Playlist = rows.prefix(gap).compactMap(\.heading).last else { return }
        let ids: [Entry.ID] = rows.indices.filter(source.contains).compactMap { rows[$0].entryID }
        // Before a heading there is no anchor: that is the end of the section above.
        playlist.$songs.move(ids: ids, before: rows.dropFirst(gap).first?.entryID)
    }
}

extension Library.Row {
    fileprivate var heading: Playlist? {
        if case .heading(let playlist) = self { playlist } else { nil }
    }

    fileprivate var entryID: Library.Entry.ID? {
        if case .song(let entry) = self { entry.id } else { nil }
    }
}

extension Playlist {
    /// Names its section. A `persistentModelID` would change if the first save came during a drag.
    var sectionID: ObjectIdentifier { ObjectIdentifier(self) }
}
