import RowStore
import StoreContract

/// A ``ChangeLog``. It hears of its context's edits as they are made, and of every commit through an inbox of its own.
final class ClassChangeLog: ChangeLog, EditListener {
    /// The part that other threads touch.
    private final class Subscriber: CommitSubscriber {
        let inbox = CommitInbox()
        let observers = ModelObservers()
        let modelClass: _ModelClass
        let mask: PropertyMask
        private let database: Database

        init(_ modelClass: _ModelClass, _ mask: PropertyMask, in database: Database) {
            self.modelClass = modelClass
            self.mask = mask
            self.database = database
        }

        func rows(changedBy commit: Commit) -> [Int64] {
            commit.tables.filter { database.modelClass(of: $0.table) === modelClass }.flatMap { changes in
                let updates: [Commit.Update] = changes.updated.filter { update in
                    update.columns.contains { mask.contains(modelClass.property(inColumn: $0).mask) }
                }
                return changes.inserted + updates.map(\.row) + changes.deleted
            }
        }

        func didPublish(_ commit: Commit) {
            if !rows(changedBy: commit).isEmpty { announce() }
        }

        func didPublishUnknownChanges() {
            announce()
        }

        func announce() {
            Callbacks.post(ChangeNotice(observers, .deletion))
        }
    }

    private let workspace: Workspace
    private let subscriber: Subscriber
    private let concrete: ConcreteClass
    /// In the order of their first changes.
    private var changed: [Node] = []
    private var listed: Set<Node> = []
    /// The models that a rollback would change again.
    private var unsaved: [Node] = []
    private var isUnsaved: Set<Node> = []
    private var committedRows: Set<Int64> = []
    private var isSet: Bool = false
    private var hasLostTrack: Bool = false
    /// Whether there are unsaved deletions. What they reach can change with any link.
    private var hasDeletions: Bool

    init(on mask: PropertyMask, of type: Any.Type, _ modelClass: _ModelClass, in workspace: Workspace) {
        concrete = modelClass.concreteClass(of: type)
        self.workspace = workspace
        subscriber = Subscriber(modelClass, mask, in: workspace.database)
        let changes: ChangeTracker = workspace.changes
        hasDeletions = !changes.deleted.isEmpty
        for node in changes.inserted + changes.updated + changes.deleted
        where node.record.modelClass === modelClass && isUnsaved.insert(node).inserted {
            unsaved.append(node)
        }
        workspace.database.feed.subscribe(subscriber)
        changes.listeners.add(self)
    }

    deinit {
        workspace.database.feed.unsubscribe(subscriber)
    }

    var hasChanged: Bool {
        let modelClass: _ModelClass = subscriber.modelClass
        subscriber.observers.access(PropertyMask.deletionIndex)
        if workspace.probe.hasSeenTracking { workspace.observerRegistry.watchOtherProcesses() }
        do {
            try workspace.read(modelClass, isFetch: true) { _ in }
        } catch {
            workspace.deferError(error)
        }
        guard subscriber.inbox.hasWaitingCommits else { return isSet }
        let contents: CommitInbox.Contents = subscriber.inbox.take()
        committedRows.formUnion(contents.commits.flatMap(subscriber.rows))
        hasLostTrack = hasLostTrack || contents.hasUnknownChanges
        isSet = isSet || hasLostTrack || hasDeletions || !committedRows.isEmpty
        return isSet
    }

    func take() -> [AnyObject]? {
        let rows: [Int64] = exchange(&committedRows, with: []).sorted()
        var nodes: [Node] = exchange(&changed, with: [])
        listed = []
        isSet = false
        guard !exchange(&hasLostTrack, with: false) else { return nil }
        let modelClass: _ModelClass = subscriber.modelClass
        let known: [Node?] = rows.map { workspace.identityMap.node(modelClass, $0) }
        let unloaded: [Int64] = zip(rows, known).filter { $1 == nil }.map(\.0)
        guard let loaded = try? workspace.loader.load(modelClass, rowIDs: unloaded, in: workspace) else {
            return nil
        }
        nodes += known.compactMap(\.self) + loaded
        nodes.removeAll { !concrete.includes(type(of: $0.model)) }
        // A model that has become another's alias is no row of its own, and nothing else about it says so.
        return nodes.contains { $0.record.mergedInto != nil } ? nil : nodes.map(\.model)
    }

    func didEdit(_ node: Node, _ index: Int?) {
        let modelClass: _ModelClass = node.record.modelClass
        let property: ModelProperty? = index.map { modelClass[$0] }
        hasDeletions = hasDeletions || node.record.life.awaitsDeletion
        if modelClass === subscriber.modelClass && property.map({ subscriber.mask.contains($0.mask) }) ?? true
        {
            if isUnsaved.insert(node).inserted { unsaved.append(node) }
            note([node])
        } else if hasDeletions && !(property is AttributeProperty) {
            note([])
        }
    }

    func didSettle() {
        guard exchange(&hasDeletions, with: false) || !unsaved.isEmpty else { return }
        isUnsaved = []
        note(exchange(&unsaved, with: []))
    }

    func didRemove(_ node: Node) {
        if node.record.modelClass === subscriber.modelClass { note([node]) }
    }

    private func note(_ nodes: [Node]) {
        for node in nodes where listed.insert(node).inserted { changed.append(node) }
        isSet = true
        subscriber.announce()
    }
}
