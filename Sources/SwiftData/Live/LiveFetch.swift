import Foundation
import RowStore

/// The models that match a descriptor, fetched again when they are read after a change. Use it where its context is used.
final class LiveFetch<Element: PersistentModel>: EditListener {
    var descriptor: FetchDescriptor<Element> {
        didSet { invalidate() }
    }

    let sectionBy: PartialKeyPath<Element>?
    let watch: ResultsWatch
    private(set) var models: [Element] = []
    private let workspace: Workspace
    private let elementClass: _ModelClass
    private let listener: CommitListener
    private var members: Set<ObjectIdentifier> = []
    /// Whether the results would differ without the context's unsaved changes, or may.
    private var dependsOnEdits: Bool = false

    init(
        _ descriptor: FetchDescriptor<Element>, sectionBy: PartialKeyPath<Element>?, in workspace: Workspace,
        _ announcer: Announcer
    ) throws {
        let database: Database = workspace.database
        self.descriptor = descriptor
        self.sectionBy = sectionBy
        self.workspace = workspace
        elementClass = database.modelClass(for: Element.self)
        watch = ResultsWatch(
            try ResultsDependencies(descriptor, sectionBy: sectionBy, in: workspace), in: workspace, announcer
        )
        listener = database.feed.listen(watch.didCommit)
        workspace.changes.listeners.add(self)
        try database.store(of: elementClass).watchOutsideCommits()
        try fetch()
    }

    /// Returns whether it has fetched. An error is kept for the context's next fetch or save, and the models stay.
    func fetchIfStale() -> Bool {
        guard watch.isStale else { return false }
        do {
            try fetch()
        } catch {
            watch.willFetch(nil, hasUnsavedEdits: true)
            watch.didFetch(nil)
            workspace.deferError(error)
        }
        return true
    }

    func didEdit(_ node: Node, _ index: Int?) {
        let modelClass: _ModelClass = node.record.modelClass
        guard let dependencies = watch.dependencies else { return }
        if mayChangeCascade(node, index) { return invalidate() }
        let paths: [[RelationshipProperty]] = dependencies.paths(
            to: modelClass, index.map(PropertyMask.init) ?? .all)
        guard !paths.isEmpty || (index == nil && modelClass === dependencies.root) else { return }
        watch.setHasUnsavedEdits(true)
        let isMember: Bool = members.contains(node.identity)
        guard descriptor.includePendingChanges || isMember else { return }
        if isMember || dependencies.skipsMatches { return invalidate() }
        // The predicate may read both ends of a link, which agree only once the operation has ended.
        Callbacks.whenFree { [weak self] in
            guard let self, watch.dependencies != nil else { return }
            let isRelevant: Bool? = Callbacks.deferring {
                try? (modelClass === dependencies.root && mayMatch(node, dependencies))
                    || paths.contains { try !$0.isEmpty && isReached(node, through: $0, dependencies) }
            }
            if isRelevant ?? true { invalidate() }
        }
    }

    func didSettle() {
        watch.setHasUnsavedEdits(false)
        if dependsOnEdits { invalidate() }
    }

    private var awaitsCascade: Bool {
        descriptor.includePendingChanges && workspace.changes.cascade?.mayReach(elementClass) == true
    }

    /// Whether an edit can change which of the results the cascades of unsaved deletions reach.
    private func mayChangeCascade(_ node: Node, _ index: Int?) -> Bool {
        // A link that changes is an edit of both its ends.
        awaitsCascade && node.record.modelClass.cascades.contains { index == nil || $0.index == index }
    }

    private func invalidate() {
        if watch.markStale() { watch.announcer.announceHere() }
    }

    private func fetch() throws {
        // An error of something else is not this read's to take.
        let earlier: (any Error)? = workspace.takeDeferredError()
        defer { earlier.map(workspace.deferError) }
        let dependencies = try ResultsDependencies(
            descriptor, sectionBy: sectionBy, in: workspace)
        // What other processes have saved by now is in this fetch, and must not count as a change after it.
        try workspace.read(elementClass, isFetch: true) { _ in }
        dependsOnEdits = hasEdits(of: dependencies)
        watch.willFetch(dependencies, hasUnsavedEdits: dependsOnEdits, awaitsCascade: awaitsCascade)
        let found: [Element] = try Query.run(descriptor, in: workspace) { try $0.models() }
        members = Set(found.lazy.map(ObjectIdentifier.init))
        watch.didFetch(Set(found.lazy.map(\._$record.rowID)))
        _ = exchange(&models, with: found)
    }

    private func hasEdits(of dependencies: ResultsDependencies) -> Bool {
        let changes: ChangeTracker = workspace.changes
        return !changes.isEmpty
            && workspace.database.classes.contains { modelClass in
                guard dependencies.concerns(modelClass) else { return false }
                let pending: PendingModels = changes.pending(of: modelClass)
                return !pending.inserted.isEmpty || !pending.deletedRows.isEmpty
                    || changes.cascade?.mayReach(modelClass) == true
                    || modelClass.properties.contains {
                        !pending.edited[$0.index].isEmpty
                            && !dependencies.paths(to: modelClass, $0.mask).isEmpty
                    }
            }
    }

    private func mayMatch(_ node: Node, _ dependencies: ResultsDependencies) throws -> Bool {
        guard node.record.workspace != nil, !node.record.life.readsAsDeleted,
            let model = node.model as? Element
        else { return false }
        guard let predicate = descriptor.predicate else { return true }
        // A link can insert a model whose initializer is still running, and reading an attribute that it lacks traps.
        for case (let path, let attribute as AttributeProperty) in dependencies.filterReads
        where !attribute.isExternal {
            let reached: [Node] = try path.reduce([node]) { nodes, step in
                try nodes.flatMap { try _LinkEnd($0, step).loadTargets() }
            }
            if reached.contains(where: {
                attribute.belongs(to: $0.model) && attribute.value(in: $0.model) == nil
            }) {
                return false
            }
        }
        return Evaluator.test(model, matches: predicate)
    }

    /// Whether a path leads to a model from one that is among the results or may match. With no inverse it may.
    private func isReached(
        _ node: Node, through path: [RelationshipProperty], _ dependencies: ResultsDependencies
    ) throws -> Bool {
        var nodes: [Node] = [node]
        for step in path.reversed() {
            guard let inverse = step.inverse else { return true }
            nodes = try nodes.flatMap { try _LinkEnd($0, inverse).loadTargets() }
        }
        return try nodes.contains { try members.contains($0.identity) || mayMatch($0, dependencies) }
    }
}
