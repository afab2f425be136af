import RowStore

/// The models of a class whose place in a fetch may differ from what the store says.
///
/// Only a change to a property that the fetch reads can do that. Setting a link changes the models at both of its
/// ends, so if a row's answer has changed, then its saved links lead to a model in which such a property was set.
struct PendingOverlay {
    /// The saved rows for which SQL's answer is not to be used.
    private(set) var rowIDs: Set<Int64> = []
    /// The models to evaluate in memory.
    private(set) var candidates: [Node] = []

    init(_ compiler: PredicateCompiler, in workspace: Workspace) throws {
        let modelClass: _ModelClass = compiler.root.modelClass
        let pending: PendingModels = workspace.changes.pending(of: modelClass)
        let required: (attribute: AttributeProperty, key: PendingModels.Key)? = compiler.requiredValue
        var found: [Node] = try required.map { try pending.models(whose: $0, mayBe: $1) } ?? pending.inserted
        var reached: [Int64] = []
        for (path, property) in compiler.reads {
            guard let last = path.last else {
                let edited: [Node] = pending.edited[property.index]
                rowIDs.formUnion(edited.lazy.map(\.record.key))
                if property !== required?.attribute { found += edited }
                continue
            }
            let rows: [Int64] = workspace.changes.pending(of: last.destination).edited[property.index].map(
                \.record.key)
            guard !rows.isEmpty else { continue }
            reached += try workspace.read(modelClass) { try $0.owners(of: rows, through: path.map(\.edges)) }
        }
        found += try RowLoader(workspace).load(
            modelClass, rowIDs: reached.filter { rowIDs.insert($0).inserted })
        rowIDs.formUnion(pending.deletedRows)
        var seen: Set<ObjectIdentifier> = []
        for node in found where seen.insert(node.identity).inserted {
            try node.freshen()
            if !node.record.life.readsAsDeleted { candidates.append(node) }
        }
        Callbacks.release(all: found)
    }
}
