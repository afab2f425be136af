extension Schema {
    /// The description of a relationship.
    public final class Relationship: SchemaProperty, Codable, @unchecked Sendable {
        /// What deleting a model does to the models that it is related to.
        public enum DeleteRule: String, Codable, Sendable {
            /// Leaves their references dangling. Those read as `nil`.
            case noAction
            /// Clears their references.
            case nullify
            /// Deletes them too.
            case cascade
            /// Fails the save while any of them remains.
            case deny
        }

        /// A way to store a relationship.
        public struct Option: Codable, Hashable, Sendable {
            private let name: String

            /// No two models have the same target. It applies to a to-one.
            public static var unique: Option { Option(name: "unique") }
        }

        private enum CodingKeys: CodingKey {
            case name, originalName, options, type, destination, deleteRule, inverseName
            case minimumModelCount, maximumModelCount, hashModifier, isToOneRelationship
        }

        /// The relationship's name.
        public private(set) var name: String = ""
        /// The name in the previous version of the schema, or the empty string.
        public private(set) var originalName: String
        /// The options that it was declared with.
        public private(set) var options: [Option]
        /// The relationship's key path.
        public private(set) var keypath: AnyKeyPath?
        /// The name of the entity that it points to.
        public private(set) var destination: String = ""
        /// What deleting the owner does to the related models.
        public let deleteRule: DeleteRule
        /// The name of the inverse, whether it was declared or inferred.
        public private(set) var inverseName: String?
        /// The key path of the inverse.
        public private(set) var inverseKeyPath: AnyKeyPath?
        /// The fewest models that a to-many can be saved with.
        public let minimumModelCount: Int?
        /// The most models that a to-many can be saved with. Zero is no limit.
        public let maximumModelCount: Int?
        /// Text that tells this version of the relationship from one that looks the same.
        public let hashModifier: String?
        /// Whether it holds one model, and not an array.
        public private(set) var isToOneRelationship: Bool = true
        private var type = PropertyType(Any.self)

        /// The relationship's Swift type. In a decoded schema it is `Any`.
        public var valueType: any Any.Type { type.type }
        /// Whether the relationship's type is optional.
        public var isOptional: Bool { type.isOptional }
        /// Always false.
        public var isAttribute: Bool { false }
        /// Always false.
        public var isTransient: Bool { false }
        /// Whether it was declared with `.unique`.
        public var isUnique: Bool { options.contains(.unique) }

        /// Creates the settings that `@Relationship` stands for.
        public init(
            _ options: Option..., deleteRule: DeleteRule = .nullify, minimumModelCount: Int? = 0,
            maximumModelCount: Int? = 0, originalName: String? = nil, inverse: AnyKeyPath? = nil,
            hashModifier: String? = nil
        ) {
            self.options = options
            self.deleteRule = deleteRule
            self.minimumModelCount = minimumModelCount
            self.maximumModelCount = maximumModelCount
            self.originalName = originalName ?? ""
            self.inverseKeyPath = inverse
            self.hashModifier = hashModifier
        }

        convenience init(_ property: RelationshipProperty) {
            let declared: Relationship = property.options
            self.init(
                deleteRule: declared.deleteRule, minimumModelCount: declared.minimumModelCount,
                maximumModelCount: declared.maximumModelCount, originalName: declared.originalName,
                inverse: property.inverse?.keyPath, hashModifier: declared.hashModifier)
            name = property.declaredName
            options = declared.options
            type = PropertyType(Swift.type(of: property.keyPath).valueType)
            keypath = property.keyPath
            destination = "\(property.destinationType)"
            inverseName = property.inverse?.declaredName
            isToOneRelationship = !property.isToMany
        }

        /// Returns whether two relationships have the same name and type.
        public static func == (lhs: Relationship, rhs: Relationship) -> Bool {
            lhs.name == rhs.name && lhs.type == rhs.type
        }

        /// The counts that a to-many can be saved with, or `nil` if any will do.
        var allowedCounts: (least: Int, most: Int)? {
            let least: Int = minimumModelCount ?? 0
            let most: Int = maximumModelCount ?? 0
            return least > 0 || most > 0 ? (least, most > 0 ? most : .max) : nil
        }
    }
}
