import OrderedRelationship
import SwiftData

/// An owner of a set, and of lists that old versions of an app sort by other attributes.
@Model public final class Post {
    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(inverseRelationshipName: "uses", deleteRule: .nullify, repeats: false)
    public var orderedLabels: [OrderedLabel]? = []

    @Relationship(inverse: \Label.wideOwner)
    @OrderedRelationship(positionName: "position", legacyPositionName: "wide", writesLegacy: true)
    public var storedWide: [Label]? = []

    @Relationship(inverse: \Label.narrowOwner)
    @OrderedRelationship(positionName: "position", legacyPositionName: "narrow", writesLegacy: true)
    public var storedNarrow: [Label]? = []

    @Relationship(inverse: \Label.realOwner)
    @OrderedRelationship(positionName: "position", legacyPositionName: "real", writesLegacy: true)
    public var storedReal: [Label]? = []

    public init() {}
}

@Model public final class Label {
    public var name: String = ""
    public var position: String = ""
    public var wide: Int = 0
    public var narrow: Int16 = 0
    public var real: Double?
    public var uses: [Post.OrderedLabel]? = []
    public var wideOwner: Post?
    public var narrowOwner: Post?
    public var realOwner: Post?

    public init(_ name: String) {
        self.name = name
    }
}
