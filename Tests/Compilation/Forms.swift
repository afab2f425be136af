// Each thing that the macro can generate, in a file that imports nothing else.

import OrderedRelationship
import SwiftData

@Model public final class Recipe {
    @Relationship(deleteRule: .cascade, inverse: \Step.recipe)
    @OrderedRelationship(positionName: "position", legacyPositionName: "sortIndex")
    public var storedSteps: [Step]? = []

    @Relationship(inverse: \Step.draftOf)
    @OrderedRelationship(positionName: "position")
    private var storedDrafts: [Step] = []

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(inverseRelationshipName: "uses", deleteRule: .nullify)
    public var orderedTools: [OrderedTool]? = []

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship var orderedPhotos: [OrderedPhoto]? = []

    public init() {}

    func publish() {
        drafts.reverse()
    }
}

@Model public final class Step {
    var position: String = ""
    var sortIndex: Int = 0
    var recipe: Recipe?
    var draftOf: Recipe?
    init() {}
}

@Model public class Tool {
    var uses: [Recipe.OrderedTool]? = []
    init() {}
}

@available(iOS 26, macOS 26, *)
@Model final class Mixer: Tool {
    var speeds: Int

    init(speeds: Int) {
        self.speeds = speeds
        super.init()
    }
}

@Model final class Photo {
    var superitem: Recipe.OrderedPhoto?
    init() {}
}
