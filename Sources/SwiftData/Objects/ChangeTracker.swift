/// A context's unsaved changes. It keeps their models alive.
final class ChangeTracker {
    @exclusivity(unchecked) private(set) var inserted: [Node] = []
    /// The classes of those, each once. They spare a save the passes that none of them needs.
    @exclusivity(unchecked) private(set) var insertedClasses: [_ModelClass] = []
    private(set) var updated: [Node] = []
    /// May hold a model twice, or one that was inserted again.
    private var deletions: [Node] = []
    private var deletedCount: Int = 0
    /// Made when a model is first looked for among the inserted ones.
    private var insertedByID: [PersistentIdentifier: Node]?
    /// By class ordinal. One is made when a fetch first needs it, and kept up to date until the save.
    @exclusivity(unchecked) private var pendingByClass: [Int: PendingModels] = [:]
    /// Made at the first deletion that can cascade. An imitation has none, since its `delete` marks the whole cascade.
    @exclusivity(unchecked) private(set) var cascade: PendingCascade?
    /// Whether a relationship that was changed here was also changed in the store meanwhile.
    var isContested: Bool = false
    /// Called when a model becomes inserted, updated or deleted.
    var didChange: (() -> Void)?
    /// Whether the context has been released. Nothing can save a change then, so none is held.
    @exclusivity(unchecked) var isClosed: Bool = false
    @exclusivity(unchecked) var listeners = EditListeners()
    private let links: UnsavedLinks
    private var hasNotedLinks: Bool = false

    init(_ links: UnsavedLinks) {
        self.links = links
    }

    var isEmpty: Bool { inserted.isEmpty && updated.isEmpty && deletedCount == 0 }

    var deleted: [Node] {
        guard deletions.count > deletedCount else { return deletions }
        var seen: Set<ObjectIdentifier> = []
        return deletions.filter { $0.record.life.awaitsDeletion && seen.insert($0.identity).inserted }
    }

    func trackInsertion(of node: Node, isOldest: Bool) {
        guard !isClosed else { return }
        didChange?()
        if isOldest { inserted.insert(node, at: 0) } else { inserted.append(node) }
        if !insertedClasses.indices.contains(where: { insertedClasses[$0] === node.record.modelClass }) {
            insertedClasses.append(node.record.modelClass)
        }
        if node.record.key != 0 { noteIdentifier(of: node) }
        existingPending(for: node)?.noteInsertion(of: node)
        tellListeners(of: node, nil)
    }

    /// Forgets an insertion, whose model no longer needs a row.
    func withdrawInsertion(of node: Node) {
        if let offset = inserted.firstIndex(of: node) { inserted.remove(at: offset) }
        insertedByID = nil
        pendingByClass[node.record.modelClass.ordinal] = nil
        tellListeners(of: node, nil)
    }

    func trackChange(of node: Node, _ index: Int) {
        let record: _ModelRecord = node.record
        defer { tellListeners(of: node, index) }
        if let cascade, record.modelClass[index] is RelationshipProperty {
            cascade.didRelink(node)
        }
        existingPending(for: node)?.noteChange(of: node, index, isFirst: !record.changed.contains(index))
        guard record.life.isSaved else { return }
        if record.changed.isEmpty && !isClosed {
            didChange?()
            updated.append(node)
        }
        if links.isNoting.load(ordering: .relaxed), !isClosed, !record.changed.contains(index),
            record.modelClass[index] is RelationshipProperty
        {
            links.note(record.key, of: record.modelClass.name, in: self)
            hasNotedLinks = true
        }
        record.changed.insert(index)
    }

    func setDeleted(_ node: Node, _ isDeleted: Bool) {
        guard node.record.life.awaitsDeletion != isDeleted else { return }
        didChange?()
        node.record.become(node.record.life.awaitingDeletion(isDeleted))
        deletedCount += isDeleted ? 1 : -1
        if isDeleted { deletions.append(node) }
        prepareCascade(from: node)
        cascade?.didSetDeleted(node, isDeleted)
        existingPending(for: node)?.noteDeletion(of: node, isDeleted)
        node.record.announce(.deletion)
        tellListeners(of: node, nil)
    }

    func prepareCascade(from node: Node) {
        if cascade == nil && !node.record.modelClass.cascades.isEmpty
            && !node.record.imitation.contains(.cascadeAtDelete)
        {
            cascade = PendingCascade()
        }
    }

    func noteIdentifier(of node: Node) {
        if !isClosed && insertedByID != nil { insertedByID?[node.identifier] = node }
    }

    func insertedNode(for identifier: PersistentIdentifier) -> Node? {
        if insertedByID == nil {
            insertedByID = [:]
            for node in inserted where node.record.key != 0 { noteIdentifier(of: node) }
        }
        return insertedByID?[identifier]
    }

    func pending(of modelClass: _ModelClass) -> PendingModels {
        if let known = pendingByClass[modelClass.ordinal] { return known }
        let pending = PendingModels(modelClass)
        for node in inserted where node.record.modelClass === modelClass { pending.noteInsertion(of: node) }
        for node in updated where node.record.modelClass === modelClass {
            for index in modelClass.indexedProperties.indices where node.record.changed.contains(index) {
                pending.noteChange(of: node, index, isFirst: true)
            }
        }
        for node in deleted where node.record.modelClass === modelClass {
            pending.noteDeletion(of: node, true)
        }
        pendingByClass[modelClass.ordinal] = pending
        return pending
    }

    /// Forgets all changes, and leaves their models clean.
    func reset() {
        for node in updated { node.record.changed = PropertySet() }
        for node in deletions where node.record.life.awaitsDeletion {
            node.record.become(node.record.life.awaitingDeletion(false))
        }
        release()
        if !listeners.isEmpty { listeners.tell { $0.didSettle() } }
    }

    /// Lets go of the models, and leaves them as they are.
    func release() {
        assert(Callbacks.areDeferred)
        for nodes in [inserted, updated, deletions] { Callbacks.release(all: nodes) }
        inserted = []
        updated = []
        deletions = []
        insertedByID = nil
        pendingByClass = [:]
        if exchange(&hasNotedLinks, with: false) { links.forgetAll(in: self) }
        cascade = nil
        insertedClasses = []
        deletedCount = 0
        isContested = false
    }

    private func tellListeners(of node: Node, _ index: Int?) {
        guard !listeners.isEmpty else { return }
        let current: EditListeners = listeners
        current.tell { $0.didEdit(node, index) }
    }

    private func existingPending(for node: Node) -> PendingModels? {
        pendingByClass.isEmpty ? nil : pendingByClass[node.record.modelClass.ordinal]
    }
}
