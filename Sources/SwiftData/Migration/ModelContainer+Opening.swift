import Foundation
import RowStore
import SwiftDataSQLite

extension ModelContainer {
    /// Opens the stores of some model types, creating or migrating them as needed.
    public convenience init(
        for forTypes: any PersistentModel.Type..., migrationPlan: (any SchemaMigrationPlan.Type)? = nil,
        configurations: ModelConfiguration...
    ) throws {
        try self.init(for: Schema(forTypes), migrationPlan: migrationPlan, configurations: configurations)
    }

    /// Opens the stores of a schema, creating or migrating them as needed.
    public convenience init(
        for givenSchema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)? = nil,
        configurations: ModelConfiguration...
    ) throws {
        try self.init(for: givenSchema, migrationPlan: migrationPlan, configurations: configurations)
    }

    /// Opens the stores of a schema, creating or migrating them as needed.
    ///
    /// A store that cannot be opened or migrated is left as it was.
    public convenience init(
        for givenSchema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)? = nil,
        configurations: [ModelConfiguration]
    ) throws {
        try self.init(
            for: givenSchema, migrationPlan: migrationPlan, configurations: configurations, copy: nil)
    }

    /// A store in memory can start as a copy of another. Unless it `migrates`, that has the same schema.
    package convenience init(
        for givenSchema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)?,
        configurations: [ModelConfiguration],
        copy: Connection?, migrates: Bool = false
    ) throws {
        let imitation: Imitation = try .current()
        let feed = CommitFeed()
        let parts: [Database.Part] = try StoreAssignment.make(givenSchema, configurations).map { assignment in
            let part = Database.Part(
                configuration: assignment.configuration,
                store: try copy.map { try Store(copy: $0, feed: feed) }
                    ?? Self.open(assignment, plan: migrationPlan, feed: feed),
                classes: assignment.classes)
            try Migrator(part: part, schema: givenSchema, plan: migrationPlan, imitation: imitation).run(
                isKnownToBeCurrent: copy != nil && !migrates)
            return part
        }
        self.init(
            Database(schema: givenSchema, parts: parts, feed: feed, imitation: imitation),
            migrationPlan: migrationPlan)
    }

    private static func open(
        _ assignment: StoreAssignment, plan: (any SchemaMigrationPlan.Type)?, feed: CommitFeed
    ) throws -> Store {
        let configuration: ModelConfiguration = assignment.configuration
        let url: URL? = configuration.isStoredInMemoryOnly ? nil : configuration.url
        func open() throws -> Store { try Store(url: url, isReadOnly: !configuration.allowsSave, feed: feed) }
        func layouts() -> [StoreLayout] {
            ([assignment.classes] + (plan?.schemas ?? []).map { Schema(versionedSchema: $0).classes })
                .map { StoreLayout($0) }
        }
        do {
            return try configuration.defaultStore?.inheritingSharedData(for: layouts(), open: open) ?? open()
        } catch let error where !(error is SwiftDataError) {
            throw Database.failure([url], .loadIssueModelContainer, "opened", error)
        }
    }
}
