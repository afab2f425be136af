// The one expansion that needs iOS 18.

import OrderedRelationship
import SwiftData

@Model public final class Feed {
    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(indexed: true) public var orderedStories: [OrderedStory]? = []
    public init() {}
}

@Model public final class Story {
    var superitem: Feed.OrderedStory?
    init() {}
}
