import OrderedRelationship
import SwiftData
import SwiftUI

/// All the songs, in a section for each playlist, with drags between the sections.
struct SectionsView: View {
    @Query private var playlists: [Playlist]

    var body: some View {
        if #available(iOS 27, *) {
            ReorderableSections(library: Library(playlists))
        } else {
            FlattenedSections(library: Library(playlists))
        }
    }
}

@available(iOS 27, *)
private struct ReorderableSections: View {
    let library: Library

    var body: some View {
        List {
            ForEach(library.headings.entries) { playlist in
                Section(playlist.element.name) {
                    ForEach(playlist.element.$songs.entries) { entry in Text(entry.element.title) }
                        .reorderable(collectionID: playlist.id)
                }
            }
        }
        .reorderContainer(for: OrderedList<Song>.Entry.self, in: OrderedList<Playlist>.Entry.ID.self) {
            difference in
            let anchor: OrderedList<Song>.Entry.ID? =
                switch difference.destination.position {
                case .before(let id): id
                case .end: nil
                }
            library.move(ids: difference.sources, under: difference.destination.collectionID, before: anchor)
        }
        .navigationTitle("Songs")
    }
}

private struct FlattenedSections: View {
    let library: Library

    var body: some View {
        let rows: [Library.Row] = library.rows()
        List {
            ForEach(rows) { row in
                switch row {
                case .heading(let entry): Text(entry.element.name).bold()
                case .item(let entry): Text(entry.element.title)
                }
            }
            .onMove { library.move(fromOffsets: $0, toOffset: $1, in: rows) }
        }
        .navigationTitle("Songs")
        .toolbar {
            UndoButtons()
            EditButton()
        }
    }
}
