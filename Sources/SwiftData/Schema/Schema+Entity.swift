/// An attribute or a relationship of an entity.
public protocol SchemaProperty: Hashable {
    /// The property's name.
    var name: String { get }
    /// The name in the previous version of the schema, or the empty string.
    var originalName: String { get }
    /// The property's Swift type.
    var valueType: any Any.Type { get }
    /// Whether the property is an attribute.
    var isAttribute: Bool { get }
    /// Whether the property is a relationship.
    var isRelationship: Bool { get }
    /// Whether the property is left out of the store.
    var isTransient: Bool { get }
    /// Whether the property's type is optional.
    var isOptional: Bool { get }
    /// Whether the property was declared with `.unique`.
    var isUnique: Bool { get }
}

extension SchemaProperty {
    /// Whether the property is a relationship.
    public var isRelationship: Bool { !isAttribute }

    /// Whether the property's type is optional.
    public var isOptional: Bool { valueType is any AnyOptional.Type }

    /// Returns whether two properties have the same name and type.
    public static func == (lhs: Self, rhs: Self) -> Bool {
        lhs.name == rhs.name && lhs.valueType == rhs.valueType
    }

    /// Hashes the name.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(name)
    }
}

extension Schema {
    /// The description of one model class.
    public final class Entity: Codable, Hashable, @unchecked Sendable {
        private enum Property: Codable {
            case attribute(Attribute)
            case relationship(Relationship)

            var value: any SchemaProperty {
                switch self {
                case .attribute(let attribute): attribute
                case .relationship(let relationship): relationship
                }
            }
        }

        private struct Contents: Codable {
            let name: String
            let properties: [Property]
            let uniquenessConstraints: [[String]]
            let indices: [[String]]
            let superentityName: String?
            let inheritedProperties: [Property]?
        }

        /// The bare name of the class.
        public let name: String
        /// The attributes, by name.
        public let attributesByName: [String: Attribute]
        /// The relationships, by name.
        public let relationshipsByName: [String: Relationship]
        /// The attributes and relationships that the class itself declares, in the order written.
        public let storedProperties: [any SchemaProperty]
        /// The attributes and relationships of its superclasses.
        public let inheritedProperties: [any SchemaProperty]
        /// The name of the superclass's entity.
        public let superentityName: String?
        /// The superclass's entity, for as long as the schema lasts.
        public private(set) weak var superentity: Entity?
        /// The entities of the classes that inherit directly from this one.
        public private(set) var subentities: Set<Entity> = []
        /// The names of the properties in each uniqueness constraint.
        public let uniquenessConstraints: [[String]]
        /// The names of the properties in each index.
        public let indices: [[String]]

        /// The inherited properties, and then the class's own.
        public var properties: [any SchemaProperty] { inheritedProperties + storedProperties }

        /// The class's own properties, by name.
        public var storedPropertiesByName: [String: any SchemaProperty] { Self.byName(storedProperties) }

        /// The inherited properties, by name.
        public var inheritedPropertiesByName: [String: any SchemaProperty] {
            Self.byName(inheritedProperties)
        }

        /// The attributes.
        public var attributes: Set<Attribute> { Set(attributesByName.values) }

        /// The relationships.
        public var relationships: Set<Relationship> { Set(relationshipsByName.values) }

        private let contents: Contents

        private init(_ contents: Contents) {
            self.contents = contents
            name = contents.name
            storedProperties = contents.properties.map(\.value)
            inheritedProperties = contents.inheritedProperties?.map(\.value) ?? []
            superentityName = contents.superentityName
            uniquenessConstraints = contents.uniquenessConstraints
            indices = contents.indices
            let listsInherited: Bool = !Imitation.ofEnvironment.contains(.unlistedInheritedProperties)
            let byName: [String: any SchemaProperty] = Self.byName(
                (listsInherited ? inheritedProperties : []) + storedProperties)
            attributesByName = byName.compactMapValues { $0 as? Attribute }
            relationshipsByName = byName.compactMapValues { $0 as? Relationship }
        }

        convenience init(_ concrete: ConcreteClass) {
            func described(_ property: ModelProperty) -> Property? {
                (property as? AttributeProperty).map { .attribute(Attribute($0)) }
                    ?? (property as? RelationshipProperty).map { .relationship(Relationship($0)) }
            }
            self.init(
                Contents(
                    name: concrete.name, properties: concrete.ownProperties.compactMap(described),
                    uniquenessConstraints: concrete.names(in: concrete.uniques),
                    indices: concrete.names(in: concrete.indexes), superentityName: concrete.superclass?.name,
                    inheritedProperties: concrete.superclass?.members.map(\.property).compactMap(described)))
        }

        /// The schema calls this before it is shared.
        func link(among entities: [String: Entity]) {
            superentity = superentityName.flatMap { entities[$0] }
            superentity?.subentities.insert(self)
        }

        private static func byName(_ properties: [any SchemaProperty]) -> [String: any SchemaProperty] {
            Dictionary(properties.map { ($0.name, $0) }) { $1 }
        }

        /// Decodes the description of an entity.
        public convenience init(from decoder: any Decoder) throws {
            self.init(try Contents(from: decoder))
        }

        /// Encodes the name, the properties, the constraints and the indices.
        public func encode(to encoder: any Encoder) throws {
            try contents.encode(to: encoder)
        }

        /// Returns whether two entities have the same name and properties.
        public static func == (lhs: Entity, rhs: Entity) -> Bool {
            lhs.name == rhs.name && lhs.attributes == rhs.attributes && lhs.relationships == rhs.relationships
        }

        /// Hashes the name.
        public func hash(into hasher: inout Hasher) {
            hasher.combine(name)
        }
    }
}
