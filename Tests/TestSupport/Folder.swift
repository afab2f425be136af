import OrderedRelationship
import SwiftData

/// A model that lists its own type, in both forms.
@Model public final class Folder {
    public var name: String = ""
    public var position: String = ""

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(positionName: "position") public var storedFolders: [Folder]? = []
    @Relationship(inverse: \Folder.storedFolders) public var parent: Folder?

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship public var orderedLinks: [LinkedFolder]? = []
    public var superitem: LinkedFolder?

    public init(_ name: String) {
        self.name = name
    }
}

extension ModelContext {
    public func storedOutline(under folder: Folder? = nil) -> OrderedOutline<Folder> {
        OrderedOutline(in: self, under: folder, parent: \.parent, by: \.position)
    }

    public func outline() throws -> OrderedOutline<Folder> {
        OrderedOutline(try all(Folder.self), parent: \.parent, by: \.position)
    }
}

extension OrderedOutline<Folder> {
    /// The rows' names, each after a dash for every level of its depth.
    public var text: String {
        rows().map { String(repeating: "-", count: $0.depth) + $0.element.name }.joined(separator: " ")
    }
}
