import OrderedRelationship
import SwiftData

/// A node in a tree of genres. An outline needs only `parent` and `position`.
@Model final class Genre {
    var name: String = ""
    var isExpanded: Bool = true
    var position: String = ""
    var parent: Genre?
    @Relationship(inverse: \Genre.parent) var subgenres: [Genre]? = []

    init(name: String) {
        self.name = name
    }

    /// The tree of all the genres, or of those under one.
    static func outline(in context: ModelContext, under genre: Genre? = nil) -> OrderedOutline<Genre> {
        OrderedOutline(in: context, under: genre, parent: \.parent, by: \.position)
    }
}

extension OrderedOutline<Genre> {
    /// Indents genres, and opens their new parents so that they stay on screen.
    func indentAndReveal(_ genres: [Genre]) {
        guard indent(genres) else { return }
        for genre in genres { genre.parent?.isExpanded = true }
    }
}
