import RowStore

// What code that works on rows, such as sync, needs to know of a container's models.
extension ModelContainer {
    /// The stores, each with its configuration and its classes.
    package var storeParts: [(configuration: ModelConfiguration, store: Store, classes: [_ModelClass])] {
        zip(database.configurations, database.stores).map { configuration, store in
            (configuration, store, database.classes.filter { (try? database.store(of: $0)) === store })
        }
    }

    /// The classes of each version in the migration plan, oldest first.
    package var plannedVersions: [[_ModelClass]] {
        (migrationPlan?.schemas ?? []).map(Schema.init(versionedSchema:)).sorted { $0.version < $1.version }
            .map(\.classes)
    }
}

extension RelationshipProperty {
    package var cascades: Bool { options.deleteRule == .cascade }
}
