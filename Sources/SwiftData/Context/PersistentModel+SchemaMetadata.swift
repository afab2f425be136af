extension Schema {
    /// What `@Model` knows of a persisted property. As on Apple systems, `Mirror` reads its parts.
    public struct PropertyMetadata {
        let name: String
        let keypath: AnyKeyPath
        let defaultValue: Any?
        let metadata: (any SchemaProperty)?

        /// Creates the description of a property.
        public init(
            name: String, keypath: AnyKeyPath, defaultValue: Any? = nil, metadata: (any SchemaProperty)? = nil
        ) {
            self.name = name
            self.keypath = keypath
            self.defaultValue = defaultValue
            self.metadata = metadata
        }
    }
}

extension PersistentModel {
    /// The persisted properties that the class itself declares, in the order written.
    ///
    /// Each has its default value, and what its `@Attribute` or `@Relationship` says, if it has those.
    public static var schemaMetadata: [Schema.PropertyMetadata] {
        _$class.concreteClass(of: Self.self).ownProperties.map { property in
            let value: Any? =
                (property as? AttributeProperty)?.defaultValue()
                ?? (property as? RelationshipProperty)?.makeDefault()
            return Schema.PropertyMetadata(
                name: property.declaredName, keypath: property.keyPath,
                defaultValue: value.flatMap { ($0 as? any AnyOptional).map(\.wrappedValue) ?? $0 },
                metadata: property.declaredSettings)
        }
    }
}
