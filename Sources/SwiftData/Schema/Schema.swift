/// The models of a container: those listed, and all that their relationships reach.
public final class Schema: Hashable, Sendable {
    /// The version of a schema.
    public struct Version: Codable, Comparable, CustomStringConvertible, Hashable, Sendable {
        /// The first number.
        public let major: Int
        /// The second number.
        public let minor: Int
        /// The third number.
        public let patch: Int

        /// Creates a version.
        public init(_ major: Int, _ minor: Int, _ patch: Int) {
            (self.major, self.minor, self.patch) = (major, minor, patch)
        }

        /// The three numbers, with dots between them.
        public var description: String { "\(major).\(minor).\(patch)" }

        /// Returns whether the first version is the earlier.
        public static func < (lhs: Version, rhs: Version) -> Bool {
            (lhs.major, lhs.minor, lhs.patch) < (rhs.major, rhs.minor, rhs.patch)
        }
    }

    /// The schema's version.
    public let version: Version
    /// The entities, ordered by name.
    public let entities: [Entity]
    /// The entities, by name.
    public let entitiesByName: [String: Entity]

    package let classes: [_ModelClass]

    init(reaching roots: [_ModelClass], version: Version) {
        var reached: [_ModelClass] = []
        var waiting: [_ModelClass] = roots
        while let next = waiting.popLast() {
            guard !reached.contains(where: { $0 === next }) else { continue }
            reached.append(next)
            waiting += next.relationships.map(\.destination)
        }
        self.version = version
        self.classes = reached.sorted { $0.name < $1.name }
        self.entities = classes.map(Entity.init)
        self.entitiesByName = Dictionary(entities.map { ($0.name, $0) }) { first, _ in first }
    }

    /// Returns whether two schemas have the same version and the same model types.
    public static func == (lhs: Schema, rhs: Schema) -> Bool {
        lhs.version == rhs.version && lhs.classes.elementsEqual(rhs.classes, by: ===)
    }

    /// Hashes the version and the entities' names.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(version)
        hasher.combine(classes.map(\.name))
    }
}
