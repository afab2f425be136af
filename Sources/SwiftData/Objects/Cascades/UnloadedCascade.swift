import RowStore

/// The part of a cascade that goes through rows which have no model, and need none.
///
/// A row with no model has no unsaved change, and no unsaved change names it, so the store knows all its links. They
/// are followed for many rows at once, in one statement for each relationship. Where they lead to a row that has a
/// model, ``Deletions`` takes over again.
struct UnloadedCascade {
    private(set) var rows = RowsByClass()
    /// The rows whose own cascades are still to be followed.
    private var waiting = RowsByClass()
    /// By class ordinal: the rows that were reached.
    private var seen: [Int: Set<Int64>] = [:]

    /// Whether a model's relationship can be followed in the store alone.
    static func canFollow(_ relationship: RelationshipProperty, of record: _ModelRecord) -> Bool {
        relationship.isToMany && record.life.isSaved && record.mergedInto == nil
            && record.existingToMany(relationship) == nil
    }

    func contains(_ record: _ModelRecord) -> Bool {
        seen[record.modelClass.ordinal]?.contains(record.rowID) ?? false
    }

    /// Adds the targets of some owners, and returns those that are models in their place.
    mutating func follow(_ relationship: RelationshipProperty, of owners: [Int64], in workspace: Workspace)
        throws
        -> [Node]
    {
        let destination: _ModelClass = relationship.destination
        let targets: [Int64] = try workspace.read(destination) {
            try $0.targets(of: owners, by: relationship.edges, in: destination.table)
        }
        // Only models are checked against a deny rule, and for their class.
        let needsModels: Bool =
            relationship.destinationSubclass != nil
            || destination.relationships.contains { $0.options.deleteRule == .deny }
        var models: [Node] =
            needsModels ? try workspace.loader.load(destination, rowIDs: targets, in: workspace) : []
        if !needsModels {
            let table: RowTable = workspace.identityMap.table(of: destination)
            var known: Set<Int64> = seen.removeValue(forKey: destination.ordinal) ?? []
            known.reserveCapacity(known.count + targets.count)
            for row in targets {
                if let model = table[row] {
                    models.append(destination.node(model))
                } else if known.insert(row).inserted {
                    rows.append(row, of: destination)
                    waiting.append(row, of: destination)
                }
            }
            seen[destination.ordinal] = known
        }
        Callbacks.release(all: models)
        models.removeAll { !relationship.accepts($0.model) }
        guard relationship.isToMany, let inverse = relationship.decidingInverse else { return models }
        // Another context may have given an owner a member that this one has put elsewhere.
        return models.filter {
            !$0.record.changed.contains(inverse.index) || owners.contains($0.record.targetRowID(inverse))
        }
    }

    /// Follows the cascades of some waiting rows, and returns the models that they reach. `nil` if none was waiting.
    mutating func advance(in workspace: Workspace) throws -> [Node]? {
        guard let (modelClass, owners) = waiting.removeFirstGroup() else { return nil }
        return try modelClass.cascades.flatMap {
            try follow($0, of: owners, in: workspace)
        }
    }
}
