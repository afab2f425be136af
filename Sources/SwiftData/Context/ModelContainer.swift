/// A schema and its open stores. Any thread can use it to make a ``ModelContext``.
public final class ModelContainer: Equatable, @unchecked Sendable {
    package let database: Database
    private let plan: (any SchemaMigrationPlan.Type)?
    @MainActor private var heldMainContext: ModelContext?
    /// A main context that outlived its container, and holds this one in its place.
    private weak var survivingMainContext: ModelContext?

    /// The container's models.
    public var schema: Schema { database.schema }
    /// The plan that the stores were opened with.
    public var migrationPlan: (any SchemaMigrationPlan.Type)? { plan }
    /// The configurations of the stores.
    public var configurations: Set<ModelConfiguration> { Set(database.configurations) }

    /// The context of the main actor. It saves by itself.
    @MainActor public var mainContext: ModelContext {
        if let context = heldMainContext ?? survivingMainContext { return context }
        let context = ModelContext(mainContextOf: self)
        heldMainContext = context
        return context
    }

    init(
        _ database: Database, migrationPlan: (any SchemaMigrationPlan.Type)? = nil,
        mainContext: ModelContext? = nil
    ) {
        self.plan = migrationPlan
        self.database = database
        self.survivingMainContext = mainContext
    }

    /// Returns whether two containers share their open stores.
    public static func == (lhs: ModelContainer, rhs: ModelContainer) -> Bool {
        lhs.database === rhs.database
    }
}
