import Foundation
import RowStore

/// Keeps a store's sync up to date around a custom stage, so that the stage sees what the device has downloaded.
package protocol StageObserver: AnyObject {
    /// Returns `nil` if the store does not sync.
    init?(_ reader: RowReader, from start: Schema.Version, to target: Schema.Version) throws

    /// `versions` has the classes of each version so far, and last those that the store has now.
    func catchUp(in transaction: Transaction, versions: [[_ModelClass]]) throws
}

/// Brings a store to a container's schema. All the steps share one transaction.
struct Migrator {
    let part: Database.Part
    let schema: Schema
    let plan: (any SchemaMigrationPlan.Type)?
    let imitation: Imitation

    private var store: Store { part.store }

    /// A container migrates before any engine can exist, so sync is found by name, in the programs that link it.
    private static var syncType: (any StageObserver.Type)? {
        NSClassFromString("ModelSync.StageSync") as? any StageObserver.Type
    }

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
        try store.feed.write(to: [store]) { transactions in
            result =
                try currentLayout(route)
                ?? transactions[0].migrating { try migrate(route, in: transactions[0]) }
        }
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
        let start = try Schema.Version(recorded: recorded.version)
        for step in try route.steps(from: recorded, at: start) {
            guard let from = step.from, case .custom(_, _, let willMigrate, let didMigrate) = step.stage
            else {
                recorded = try change(
                    to: step.to, step.from.map { .lightweight(from: $0.layout) } ?? .unplanned)
                continue
            }
            let sync: (any StageObserver)? = try Self.syncType?.init(
                transaction.reader, from: start, to: step.to.number)
            func catchUp(with version: MigrationRoute.Version) throws {
                guard let sync else { return }
                try store.feed.write(to: [store]) {
                    try sync.catchUp(in: $0[0], versions: route.history(of: version))
                }
            }
            if willMigrate != nil || sync != nil { try change(to: from, .unplanned) }
            try catchUp(with: from)
            if let willMigrate {
                try run(willMigrate, on: from)
                try catchUp(with: from)
            }
            recorded = try change(to: step.to, .custom(from: from.layout)) {
                store.allowsMissingValues = true
                defer { store.allowsMissingValues = false }
                try catchUp(with: step.to)
                guard let didMigrate else { return }
                try run(didMigrate, on: step.to)
                try catchUp(with: step.to)
            }
        }
        return recorded
    }

    private func run(_ body: (ModelContext) throws -> Void, on version: MigrationRoute.Version) throws {
        let stage = Database.Part(
            configuration: part.configuration, store: store, classes: version.classes)
        let database = Database(
            schema: version.schema, parts: [stage], feed: store.feed, imitation: imitation)
        let context = ModelContext(ModelContainer(database))
        context.autosaveEnabled = false
        try body(context)
        try context.save()
    }
}
