import OrderedRelationship
import SwiftData
import SwiftUI

/// One playlist's songs, which can be dragged, deleted, filtered, and selected to move to another playlist.
struct PlaylistView: View {
    let playlist: Playlist
    let others: [Playlist]
    @State private var favoritesOnly: Bool = false
    @State private var selection: Set<OrderedList<Song>.Entry.ID> = []

    var body: some View {
        let songs: OrderedList<Song> = playlist.shownSongs(favoritesOnly: favoritesOnly)
        List(selection: $selection) {
            ForEach(songs.entries) { entry in SongRow(song: entry.element) }
                .onMove(perform: songs.move)
                .onDelete(perform: songs.remove)
        }
        .contextMenu(forSelectionType: OrderedList<Song>.Entry.ID.self) { ids in
            if !ids.isEmpty {
                ForEach(others) { other in
                    Button("Move to \(other.name)") {
                        other.$songs.move(ids: ids, before: nil)
                        selection.subtract(ids)
                    }
                }
                Button("Delete") {
                    songs.delete(ids: ids)
                    selection.subtract(ids)
                }
            }
        }
        .navigationTitle(playlist.name)
        .toolbar {
            Toggle("Favorites", systemImage: "star", isOn: $favoritesOnly)
            Button("Add", systemImage: "plus") {
                playlist.$songs.append(Song(title: "New song", isFavorite: favoritesOnly))
            }
            UndoButtons()
            EditButton()
        }
    }
}

private struct SongRow: View {
    @Bindable var song: Song

    var body: some View {
        HStack {
            TextField("Title", text: $song.title)
            Button("Favorite", systemImage: song.isFavorite ? "star.fill" : "star") {
                song.isFavorite.toggle()
            }
            .labelStyle(.iconOnly)
            .buttonStyle(.borderless)
        }
    }
}
