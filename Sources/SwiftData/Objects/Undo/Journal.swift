import SwiftDataSQLite

/// Records a context's changes, and registers each operation's with its undo manager. A context that has no
/// manager has no journal.
///
/// An edit is reversed through the ordinary setters, so doing that records the edit that redoes it.
final class Journal {
    let manager: UndoManager
    let models: JournaledModel.Table = JournaledModel.Table()
    /// Whether `willSave` is being posted. What its observers change joins the last step, and is no new one.
    var isAmending: Bool = false
    /// The workspace drops its journal before it goes.
    private unowned let workspace: Workspace
    private var entries: [JournalEntry] = []
    private var clock: Int = 0
    private var holdCount: Int = 0
    private var isPaused: Bool = false
    /// The models that had a row and have been restored since the last save, with the properties edited since.
    private var restored: [ObjectIdentifier: (node: Node, edited: Set<Int>)] = [:]

    init(_ manager: UndoManager, for workspace: Workspace) {
        self.manager = manager
        self.workspace = workspace
    }

    private var isRecording: Bool { !isPaused && manager.isUndoRegistrationEnabled }

    func willSet(_ attribute: AttributeProperty, of node: Node) {
        noteEdit(of: attribute, node)
        guard isRecording else { return }
        node.attempt { node in
            // A value that cannot be read can still be overwritten, and that cannot be undone.
            if (try? node.freshen()) == nil {
                try? workspace.loadingUnreadableRows(node.freshen)
                if node.record.stale.contains(attribute.mask) { return }
            }
            try? node.loadIfExternal(attribute)
            // The slot is empty while an initializer is still to fill it.
            if let old = try? attribute.stored(in: node.model) { add(node, .attribute(attribute, was: old)) }
        }
    }

    func willSet(_ toOne: RelationshipProperty, of node: Node, from old: Node?) {
        noteEdit(of: toOne, node)
        if isRecording { add(node, .toOne(toOne, was: old.map(models.add))) }
    }

    func didSetPair(_ toMany: RelationshipProperty, of node: Node, _ member: Node, isMember: Bool) {
        if isRecording { add(node, .pair(toMany, models.add(member), wasMember: !isMember)) }
    }

    func didInsert(_ node: Node, wasRemoved: Bool) {
        guard isRecording else { return }
        add(node, .inserted)
        if wasRemoved { models[node]?.hasReturned = true }
    }

    /// Moves the clock on, for something that a save does.
    func tick() -> Int {
        clock += 1
        return clock
    }

    func didSetDeleted(_ node: Node, as change: JournalEntry.Change) {
        guard !isPaused else { return }
        models[node]?.isDeletedUnrecorded = !isRecording && node.record.life.awaitsDeletion
        if isRecording { add(node, change) }
    }

    /// Notes that a model has taken a value that something else saved. No earlier edit will overwrite that.
    func didRefresh(_ property: ModelProperty, of node: Node) {
        guard let model = models[node] else { return }
        clock += 1
        model.outsideChanges[property.index] = clock
    }

    /// The same, unless the attribute has the value that it had. Only reading its file tells that of an external one.
    func didRefresh(_ attribute: AttributeProperty, of node: Node, from old: SQLValue?) {
        guard let model = models[node] else { return }
        if old != nil { try? node.loadIfExternal(attribute) }
        let new: SQLValue? = try? attribute.stored(in: node.model)
        if let own = model.unreadOverwrites.removeValue(forKey: attribute.index),
            attribute.isSame(own.old, as: old), attribute.isSame(own.new, as: new)
        {
            return
        }
        if !attribute.isSame(new, as: old) { didRefresh(attribute, of: node) }
    }

    /// The same for a to-one, as the rows of its targets.
    func didRefresh(_ toOne: RelationshipProperty, of node: Node, from old: Int64, to new: Int64) {
        let own: (old: Int64, new: Int64)? = models[node]?.unreadLinks.removeValue(forKey: toOne.index)
        if old != new || old == 0, own ?? (0, -1) != (old, new) { didRefresh(toOne, of: node) }
    }

    /// Notes that a save has folded an inserted model into an older row. Undoing the insertion must not delete that.
    func didMerge(
        _ node: Node, attributes: [Overwrite], toOnes: [Int: Upsert.Override], pairs: [Removal.Tie]
    ) {
        clock += 1
        guard let model = models[node] else { return }
        let upsert: Upsert = Upsert(time: clock, attributes: attributes, toOnes: toOnes, pairs: pairs)
        let original: JournaledModel = models.add(node.canonical)
        (model.upsert, model.original) = (upsert, original === model ? nil : original)
        original.addOverlay(upsert)
        guard original !== model else { return }
        for value in attributes {
            let index: Int = value.attribute.index
            original.unreadOverwrites[index] = value.following(original.unreadOverwrites[index])
        }
    }

    /// Notes that such a save has changed a row's to-one, which is then no change from outside.
    func didRelink(_ toOne: RelationshipProperty, of node: Node, from old: Int64, to new: Int64) {
        guard let model = models[node] else { return }
        let earlier: (old: Int64, new: Int64)? = model.unreadLinks[toOne.index]
        let held: Int64 = node.record.targetRowID(toOne)
        model.unreadLinks[toOne.index] = (earlier ?? (0, -1) == (held, old) ? held : old, new)
    }

    /// Notes that a save has folded a restored model into a row, which no earlier step may then change.
    func didYield(_ node: Node) {
        clock += 1
        models[node]?.yieldTime = clock
    }

    /// Notes that a model whose row a save deleted is in the context again.
    func didRestore(_ node: Node) {
        restored[node.identity] = (node, [])
    }

    /// The indices of a restored model's properties that have been edited since. `nil` for any other model.
    func editsSinceRestoring(_ node: Node) -> Set<Int>? {
        restored[node.identity]?.edited
    }

    var restoredModels: [Node] { restored.values.map(\.node) }

    func forgetRestoredModels() {
        Callbacks.release(all: Array(exchange(&restored, with: [:]).values))
    }

    /// Runs `body` so that all that it changes is one edit.
    func asOneEdit(_ body: () -> Void) {
        holdCount += 1
        body()
        holdCount -= 1
        Callbacks.whenFree(endEdit)
    }

    func withoutRecording(_ body: () throws -> Void) rethrows {
        let wasPaused: Bool = exchange(&isPaused, with: true)
        defer { isPaused = wasPaused }
        try body()
    }

    func removeAllSteps() {
        Callbacks.release(all: exchange(&entries, with: []))
        forgetRestoredModels()
        manager.removeAllActions(withTarget: self)
    }

    private func noteEdit(of property: ModelProperty, _ node: Node) {
        guard !restored.isEmpty, !manager.isUndoing, !manager.isRedoing else { return }
        restored[node.identity]?.edited.insert(property.index)
    }

    private func add(_ node: Node, _ change: JournalEntry.Change) {
        assert(Callbacks.areDeferred)
        if entries.isEmpty { Callbacks.whenFree(endEdit) }
        entries.append(JournalEntry(model: models.add(node), change: change))
    }

    private func endEdit() {
        if holdCount == 0 && !entries.isEmpty { register() }
    }

    private func register() {
        let edit: JournaledEdit = JournaledEdit(entries: exchange(&entries, with: []), time: clock)
        if isAmending {
            manager.amendLastStep(withTarget: self) { $0.reverse(edit) }
        } else {
            manager.registerUndo(withTarget: self) { $0.reverse(edit) }
        }
    }

    private func reverse(_ edit: JournaledEdit) {
        Callbacks.deferring {
            do {
                try Reversal(of: edit, self, in: workspace).run()
            } catch {
                workspace.deferError(error)
            }
            // Even if nothing was left to reverse, the step moves to the other stack.
            register()
        }
    }
}

extension Node {
    /// Reads an attribute's file, if it has one that has not been read.
    func loadIfExternal(_ attribute: AttributeProperty) throws {
        guard attribute.isExternal, record.life.isSaved, attribute.value(in: model) == nil,
            let workspace = record.workspace
        else { return }
        try workspace.loader.loadExternal(attribute, of: self, in: workspace)
    }
}
