import OrderedRelationship
import SwiftData

/// A node in a tree of genres. An outline needs only `parent` and `position`.
@Model final class Genre {
    var name: String = ""
    var isExpanded: Bool = true
    var position: String = ""
    var parent: Genre?
    /// Deleting a genre leaves its subgenres, at the top level.
    @Relationship(inverse: \Genre.parent) var subgenres: [Genre]? = []

    init(name: String) {
        self.name = name
    }

    /// The tree that all the genres make.
    static func outline(of genres: [Genre]) -> OrderedOutline<Genre> {
        OrderedOutline(genres, parent: \.parent, by: \.position)
    }

    /// Adds a genre at the end of the top level.
    static func add(named name: String, to outline: OrderedOutline<Genre>, in context: ModelContext) {
        let genre: Genre = Genre(name: name)
        context.insert(genre)
        outline.roots.append(genre)
    }
}

extension OrderedOutline<Genre> {
    /// Indents a genre, and opens its new parent so that it stays on screen.
    func indentAndReveal(_ genre: Genre) {
        if indent(genre) { parent(of: genre)?.isExpanded = true }
    }
}
