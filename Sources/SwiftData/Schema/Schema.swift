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
            self.major = major
            self.minor = minor
            self.patch = patch
        }

        /// The three numbers, with dots between them.
        public var description: String { "\(major).\(minor).\(patch)" }

        /// Returns whether the first version is the earlier.
        public static func < (lhs: Version, rhs: Version) -> Bool {
            (lhs.major, lhs.minor, lhs.patch) < (rhs.major, rhs.minor, rhs.patch)
        }
    }

    /// The version of the form in which schemas are encoded.
    public static let schemaEncodingVersion = Version(1, 0, 0)

    /// The schema's version.
    public let version: Version
    /// The entities, ordered by name.
    public let entities: [Entity]
    /// The entities, by name.
    public let entitiesByName: [String: Entity]

    /// The version of the form in which this schema is encoded.
    public var encodingVersion: Version { Self.schemaEncodingVersion }

    package let classes: [_ModelClass]

    /// Whether it has entities, and no classes behind them.
    var isDecoded: Bool { classes.isEmpty && !entities.isEmpty }

    init(entities: [Entity], classes: [_ModelClass], version: Version) {
        self.entities = entities
        self.classes = classes
        self.version = version
        entitiesByName = Dictionary(entities.map { ($0.name, $0) }) { first, _ in first }
        for entity in entities { entity.link(among: entitiesByName) }
    }

    convenience init(reaching roots: [_ModelClass], version: Version) {
        var reached: [_ModelClass] = []
        var waiting: [_ModelClass] = roots
        while let next = waiting.popLast() {
            guard !reached.contains(where: { $0 === next }) else { continue }
            reached.append(next)
            waiting += next.relationships.map(\.destination)
        }
        reached.sort { $0.name < $1.name }
        let entities: [Entity] = reached.flatMap(\.concreteClasses).map(Entity.init).sorted {
            $0.name < $1.name
        }
        self.init(entities: entities, classes: reached, version: version)
    }

    /// Returns whether two schemas have the same version and the same model types.
    ///
    /// One that was decoded has no types, and is equal to any that has the same entities.
    public static func == (lhs: Schema, rhs: Schema) -> Bool {
        guard lhs.version == rhs.version else { return false }
        return lhs.isDecoded || rhs.isDecoded
            ? lhs.entities == rhs.entities : lhs.classes.elementsEqual(rhs.classes, by: ===)
    }

    /// Hashes the version and the entities' names.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(version)
        hasher.combine(entities.map(\.name))
    }
}
