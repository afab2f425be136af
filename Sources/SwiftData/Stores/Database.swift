import Foundation
import RowStore
import SwiftDataSQLite
import Synchronization

/// A container's stores, and which class lives in which. Any thread can use it.
package final class Database: @unchecked Sendable {
    struct Part {
        let configuration: ModelConfiguration
        let store: Store
        let classes: [_ModelClass]
    }

    package let schema: Schema
    package let stores: [Store]
    package let imitation: Imitation
    let configurations: [ModelConfiguration]
    let classes: [_ModelClass]
    let feed: CommitFeed
    /// How often the stores were erased. No undo step reaches back beyond that.
    let erasureCount = Atomic<Int>(0)
    package let unsavedLinks = UnsavedLinks()
    /// If set before any context is made, to-many arrays come back in the order that it gives.
    package var shuffler: Shuffler?

    private let classesByOrdinal: [_ModelClass?]
    private let storesByOrdinal: [Store?]
    private let classesByTable: [Table: _ModelClass]

    init(schema: Schema, parts: [Part], feed: CommitFeed, imitation: Imitation) {
        self.schema = schema
        self.feed = feed
        self.imitation = imitation
        stores = parts.map(\.store)
        configurations = parts.map(\.configuration)
        classes = parts.flatMap(\.classes)
        classesByTable = Dictionary(uniqueKeysWithValues: classes.map { ($0.table, $0) })
        shuffler = imitation.contains(.shuffledToMany) ? Shuffler(seed: 1) : nil
        var byOrdinal: [(modelClass: _ModelClass, store: Store)?] = Array(
            repeating: nil, count: (classes.map(\.ordinal).max() ?? 0) + 1)
        for part in parts {
            for modelClass in part.classes { byOrdinal[modelClass.ordinal] = (modelClass, part.store) }
        }
        classesByOrdinal = byOrdinal.map { $0?.modelClass }
        storesByOrdinal = byOrdinal.map { $0?.store }
    }

    /// Whether a description is the schema's own.
    func has(_ modelClass: _ModelClass) -> Bool {
        modelClass.ordinal < classesByOrdinal.count && classesByOrdinal[modelClass.ordinal] === modelClass
    }

    func store(of modelClass: _ModelClass) throws -> Store {
        if has(modelClass), let store = storesByOrdinal[modelClass.ordinal] { return store }
        let listed: [ConcreteClass] = ownDescription(of: modelClass)?.concreteClasses ?? []
        let missing: ConcreteClass? = modelClass.concreteClasses.last { own in
            !listed.contains { $0.type == own.type }
        }
        throw SwiftDataError.unknownSchema.because(
            "\(String(reflecting: (missing ?? modelClass.root).type)) is not in the container's schema. Add it there."
        )
    }

    /// The schema's description of a type. If the schema lacks the type, it is another, for which ``store(of:)`` throws.
    func modelClass(for type: any _DeclaredModel.Type) -> _ModelClass {
        modelClass(for: type, describedBy: type._$class)
    }

    func modelClass(for type: Any.Type, describedBy given: _ModelClass) -> _ModelClass {
        guard let own = ownDescription(of: given), own !== given else { return given }
        return own.concreteClass(of: type).type == given.concreteClass(of: type).type ? own : given
    }

    private func ownDescription(of modelClass: _ModelClass) -> _ModelClass? {
        modelClass.ordinal < classesByOrdinal.count ? classesByOrdinal[modelClass.ordinal] : nil
    }

    func modelClass(of table: Table) -> _ModelClass? {
        classesByTable[table]
    }

    package func read<Result>(from store: Store, _ body: (RowReader) throws -> Result) throws -> Result {
        try Self.naming([store.url], .storeFailure, "read") {
            do {
                return try store.read(body)
            } catch let error as SQLiteError where error.isTooComplex {
                throw SwiftDataError.unsupportedPredicate.because(
                    "The predicate is too complex for SQLite (\(error)). Nest it less deeply.")
            }
        }
    }

    /// Runs `body` in a transaction of each store, given in the order of ``stores``.
    ///
    /// What it does to the models' rows goes into the history, under the name `historyAuthor`.
    @discardableResult
    package func write(
        to stores: [Store], author: (any CommitSubscriber)? = nil, historyAuthor: String? = nil,
        _ body: ([Transaction]) throws -> Void
    ) throws -> Commit {
        try Self.naming(stores.map(\.url), .storeFailure, "written") {
            try feed.write(to: stores, author: author, historyAuthor: historyAuthor, body)
        }
    }

    /// Whether any container, in any process, has erased one of the files. One that cannot be read counts as not erased.
    func filesWereErased(since time: Date) -> Bool {
        stores.contains { store in
            guard store.url != nil, let erasure = try? store.read({ try $0.lastErasure() }) else {
                return false
            }
            // If the clock was set back, an old erasure must not end all later steps.
            return time <= erasure && erasure <= Date()
        }
    }

    func checkAllowsSave(_ used: [Store]) throws {
        for (store, configuration) in zip(stores, configurations)
        where !configuration.allowsSave && used.contains(where: { $0 === store }) {
            throw SwiftDataError.storeFailure.because(
                "The store at \(configuration.url.path) is read-only: its configuration has allowsSave: false."
            )
        }
    }

    /// Calls `body` with each row that was there before a commit and that it changed, and the properties.
    func forEachChange(in commit: Commit, _ body: (_ModelClass, Int64, PropertyMask) -> Void) {
        for changes in commit.tables {
            guard let modelClass = modelClass(of: changes.table) else { continue }
            for update in changes.updated {
                body(
                    modelClass, update.row,
                    update.columns.reduce([]) { $0.union(modelClass.property(inColumn: $1).mask) })
            }
            for row in changes.deleted { body(modelClass, row, .all) }
        }
        forEachFarEnd(in: commit) { body($0.owner, $1, $0.mask) }
    }

    /// Calls `body` with each relationship, and its row, that a commit changed without writing that row's column.
    func forEachFarEnd(in commit: Commit, _ body: (RelationshipProperty, Int64) -> Void) {
        for changes in commit.tables {
            guard !changes.linkTargets.isEmpty, let modelClass = modelClass(of: changes.table) else {
                continue
            }
            for target in changes.linkTargets {
                let toOne: ModelProperty = modelClass.property(inColumn: target.column)
                guard let inverse = unsafeDowncast(toOne, to: RelationshipProperty.self).inverse else {
                    continue
                }
                body(inverse, target.row)
            }
        }
        guard !commit.pairs.isEmpty else { return }
        let byTable: [String: [RelationshipProperty]] = Dictionary(
            grouping: classes.flatMap(\.relationships).filter(\.edges.isPairTable), by: \.edges.table)
        for pair in commit.pairs {
            for toMany in byTable[pair.edges.table] ?? [] {
                body(toMany, toMany.edges == pair.edges ? pair.owner : pair.target)
            }
        }
    }

    /// Runs `body`, and turns a failure of SQLite or of a file into an error that names the store.
    static func naming<Result>(
        _ files: @autoclosure () -> [URL?], _ kind: SwiftDataError, _ verb: String,
        _ body: () throws -> Result
    ) throws -> Result {
        do {
            return try body()
        } catch let error as LayoutError {
            throw kind.because(error.description)
        } catch let error where error is SQLiteError || error is StoreError {
            throw failure(files(), kind, verb, error)
        }
    }

    static func failure(_ files: [URL?], _ kind: SwiftDataError, _ verb: String, _ error: any Error)
        -> SwiftDataError
    {
        let place: String = files.map { $0.map { "at \($0.path)" } ?? "in memory" }.joined(separator: " or ")
        let cause: String = (error as? CocoaError)?.localizedDescription ?? "\(error)"
        return kind.because("The store \(place) cannot be \(verb): \(cause).")
    }
}
