/// One action of the undo manager: an operation's edit, and then what saves have done on its account.
final class Step {
    /// Finds the steps that are still to be undone or redone by what they name. It does not keep them.
    final class Index {
        fileprivate var steps: [Cell: [Int: Unmanaged<Step>]] = [:]
        fileprivate var lastNumber: Int = 0

        /// Whether a step names a link that has no inverse.
        func knows(_ edge: Edge) -> Bool {
            steps[.link(edge)] != nil
        }

        /// Of the steps on one stack that name any of some models, the one that will run first.
        func next(naming models: some Sequence<Node>, isRedo: Bool) -> Step? {
            Set(models).lazy.compactMap { self.steps[.existence($0)]?.values }.joined()
                .map { $0.takeUnretainedValue() }.filter { $0.isRedo == isRedo }.max { $0.number < $1.number }
        }
    }

    let isRedo: Bool
    private(set) var restoredLinks: Set<Cell> = []
    /// The oldest comes first.
    private var edits: [Edit] = []
    private var keys: Set<Cell> = []
    private let number: Int
    private let index: Index

    init(in index: Index, isRedo: Bool) {
        index.lastNumber += 1
        number = index.lastNumber
        self.index = index
        self.isRedo = isRedo
    }

    deinit {
        Callbacks.release(all: takeEdits())
        Callbacks.release(all: Array(exchange(&restoredLinks, with: [])))
    }

    func append(_ edit: Edit) {
        edits.append(edit)
        for cell in edit.changes.map(\.cell) + edit.footprint.keys {
            var named: [Cell] = cell.models.map(Cell.existence)
            if case .link(let edge) = cell, edge.relationship.inverse == nil { named.append(cell) }
            named.forEach(name)
        }
    }

    /// Notes the links with no inverse that came back with some models. No footprint finds them while they are
    /// unsaved, and a redo of the deletion would take them for someone else's.
    func noteRestored(_ cells: some Sequence<Cell>) {
        for case .link(let edge) in cells where edge.relationship.inverse == nil {
            restoredLinks.insert(.link(edge))
            name(.link(edge))
        }
    }

    private func name(_ key: Cell) {
        if keys.insert(key).inserted { index.steps[key, default: [:]][number] = .passUnretained(self) }
    }

    func takeEdits() -> [Edit] {
        for key in exchange(&keys, with: []) {
            index.steps[key]?[number] = nil
            if index.steps[key]?.isEmpty == true { index.steps[key] = nil }
        }
        return exchange(&edits, with: [])
    }
}
