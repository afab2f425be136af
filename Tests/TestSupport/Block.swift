import OrderedRelationship
import SwiftData

/// A list of mixed rows in each form. Its subclass has one more.
@available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
@Model public class Document {
    @Attribute(.unique) public var slug: String?

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship public var orderedBlocks: [OrderedBlock]? = []

    @Relationship(deleteRule: .cascade, inverse: \Block.document)
    @OrderedRelationship(positionName: "position", indexed: true) public var storedParts: [Block]? = []

    public init() {}

    public func list(isLinked: Bool) -> OrderedList<Block> { isLinked ? $blocks : $parts }
}

@available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
@Model public class Block {
    public var name: String = ""
    @Attribute(.unique) public var code: String?
    public var position: String = ""
    public var document: Document?
    public var superitem: Document.OrderedBlock?
    public var cluster: Cluster?
    public var parent: Block?
    @Relationship(deleteRule: .cascade, inverse: \Block.parent) public var children: [Block]? = []

    public init(_ name: String) {
        self.name = name
    }
}

@available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
@Model public final class Agenda: Document {
    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(inverseRelationshipName: "agendaEntry") public var orderedTodos: [OrderedTodo]? = []

    override public init() {
        super.init()
    }
}

@available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
@Model public class Todo: Block {
    public var isDone: Bool = false
    public var agendaEntry: Agenda.OrderedTodo?

    override public init(_ name: String) {
        super.init(name)
    }
}

@available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
@Model public final class Repair: Todo {
    public var severity: Int = 0

    override public init(_ name: String) {
        self.severity = name.count
        super.init(name)
    }
}

/// A row that has rows.
@available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
@Model public final class Cluster: Block {
    @Relationship(deleteRule: .cascade, inverse: \Block.cluster)
    @OrderedRelationship(positionName: "position") public var storedMembers: [Block]? = []

    override public init(_ name: String) {
        super.init(name)
    }
}

@available(iOS 26, macOS 26, tvOS 26, watchOS 26, visionOS 26, *)
extension Block {
    public static var schema: Schema {
        Schema([Document.self, Agenda.self, Todo.self, Repair.self, Cluster.self])
    }

    /// The name with the class, as in "Repair a".
    public var label: String { "\(type(of: self)) \(name)" }

    /// A model of one of the four classes.
    public static func make(_ name: String, kind: Int) -> Block {
        [Block.init, Todo.init, Repair.init, Cluster.init][kind % 4](name)
    }
}
