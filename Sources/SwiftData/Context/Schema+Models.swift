/// One version of an app's models.
public protocol VersionedSchema: SendableMetatype {
    /// The model types.
    static var models: [any PersistentModel.Type] { get }
    /// The version's number.
    static var versionIdentifier: Schema.Version { get }
}

extension Schema {
    /// Creates a schema from model types.
    public convenience init(_ types: [any PersistentModel.Type], version: Version = Version(1, 0, 0)) {
        self.init(reaching: ClassRegistry.shared.withLock { $0.descriptions(of: types) }, version: version)
    }

    /// Creates a schema from model types.
    public convenience init(_ types: any PersistentModel.Type..., version: Version = Version(1, 0, 0)) {
        self.init(types, version: version)
    }

    /// Creates the schema of one version.
    public convenience init(versionedSchema: any VersionedSchema.Type) {
        self.init(versionedSchema.models, version: versionedSchema.versionIdentifier)
    }

    /// Returns the entity of a model type, if it is in the schema.
    public func entity<T: PersistentModel>(for type: T.Type) -> Entity? {
        entitiesByName[Self.entityName(for: type)]
    }

    /// Returns the name of a model type's entity: the bare name of its class.
    public static func entityName<T: PersistentModel>(for type: T.Type) -> String {
        type._$class.concreteClass(of: type).name
    }
}

extension ModelConfiguration {
    /// Creates a configuration for some model types.
    public init(for forTypes: any PersistentModel.Type..., isStoredInMemoryOnly: Bool = false) {
        self.init(nil, schema: Schema(forTypes), isStoredInMemoryOnly: isStoredInMemoryOnly)
    }
}

extension _ModelDeclaration {
    public func addIndex<Model: PersistentModel>(
        _: Model.Type, _ indices: Schema.Index<Model>.Types<Model>...
    ) {
        indexes += indices.map { $0.keyPaths }
    }
}
