import Foundation
import SwiftData

// Three builds of one app. None has a version or a plan, and each can sync.

public enum OldBuild {
    @Model public final class Memo {
        public var title: String = ""
        public var size: Int = 1
        public var shelf: Shelf?

        public init(_ title: String) {
            self.title = title
        }
    }

    @Model public final class Shelf {
        @Relationship(deleteRule: .cascade, inverse: \Memo.shelf) public var memos: [Memo]? = []

        public init() {}
    }
}

/// Adds attributes, an entity and relationships, and makes `size` optional.
public enum NewBuild {
    @Model public final class Memo {
        #Index<Memo>([\.color])

        public var title: String = ""
        public var size: Int? = 1
        @Attribute(.preserveValueOnDeletion) public var color: String = "red"
        public var rank: Int? = 5
        public var token = UUID()
        @Attribute(.externalStorage) public var scan: Data?
        public var shelf: Shelf?
        public var origin: Shelf?
        @Relationship(inverse: \Label.memos) public var labels: [Label]? = []
        @Relationship(deleteRule: .cascade, inverse: \Label.sample) public var samples: [Label]? = []

        public init(_ title: String) {
            self.title = title
        }
    }

    @Model public final class Shelf {
        @Relationship(deleteRule: .cascade, inverse: \Memo.shelf) public var memos: [Memo]? = []
        @Relationship(inverse: \Memo.origin) public var formerMemos: [Memo]? = []

        public init() {}
    }

    @Model public final class Label {
        public var name: String = ""
        @Attribute(.externalStorage) public var icon: Data?
        public var memos: [Memo]? = []
        public var sample: Memo?

        public init(_ name: String) {
            self.name = name
        }
    }
}

/// Renames an attribute and a to-one of the old build.
public enum RenamingBuild {
    @Model public final class Memo {
        @Attribute(originalName: "title") public var heading: String = ""
        public var size: Int = 1
        @Relationship(originalName: "shelf") public var place: Shelf?

        public init(_ heading: String) {
            self.heading = heading
        }
    }

    @Model public final class Shelf {
        @Relationship(deleteRule: .cascade, inverse: \Memo.place) public var memos: [Memo]? = []

        public init() {}
    }
}
