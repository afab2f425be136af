import RowStore

/// Brings a store to a container's schema. All the steps share one transaction.
struct Migrator {
    let part: Database.Part
    let schema: Schema
    let plan: (any SchemaMigrationPlan.Type)?
    let imitation: Imitation

    private var store: Store { part.store }

    func run(isKnownToBeCurrent: Bool) throws {
        try Database.naming([store.url], .loadIssueModelContainer, "opened") {
            let route = try MigrationRoute(schema: schema, classes: part.classes, plan: plan)
            let recorded: RecordedLayout =
                try isKnownToBeCurrent
                ? store.recordedLayout(knownToBe: route.target.layout)
                : currentLayout(route) ?? migrate(route)
            try store.finishOpening(recorded, through: route.target.stored)
        }
    }

    /// The store's record of its layout, or `nil` if opening has to change that.
    private func currentLayout(_ route: MigrationRoute) throws -> RecordedLayout? {
        guard let recorded = try store.readRecordedLayout() else { return nil }
        let number = try Schema.Version(recorded: recorded.version)
        if !store.isReadOnly {
            if let start = try route.startingVersion(of: recorded), start.number < route.target.number {
                return nil
            }
            return try number >= route.target.number && recorded.isComplete(for: route.target.stored)
                ? recorded : nil
        }
        guard recorded.serves(route.target.stored, writing: false) else { return nil }
        return try recorded.layout == route.target.layout && number >= route.target.number
            || route.steps(from: recorded, at: number).allSatisfy { $0.from == nil } ? recorded : nil
    }

    private func migrate(_ route: MigrationRoute) throws -> RecordedLayout {
        guard !store.isReadOnly else {
            throw SwiftDataError.loadIssueModelContainer.because(
                "The store at \(part.configuration.url.path) needs a migration, and is read-only. "
                    + "Open it once with allowsSave: true.")
        }
        var result: RecordedLayout!
        // Another process may get there first, so the store is read again under the lock.
        try store.feed.write(to: [store]) { result = try currentLayout(route) ?? migrate(route, in: $0[0]) }
        return result
    }

    private func migrate(_ route: MigrationRoute, in transaction: Transaction) throws -> RecordedLayout {
        @discardableResult
        func change(to version: MigrationRoute.Version, _ step: MigrationStep, finish: () throws -> Void = {})
            throws
            -> RecordedLayout
        {
            try transaction.migrate(
                to: version.stored, version: version.number.description, step,
                sharesDefaults: imitation.contains(.sharedDefaults), finish: finish)
        }
        guard var recorded = try store.readRecordedLayout() else {
            return try change(to: route.target, .unplanned)
        }
        for step in try route.steps(from: recorded, at: Schema.Version(recorded: recorded.version)) {
            guard let from = step.from, case .custom(_, _, let willMigrate, let didMigrate) = step.stage
            else {
                recorded = try change(
                    to: step.to, step.from.map { .lightweight(from: $0.layout) } ?? .unplanned)
                continue
            }
            if let willMigrate {
                try change(to: from, .unplanned)
                try run(willMigrate, on: from)
            }
            recorded = try change(to: step.to, .custom(from: from.layout)) {
                store.allowsMissingValues = true
                defer { store.allowsMissingValues = false }
                if let didMigrate { try run(didMigrate, on: step.to) }
            }
        }
        return recorded
    }

    private func run(_ body: (ModelContext) throws -> Void, on version: MigrationRoute.Version) throws {
        let stage: Database.Part = Database.Part(
            configuration: part.configuration, store: store, classes: version.classes)
        let database: Database = Database(
            schema: version.schema, parts: [stage], feed: store.feed, imitation: imitation)
        let context: ModelContext = ModelContext(ModelContainer(database))
        context.autosaveEnabled = false
        try body(context)
        try context.save()
    }
}
