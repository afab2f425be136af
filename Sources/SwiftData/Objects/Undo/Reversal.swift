/// Undoes one edit, or redoes it. A cell gets its old value back only if it still holds the new one.
///
/// Say that the user changes a title from A to B, and sync then brings C. Undo finds C, and leaves it. What a reversal did
/// becomes the edit that redoes it. It deletes a model that the edit added only if that still has the edit's *footprint*: the
/// attributes and links that the model and its cascades had then. So it never takes what someone else has put there since.
struct Reversal {
    private let edit: Edit
    private let journal: Journal
    private let workspace: Workspace
    /// The links that the edit added, and whose places its reversal frees.
    private let added: Set<Cell>

    init(of edit: Edit, _ journal: Journal, in workspace: Workspace) throws {
        let edit: Edit = edit.kind == .removal ? try workspace.adoptingRowsThatAreBack(in: edit) : edit
        self.edit = edit
        self.journal = journal
        self.workspace = workspace
        added = Set(edit.changes.lazy.filter { $0.before == .absent && $0.after == .present }.map(\.cell))
    }

    /// Reverses what it can, and appends that to the step which will reverse it in turn.
    func run(into inverse: Step) throws {
        for node in edit.changes.flatMap(\.cell.models) { try node.freshen() }
        if edit.kind == .removal { revive() }
        var changes: [Change] = try edit.changes.filter(canReverse)
        if edit.kind == .indivisible && changes.count < edit.changes.count { return }
        if edit.kind == .operation { changes = try sparingWholeModels(changes) }
        let done: [Change] = try apply(changes.map(\.inverse))
        switch edit.kind {
        case .operation: inverse.append(workspace.operation(done))
        case .indivisible: inverse.append(Edit(kind: .indivisible, changes: done))
        case .removal:
            inverse.noteRestored(done.map(\.cell))
            spareSurvivors()
            // The next save would remove all this again. Only a step that comes first needs it removed sooner.
            guard done.contains(where: { $0.before != $0.after }) else { return }
            journal.steps.next(naming: done.flatMap(\.cell.holders), isRedo: inverse.isRedo)?
                .append(Edit(kind: .indivisible, changes: done))
        }
    }

    /// Brings the models whose deletion was saved into the context again, still deleted.
    private func revive() {
        for case .link(let edge) in edit.changes.map(\.cell) {
            for end in edge.toOnes where end.owner.record.danglingTarget(end.relationship) != nil {
                end.owner.record.setLink(Link(), at: end.relationship.linkIndex)
            }
        }
        for case .existence(let node) in edit.changes.map(\.cell) where node.record.life == .removed {
            node.record.removeLinks()
            workspace.reinsert(node)
            workspace.setDeleted(node, true)
        }
        // A model whose required target has gone meanwhile goes on naming it, and so stays deleted. One that never had a
        // row names its owner too, since sync has no other way to learn which list to keep for it.
        for case .link(let edge) in edit.changes.map(\.cell)
        where edge.target.record.life.isGone {
            let isFirstOwner: Bool =
                edge.owner.record.origin == nil && edge.owner.record.workspace === workspace
                && edge.target.record.life == .deletedElsewhere && !edge.relationship.isToMany
                && edge.relationship.inverse?.options.deleteRule == .cascade
            guard isFirstOwner || (edge.owner.record.isRestored && edge.relationship.isRequired) else {
                continue
            }
            edge.owner.record.setLink(Link(object: edge.target.model), at: edge.relationship.linkIndex)
        }
    }

    /// The step may leave the deletion itself standing. What outlived it is linked again, and must outlive it again.
    private func spareSurvivors() {
        var removed: Set<Node> = []
        for case .existence(let node) in edit.changes.map(\.cell) { removed.insert(node.canonical) }
        var links: Set<Edge> = []
        for case .link(let edge) in edit.changes.map(\.cell)
        where !removed.contains(edge.owner) || !removed.contains(edge.target) {
            links.insert(edge)
        }
        for node in removed where node.record.life.awaitsDeletion && !links.isEmpty {
            workspace.changes.cascade?.passOver(links, whileDeleted: node)
        }
    }

    private func isUsable(_ node: Node) -> Bool {
        node.record.workspace === workspace && !node.record.life.isGone && node.record.mergedInto == nil
            && (!node.record.life.awaitsDeletion || journal.deleted.contains(node))
    }

    private func canReverse(_ change: Change) throws -> Bool {
        var models: [Node] = change.cell.models
        if case .merged(let original) = change.before { models.append(original) }
        if case .merged(let original) = change.after { models = [original] }
        guard models.allSatisfy(isUsable), try change.cell.holds(change.after) else { return false }
        switch change.cell {
        case .link(let edge) where change.after == .absent && change.before == .present:
            return try edge.toOnes.allSatisfy { end in
                try end.loadTarget().map { added.contains(.link(Edge(end.owner, end.relationship, $0))) }
                    ?? true
            }
        case .existence(let node) where change.after == .absent && change.before == .present:
            return try !node.record.modelClass.toOnes.contains { toOne in
                guard toOne.isRequired, try _LinkEnd(node, toOne).loadTarget() == nil else { return false }
                return node.record.cachedTarget(toOne)?.record.life.isGone == true
            }
        default:
            return true
        }
    }

    /// Leaves out all the changes of each model that someone else has changed, and of those that go with it.
    ///
    /// A drag writes a row's position and its owner, so if another device has since changed either, putting back only
    /// the other would give the row a place that nobody chose. And if a new item stays, so must its new entry.
    private func sparingWholeModels(_ reversible: [Change]) throws -> [Change] {
        let cells = Set<Cell>(reversible.map(\.cell))
        let leaving: [Node] = try workspace.modelsDeleted(byReversing: reversible)
        var atStake = Set<Node>(leaving)
        for case .existence(let node) in edit.changes.map(\.cell) { atStake.insert(node) }
        func parties(to cell: Cell) -> [Node] { cell.holders + cell.models.filter(atStake.contains) }

        var kept: [Node] = edit.changes.filter { !cells.contains($0.cell) }.flatMap(\.cell.holders)
        // Nobody else can have changed a model that has no row of its own.
        for (cell, value) in edit.footprint
        where cell.models.allSatisfy({ $0.record.origin != nil && isUsable($0) }) {
            if try !cell.holds(value) { kept += cell.holders }
        }
        kept += try leaving.filter { node in
            try edit.unnamedFootprint[node].map { try workspace.hasUnnamedParts(beyond: $0, in: node) }
                ?? false
        }
        var ties: [Cell] = Array(cells)
        for edge in try workspace.links(of: leaving) {
            let cell: Cell = .link(edge)
            if edit.footprint[cell] != nil || cells.contains(cell) || journal.steps.knows(edge) {
                ties.append(cell)
            } else if !cell.models.contains(where: \.record.life.readsAsDeleted) {
                kept += cell.models.filter(atStake.contains)
            }
        }
        guard !kept.isEmpty else { return reversible }
        let spared = Set<Node>(Node.groups(around: kept, joinedBy: ties.map(parties)).joined())
        return reversible.filter { !parties(to: $0.cell).contains(where: spared.contains) }
    }

    /// Links are removed before others take their places. Returns the changes, with any that they led to.
    private func apply(_ changes: [Change]) throws -> [Change] {
        var done: [Change] = changes
        for exists in [false, true] {
            for change in changes where (change.after == .present) == exists {
                if case .link(let edge) = change.cell { try edge.setExists(exists) }
            }
        }
        for change in changes {
            switch (change.cell, change.before, change.after) {
            case (.attribute(let node, let attribute), _, .column(let value)):
                try node.set(attribute, to: value)
            case (.existence(let node), .merged, _):
                try workspace.separate(node)
            case (.existence(let node), _, .merged(let original)):
                // These are the links that could not be moved, since someone else has set the original's.
                for edge in try workspace.links(of: [node]) {
                    try edge.setExists(false)
                    done.append(Change(cell: .link(edge), before: .present, after: .absent))
                }
                workspace.merge(node, into: original)
            case (.existence(let node), _, .absent):
                try workspace.delete(node)
            case (.existence(let node), _, _):
                workspace.setDeleted(node, false)
            default:
                break
            }
        }
        return done
    }
}
