import RowStore

/// The models of a class whose place in a fetch may differ from what the store says.
///
/// Only a change to a property that the fetch reads can do that. Setting a link changes the models at both of its
/// ends, so if a row's answer has changed, then its saved links lead to a model in which such a property was set.
///
/// If every match must have one value in a property, the other changes are not looked at. So a fetch of one owner's
/// rows costs the same however many other owners have unsaved rows.
struct PendingOverlay {
    /// Up to this many changed rows, looking at each is quicker than asking the store which of them matter.
    private static let fewRows: Int = 8

    /// The saved rows for which SQL's answer is not to be used.
    private(set) var rowIDs: Set<Int64> = []
    /// The models to evaluate in memory.
    private(set) var candidates: [Node] = []

    init(_ compiler: PredicateCompiler, in workspace: Workspace) throws {
        let modelClass: _ModelClass = compiler.root.modelClass
        let pending: PendingModels = workspace.changes.pending(of: modelClass)
        let required: PendingModels.Requirement? = try compiler.requirement()
        var found: [Node] = try required.map(pending.models(thatMayMeet:)) ?? pending.inserted
        let read: [ModelProperty] = compiler.reads.filter(\.path.isEmpty).map(\.property)
        let changeCount: Int = read.reduce(pending.deletedRows.count) { $0 + pending.edited[$1.index].count }
        if let rows = try Self.savedRows(meeting: required, ifFewerThan: changeCount, modelClass, workspace) {
            for row in rows {
                guard let node = workspace.identityMap.node(modelClass, row) else { continue }
                guard
                    pending.deletedRows.contains(row)
                        || read.contains(where: { node.record.changed.contains($0.index) })
                else { continue }
                rowIDs.insert(row)
                found.append(node)
            }
        } else {
            for property in read {
                let edited: [Node] = pending.edited[property.index]
                rowIDs.formUnion(edited.lazy.map(\.record.key))
                if property !== required?.property { found += edited }
            }
            rowIDs.formUnion(pending.deletedRows)
        }
        let reached: [Int64] = try Self.rowsThatReachEdits(compiler, in: workspace)
        found += try RowLoader(workspace).load(
            modelClass, rowIDs: reached.filter { rowIDs.insert($0).inserted })
        var cascaded = Deletions()
        if let cascade = workspace.changes.cascade, cascade.mayReach(modelClass),
            !workspace.fetchesCascadedModels
        {
            cascaded = try cascade.deletions(in: workspace)
            rowIDs.formUnion(cascaded.savedRows(of: modelClass))
        }
        var seen: Set<ObjectIdentifier> = []
        for node in found where seen.insert(node.identity).inserted {
            try node.freshen()
            if !node.record.life.readsAsDeleted && !cascaded.reaches(node) { candidates.append(node) }
        }
        pending.visitCount += found.count + rowIDs.count
        Callbacks.release(all: found)
    }

    /// The rows whose saved to-one has the required target, or `nil` if going through the changes is less work.
    private static func savedRows(
        meeting required: PendingModels.Requirement?, ifFewerThan limit: Int, _ modelClass: _ModelClass,
        _ workspace: Workspace
    ) throws -> [Int64]? {
        guard limit > fewRows, let toOne = required?.property as? RelationshipProperty,
            case .integer(let target) = required?.key
        else { return nil }
        let selection = Selection(modelClass.table)
        selection.condition = selection.row[toOne.column].compared(.same, selection.bind(.integer(target)))
        selection.window = 0..<limit
        var rows: [Int64] = []
        try workspace.read(modelClass) { try $0.forEachID(in: selection) { rows.append($0) } }
        return rows.count < limit ? rows : nil
    }

    /// The rows whose saved links lead to a model in which a property that the fetch reads was set.
    private static func rowsThatReachEdits(_ compiler: PredicateCompiler, in workspace: Workspace) throws
        -> [Int64]
    {
        try compiler.reads.flatMap { path, property -> [Int64] in
            guard let last = path.last else { return [] }
            let edited: [Node] = workspace.changes.pending(of: last.destination).edited[property.index]
            guard !edited.isEmpty else { return [] }
            return try workspace.read(compiler.root.modelClass) {
                try $0.owners(of: edited.map(\.record.key), through: path.map(\.edges))
            }
        }
    }
}
