/// The versions that an app's stores have had, and how to get from each to the next.
public protocol SchemaMigrationPlan: SendableMetatype {
    /// The versions, oldest first.
    static var schemas: [any VersionedSchema.Type] { get }
    /// The steps between versions. A step that is not listed is taken to be lightweight.
    static var stages: [MigrationStage] { get }
}

/// A step between two versions.
public enum MigrationStage: Sendable {
    /// A step whose changes are inferred.
    case lightweight(fromVersion: any VersionedSchema.Type, toVersion: any VersionedSchema.Type)

    /// A step with code. `willMigrate` sees the old models, and `didMigrate` the new.
    ///
    /// An attribute whose type changes starts again from its default, so `willMigrate` must keep
    /// what `didMigrate` needs to fill it.
    @preconcurrency case custom(
        fromVersion: any VersionedSchema.Type, toVersion: any VersionedSchema.Type,
        willMigrate: (@Sendable (_ context: ModelContext) throws -> Void)?,
        didMigrate: (@Sendable (_ context: ModelContext) throws -> Void)?)

    var versions: (from: Schema.Version, to: Schema.Version) {
        switch self {
        case .lightweight(let from, let to), .custom(let from, let to, _, _):
            (from.versionIdentifier, to.versionIdentifier)
        }
    }
}
