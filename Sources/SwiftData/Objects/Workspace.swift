import RowStore

/// Brings models in from the store, for the accessors that need them.
protocol ModelLoader {
    /// Reads a stale model's row again. Its unsaved changes stay.
    func refresh(_ node: Node, in workspace: Workspace) throws
    func load(_ modelClass: _ModelClass, rowIDs: [Int64], in workspace: Workspace) throws -> [Node]
    func loadExternal(_ attribute: AttributeProperty, of node: Node, in workspace: Workspace) throws
    func loadTarget(of end: _LinkEnd, in workspace: Workspace) throws -> Node?
    func loadMembers(of end: _LinkEnd, in workspace: Workspace) throws
    /// The models whose saved relationship leads to any of some targets.
    func loadOwners(of targets: Set<Node>, by relationship: RelationshipProperty, in workspace: Workspace)
        throws
        -> [Node]
}

/// The state behind a context.
///
/// Models hold this and not the context, so that releasing a context ends its work, while its models
/// can still load their relationships.
final class Workspace {
    let database: Database
    let imitation: Imitation
    let loader: any ModelLoader
    let identityMap: IdentityMap
    let observerRegistry: ObserverRegistry
    let inbox: CommitInbox
    let changes: ChangeTracker
    let watches = Watches()
    let probe = TrackingProbe()
    weak var context: AnyObject?
    /// `nil` unless the context has an undo manager.
    @exclusivity(unchecked) var journal: Journal?
    /// While this is true, a fetch finds the models that an unsaved deletion's cascade reaches.
    var fetchesCascadedModels: Bool = false
    /// How many reads of the store are under way. Commits wait in the inbox until there are none.
    var readDepth: Int = 0
    /// Counts the commits and rollbacks that an imitation has kept from the loaded models.
    var missedChanges: Int = 0
    /// Counts the reads of properties that Observation was told of.
    var observedReadCount: Int = 0
    /// Whether a model was found to have lost its row, which an undo in another context can bring back.
    var hasLostRows: Bool = false
    /// By class ordinal: how many stale models have been read again one at a time, since all of them were.
    var singleRefreshCounts: [Int: Int] = [:]
    /// While this is true, a value that does not decode leaves its model stale, and throws nothing.
    private(set) var loadsUnreadableRows: Bool = false
    private let collector = CycleCollector()
    private var deferredError: (any Error)?

    init(_ database: Database, loader: any ModelLoader) {
        self.database = database
        self.loader = loader
        imitation = database.imitation
        changes = ChangeTracker(database.unsavedLinks)
        identityMap = IdentityMap(classes: database.classes)
        observerRegistry = ObserverRegistry(database)
        inbox = observerRegistry.inbox
        database.feed.subscribe(observerRegistry)
    }

    var isClosed: Bool { changes.isClosed }

    /// Inserts a model and every new model that it reaches.
    func insert(_ root: Node) {
        if journal == nil { add(root) } else { Callbacks.deferring { add(root) } }
    }

    /// Marks a model for deletion, with what its cascades reach now.
    func delete(_ node: Node) throws {
        setDeleted(node, true)
        guard !node.record.modelClass.cascades.isEmpty else { return }
        try changes.cascade?.see(from: node, in: self)
    }

    /// Marks a model for deletion, or takes that back.
    func setDeleted(_ node: Node, _ isDeleted: Bool) {
        guard node.record.life.awaitsDeletion != isDeleted else { return }
        changes.setDeleted(node, isDeleted)
        journal?.didSetExists(node, !isDeleted)
    }

    /// Inserts a model that is in no context, and nothing else. If it has had a row, the save gives it that one.
    func reinsert(_ node: Node, isOldest: Bool = false) {
        if node.record.isUnprepared || !database.has(node.record.modelClass) {
            node.record.adopt(
                database.modelClass(for: type(of: node.model), describedBy: node.record.modelClass))
        }
        node.record.stale = []
        node.record.fault = .loaded
        node.record.become(.inserted, in: self)
        changes.trackInsertion(of: node, isOldest: isOldest)
    }

    private func add(_ root: Node) {
        if let home = root.record.workspace {
            guard home === self else {
                let name: String = root.record.modelClass.name
                return deferError(
                    SwiftDataError.modelValidationFailure.because(
                        "A \(name) was not inserted: it belongs to another context. Look it up with model(for:)."
                    ))
            }
            return setDeleted(root, false)
        }
        adopt(root)
        guard root.record.holdsObjects else { return }
        var waiting: [Node] = [root]
        Callbacks.deferring {
            while let node = waiting.popLast() {
                node.record.forEachCachedTarget { model, relationship in
                    let target: Node = relationship.destination.node(model)
                    guard target.record.life == .new else { return }
                    adopt(target)
                    waiting.append(target)
                }
            }
        }
    }

    private func adopt(_ node: Node) {
        if node.record.origin != nil {
            node.record.origin = nil
            node.record.key = 0
        }
        let wasRemoved: Bool = node.record.life == .removed
        reinsert(node)
        guard let journal else { return }
        journal.didSetExists(node, true)
        // A model whose deletion was saved brings its required to-ones along.
        for toOne in node.record.modelClass.toOnes where wasRemoved {
            guard let target = node.record.cachedTarget(toOne), !target.record.life.isGone else { continue }
            journal.willRelink(_LinkEnd(node, toOne), from: nil, to: target)
        }
    }

    /// Runs work that loads models which may be meant only to be overwritten or deleted.
    func loadingUnreadableRows<Result>(_ body: () throws -> Result) rethrows -> Result {
        try Callbacks.deferring {
            let earlier: Bool = exchange(&loadsUnreadableRows, with: true)
            defer { loadsUnreadableRows = earlier }
            return try body()
        }
    }

    /// Keeps an error that an accessor could not throw.
    func deferError(_ error: any Error) {
        deferredError = deferredError ?? error
    }

    /// The start of a fetch or a save: throws the deferred error, once, and releases unused models.
    func beginOperation() throws {
        if let error = takeDeferredError() { throw error }
        releaseUnusedModels()
    }

    func takeDeferredError() -> (any Error)? {
        deferredError.take()
    }

    func releaseUnusedModels() {
        Callbacks.deferring { collector.collectIfDue(identityMap) }
    }

    /// Ends the context, and breaks the cycles that would keep its models alive.
    func close() {
        assert(isClosed)
        database.feed.unsubscribe(observerRegistry)
        var nodes: [Node] = []
        // This ends before the references are counted, so that none is left in the queue.
        Callbacks.deferring {
            nodes = identityMap.prune()
            for node in nodes where node.record.life.isSaved { node.record.dropCachedLinks() }
            guard !changes.isEmpty || nodes.contains(where: { $0.record.life == .new }) else {
                return Callbacks.release(all: exchange(&nodes, with: []))
            }
            nodes += changes.inserted
            changes.release()
        }
        Callbacks.deferring {
            for node in CycleCollector.unreachable(among: &nodes) { node.record.removeLinks() }
            Callbacks.release(all: exchange(&nodes, with: []))
        }
    }
}
