import Foundation
import RowStore

/// A scratch pad of models: it fetches them, tracks their changes, and saves those together.
///
/// Use a context and its models from one thread or actor at a time.
public final class ModelContext: Equatable {
    /// Whether the context saves by itself soon after a change. It starts on only for the main context.
    ///
    /// It works for contexts that are used on the main thread or by a ``ModelActor``.
    public var autosaveEnabled: Bool {
        get { autosave.isEnabled }
        set {
            autosave.isEnabled = newValue
            if hasChanges { autosave.schedule(self) }
        }
    }

    /// The manager that the context's changes are registered with. There is none at first.
    ///
    /// A save keeps the steps. ``rollback()`` removes them, and so does setting another manager.
    public var undoManager: UndoManager? {
        get { workspace.journal?.manager }
        set {
            guard newValue !== undoManager else { return }
            let old: Journal? = workspace.journal
            workspace.journal = newValue.map { Journal($0, for: workspace) }
            old?.removeAllSteps()
        }
    }

    /// The context's identity, and its ``author``.
    public var editingState = EditingState()

    let workspace: Workspace
    let autosave = Autosave()
    /// `nil` for a main context, which its container holds.
    private var heldContainer: ModelContainer?
    private weak var owningContainer: ModelContainer?
    private let migrationPlan: (any SchemaMigrationPlan.Type)?
    private var isSaving: Bool = false
    var releaseHandlers: [() -> Void] = []
    var failureHandlers: [() -> Void] = []
    var deletionHandlers: [(AnyObject) -> Void] = []

    /// Creates an empty context.
    public convenience init(_ container: ModelContainer) {
        self.init(using: container)
        heldContainer = container
        autosaveEnabled = workspace.imitation.contains(.autosaveByDefault)
    }

    convenience init(mainContextOf container: ModelContainer) {
        self.init(using: container)
        owningContainer = container
        autosave.isOnMainActor = true
        autosaveEnabled = true
    }

    private init(using container: ModelContainer) {
        migrationPlan = container.migrationPlan
        workspace = Workspace(container.database, loader: StoreLoader())
        workspace.context = self
        // Weak references to a context make retaining it slow, so most changes leave it untouched.
        workspace.changes.didChange = { [unowned self, autosave] in
            if autosave.isEnabled { autosave.schedule(self) }
        }
    }

    deinit {
        workspace.changes.isClosed = true
        workspace.changes.didChange = nil
        undoManager = nil
        for handler in exchange(&releaseHandlers, with: []) { handler() }
        workspace.close()
    }

    /// The container whose stores the context uses.
    public var container: ModelContainer {
        if let container = heldContainer ?? owningContainer { return container }
        let container = ModelContainer(
            workspace.database, migrationPlan: migrationPlan, mainContext: self)
        heldContainer = container
        return container
    }

    /// Whether there are unsaved inserts, changes or deletions.
    public var hasChanges: Bool { !workspace.changes.isEmpty }

    /// The models that the next save inserts.
    public var insertedModelsArray: [any PersistentModel] {
        workspace.changes.inserted.filter { !$0.record.life.awaitsDeletion }.map(\.persistentModel)
    }

    /// The saved models that have unsaved changes.
    public var changedModelsArray: [any PersistentModel] {
        workspace.changes.updated.filter { $0.record.isListedAsChanged && !$0.record.life.awaitsDeletion }
            .map(\.persistentModel)
    }

    /// The models that were deleted since the last save. Cascades are worked out at the save.
    public var deletedModelsArray: [any PersistentModel] { workspace.changes.deleted.map(\.persistentModel) }

    /// Adds a model, and every new model that it reaches. It takes back a deletion that is not yet saved.
    public func insert<T: PersistentModel>(_ model: T) {
        workspace.insert(model.node)
    }

    /// Marks a model for deletion. It stays in related arrays until the save, which applies the delete rules.
    public func delete<T: PersistentModel>(_ model: T) {
        let node: Node = model.node.canonical
        guard node.record.workspace === workspace else { return }
        if !node.record.life.readsAsDeleted {
            for handler in deletionHandlers { handler(node.model) }
        }
        markDeleted(node)
    }

    private func markDeleted(_ node: Node) {
        if node.record.fault == .unloaded { node.record.fault = .detached }
        node.attempt { node in
            guard workspace.imitation.contains(.cascadeAtDelete) else { return try workspace.delete(node) }
            var deletions = Deletions()
            try workspace.loadingUnreadableRows { try deletions.add([node]) }
            for reached in deletions.nodes { workspace.setDeleted(reached, true) }
        }
    }

    /// Marks every model that matches for deletion.
    ///
    /// - Parameters:
    ///   - model: The type of the models.
    ///   - predicate: Which to delete, or `nil` for all.
    ///   - includeSubclasses: Whether the models of its subclasses go too.
    public func delete<T: PersistentModel>(
        model: T.Type, where predicate: Predicate<T>? = nil, includeSubclasses: Bool = true
    ) throws {
        let context: ModelContext =
            workspace.imitation.contains(.immediateBatchDelete) ? ModelContext(container) : self
        let matches: [T] = try context.workspace.loadingUnreadableRows {
            try context.fetch(FetchDescriptor(predicate: predicate))
        }
        try Callbacks.deferring {
            for match in matches where includeSubclasses || type(of: match) == T.self {
                context.markDeleted(match.node)
            }
            guard context !== self else { return }
            workspace.database.forEachChange(
                in: try SaveOperation(context.workspace).run(author: author), workspace.markStale)
        }
    }

    /// Discards the unsaved changes, and restores the models that they touched. The context's undo steps go too.
    public func rollback() {
        workspace.journal?.removeAllSteps()
        Rollback.run(in: workspace)
    }

    /// Takes in what other processes have saved, and tells observers of it now.
    ///
    /// On Apple systems this also brings inverses and undo up to date. Here each edit has done that already.
    public func processPendingChanges() {
        Callbacks.deferring {
            do {
                for store in workspace.database.stores {
                    try workspace.database.read(from: store) { try $0.store.noticeOutsideCommits() }
                }
                workspace.catchUp()
            } catch {
                workspace.deferError(error)
            }
        }
    }

    /// Writes the changes in one durable transaction: only the properties that were set.
    ///
    /// If it throws, the store and the unsaved changes are as they were, with what ``willSave`` observers changed.
    public func save() throws {
        guard !isSaving else { return }
        try workspace.beginOperation()
        guard hasChanges else { return }
        isSaving = true
        postWillSave()
        let commit: Commit
        do {
            commit = try Callbacks.deferring {
                defer { isSaving = false }
                return try SaveOperation(workspace).run(author: author)
            }
        } catch {
            amendingLastStep { for handler in failureHandlers { handler() } }
            throw error
        }
        postDidSave(commit)
    }

    /// Runs a block and then saves.
    ///
    /// If either throws, nothing is saved. A context that had no changes before is then rolled back.
    public func transaction(block: () throws -> Void) throws {
        let wasClean: Bool = !hasChanges
        do {
            try block()
            try save()
        } catch {
            if wasClean { rollback() }
            throw error
        }
    }

    /// Returns whether two contexts are the same instance.
    public static func == (lhs: ModelContext, rhs: ModelContext) -> Bool {
        lhs === rhs
    }
}

@available(*, unavailable, message: "a context belongs to one thread or actor")
extension ModelContext: Sendable {}

extension PersistentModel {
    /// The context that the model is in: `nil` before it is inserted, and once its deletion is saved.
    public var modelContext: ModelContext? {
        if _$record.isUnprepared { node.prepare() }
        return _$record.workspace?.context.map { unsafeDowncast($0, to: ModelContext.self) }
    }
}
