import OrderedRelationship
import SwiftData
import SwiftUI

/// The tree of genres, whose branches can be dragged, closed, zoomed in on, and selected to indent or delete.
struct GenresView: View {
    @Environment(\.modelContext) private var context: ModelContext
    /// SwiftData tells a view of what iCloud brings only through a query.
    @Query private var genres: [Genre]
    @State private var zoomed: Genre?
    @State private var selection: Set<ObjectIdentifier> = []

    var body: some View {
        let outline: OrderedOutline<Genre> = Genre.outline(in: context, under: zoomed)
        let rows: [OrderedOutline<Genre>.Row] = outline.rows(isExpanded: \.isExpanded)
        List(selection: $selection) {
            ForEach(rows) { row in
                GenreRow(genre: row.element, hasChildren: row.hasChildren)
                    .padding(.leading, 20 * CGFloat(row.depth))
            }
            .onMove { outline.move(fromOffsets: $0, toOffset: $1, in: rows) }
        }
        .contextMenu(forSelectionType: ObjectIdentifier.self) { ids in
            let chosen: [Genre] = rows.filter { ids.contains($0.id) }.map(\.element)
            Button("Zoom in") { zoomed = chosen.first }
            Button("Indent") { outline.indentAndReveal(chosen) }
            Button("Outdent") { outline.outdent(chosen) }
            Button("Move up") { outline.moveUp(chosen) }
            Button("Move down") { outline.moveDown(chosen) }
            Button("Delete") { outline.delete(chosen) }
        }
        .navigationTitle(zoomed?.name ?? "Genres")
        .toolbar {
            Button("All \(genres.count) genres", systemImage: "house") { zoomed = nil }
            Button("Add", systemImage: "plus") { outline.roots.append(Genre(name: "New genre")) }
            UndoButtons()
            EditButton()
        }
    }
}

private struct GenreRow: View {
    @Bindable var genre: Genre
    let hasChildren: Bool

    var body: some View {
        HStack {
            TextField("Name", text: $genre.name)
            if hasChildren {
                Button("Subgenres", systemImage: genre.isExpanded ? "chevron.down" : "chevron.right") {
                    genre.isExpanded.toggle()
                }
                .labelStyle(.iconOnly)
                .buttonStyle(.borderless)
            }
        }
    }
}
