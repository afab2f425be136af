import Foundation
import SwiftDataSQLite

/// Records a context's changes, and registers each operation's with its undo manager. A context that has no
/// manager has no journal.
///
/// A step expects the models as it left them, but a save changes some by itself: it follows cascades, cuts links and
/// merges upserts. So those edits are appended to the next step of each stack that names their models. After
/// `delete(playlist)`, an unrelated edit and a save, the deletion's step has the cascade, and the other has nothing.
final class Journal {
    let manager: UndoManager
    let steps = Step.Index()
    /// Whether `willSave` is being posted. What its observers change joins the last step, and is no new one.
    var isAmending: Bool = false
    /// The models that await a deletion which can be undone.
    var deleted: Set<Node> = []
    /// The indices of the properties that were edited in each restored model, since the last save.
    private(set) var editsOfRestored: [Node: Set<Int>] = [:]
    /// The workspace drops its journal before it goes.
    private unowned let workspace: Workspace
    /// The operation under way, and the place of each of its cells.
    private var operation: (changes: [Change], offsets: [Cell: Int])?
    private var overwritten: [Cell: SQLValue] = [:]
    private var holdCount: Int = 0
    private var isReversing: Bool = false

    init(_ manager: UndoManager, for workspace: Workspace) {
        self.manager = manager
        self.workspace = workspace
    }

    private var isRecording: Bool { !isReversing && manager.isUndoRegistrationEnabled }

    func willSet(_ attribute: AttributeProperty, of node: Node) {
        noteEdit(of: attribute, node)
        guard isRecording else { return }
        // There is nothing to put back if an initializer is still to fill the slot, or the value does not decode.
        overwritten[.attribute(node, attribute)] = try? workspace.loadingUnreadableRows {
            try node.column(of: attribute)
        }
    }

    func didSet(_ attribute: AttributeProperty, of node: Node) {
        let cell: Cell = .attribute(node, attribute)
        guard let old = overwritten.removeValue(forKey: cell), let new = try? attribute.stored(in: node.model)
        else { return }
        record([Change(cell: cell, before: .column(old), after: .column(new))])
    }

    /// Notes that a relationship gives up one target, or gains one, or both.
    func willRelink(_ end: _LinkEnd, from old: Node?, to new: Node?) {
        noteEdit(of: end.relationship, end.owner)
        guard isRecording else { return }
        func change(_ target: Node) -> Change {
            Change(cell: .link(Edge(end.owner, end.relationship, target)), before: .absent, after: .present)
        }
        record([old.map(change)?.inverse, new.map(change)].compactMap { $0 })
    }

    func didSetExists(_ node: Node, _ exists: Bool) {
        if !exists && (isRecording || isReversing) { deleted.insert(node) } else { deleted.remove(node) }
        let change = Change(cell: .existence(node), before: .absent, after: .present)
        if isRecording { record([exists ? change : change.inverse]) }
    }

    /// Runs `body` so that all that it changes is one edit.
    func asOneEdit(_ body: () -> Void) {
        holdCount += 1
        body()
        holdCount -= 1
        Callbacks.whenFree(endOperation)
    }

    /// Takes what a save has done by itself to some models, in order.
    func didSave(_ edits: [Edit], of models: [Node]) {
        for step in [true, false].compactMap({ steps.next(naming: models, isRedo: $0) }) {
            edits.forEach(step.append)
        }
    }

    /// The context's changes were saved, or rolled back.
    func didSettle() {
        Callbacks.release(
            all: Array(exchange(&deleted, with: [])) + exchange(&editsOfRestored, with: [:]).keys)
    }

    func removeAllSteps() {
        Callbacks.release(all: operation.take()?.changes ?? [])
        didSettle()
        manager.removeAllActions(withTarget: self)
    }

    private func noteEdit(of property: ModelProperty, _ node: Node) {
        if !isReversing && node.record.isRestored {
            editsOfRestored[node, default: []].insert(property.index)
        }
    }

    private func record(_ changes: [Change]) {
        Callbacks.deferring {
            if operation == nil { Callbacks.whenFree(endOperation) }
            var (all, offsets): ([Change], [Cell: Int]) = operation.take() ?? ([], [:])
            for change in changes {
                if let offset = offsets[change.cell] {
                    all[offset].after = change.after
                } else {
                    offsets[change.cell] = all.count
                    all.append(change)
                }
            }
            operation = (all, offsets)
        }
    }

    private func endOperation() {
        guard holdCount == 0, let changes = operation.take()?.changes else { return }
        let edit: Edit = workspace.operation(changes)
        let step = Step(in: steps, isRedo: manager.isUndoing)
        step.append(edit)
        if isAmending && !step.isRedo {
            steps.next(naming: changes.flatMap(\.cell.models), isRedo: true)?.append(edit)
        }
        register(step)
    }

    private func register(_ step: Step) {
        let erasureCount: Int = workspace.database.erasureCount.load(ordering: .relaxed)
        let time = Date()
        func run(_ journal: Journal) {
            let database: Database = journal.workspace.database
            guard database.erasureCount.load(ordering: .relaxed) == erasureCount,
                !database.filesWereErased(since: time)
            else { return journal.removeAllSteps() }
            Callbacks.deferring { journal.reverse(step) }
        }
        guard isAmending else { return manager.registerUndo(withTarget: self, handler: run) }
        manager.amendLastStep(withTarget: self, handler: run)
    }

    private func reverse(_ step: Step) {
        let edits: [Edit] = step.takeEdits()
        let inverse = Step(in: steps, isRedo: manager.isUndoing)
        inverse.noteRestored(step.restoredLinks)
        isReversing = true
        do {
            // Reading the store first shows what other processes have changed.
            if let model = edits.lazy.flatMap(\.changes).first?.cell.models.first {
                try workspace.read(model.record.modelClass) { _ in }
            }
            for edit in edits.reversed() {
                try workspace.loadingUnreadableRows {
                    try Reversal(of: edit, self, in: workspace).run(into: inverse)
                }
            }
        } catch {
            workspace.deferError(error)
        }
        isReversing = false
        Callbacks.release(all: edits)
        // Even if nothing was left to reverse, the step moves to the other stack.
        register(inverse)
    }
}
