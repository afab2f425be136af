import OrderedRelationship
import SwiftData
import SwiftUI

/// The playlists, which can be added, dragged and deleted.
struct LibraryView: View {
    @Environment(\.modelContext) private var context: ModelContext
    @Query private var playlists: [Playlist]

    var body: some View {
        let list = OrderedList<Playlist>(playlists, by: \.position)
        List {
            Section {
                NavigationLink("Songs") { SectionsView() }
                NavigationLink("Genres") { GenresView() }
            }
            ForEach(list.elements) { playlist in
                NavigationLink(playlist.name) {
                    PlaylistView(playlist: playlist, others: list.elements.filter { $0 !== playlist })
                }
            }
            .onMove(perform: list.move)
            .onDelete(perform: list.delete)
        }
        .navigationTitle("Playlists")
        .toolbar {
            Button("Add", systemImage: "plus") {
                Playlist.add(named: "Playlist \(playlists.count + 1)", after: playlists, to: context)
            }
            UndoButtons()
            EditButton()
        }
    }
}
