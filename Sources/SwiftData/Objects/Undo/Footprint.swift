import RowStore

// What deleting some models would destroy.
extension Workspace {
    /// An operation's edit, with the footprint of the models that it inserted or undeleted.
    func operation(_ changes: [Change]) -> Edit {
        var edit = Edit(kind: .operation, changes: changes)
        // Where something cannot be read, the footprint is smaller, and a reversal takes less away.
        try? loadingUnreadableRows {
            let models: [Node] = try modelsDeleted(byReversing: changes)
            for node in models {
                for attribute in node.record.modelClass.attributes {
                    edit.footprint[.attribute(node, attribute)] = (try? node.column(of: attribute)).map {
                        .column($0)
                    }
                }
            }
            for edge in try links(of: models) { edit.footprint[.link(edge)] = .present }
            for node in models { edit.unnamedFootprint[node] = try unnamedParts(of: node) ?? UnnamedParts() }
        }
        return edit
    }

    /// Whether another build has given a model's row something that this schema does not name.
    func hasUnnamedParts(beyond earlier: UnnamedParts, in node: Node) throws -> Bool {
        guard try mayHaveUnnamedParts(node.record) else { return false }
        return try read(node.record.modelClass) {
            try $0.hasUnnamedParts(beyond: earlier, in: node.record.key, node.record.modelClass.table)
        }
    }

    private func unnamedParts(of node: Node) throws -> UnnamedParts? {
        let record: _ModelRecord = node.record
        if record.isRestored { return record.unnamedParts }
        guard try mayHaveUnnamedParts(record) else { return nil }
        return try read(record.modelClass) {
            try $0.unnamedParts(of: record.key, in: record.modelClass.table)
        }
    }

    private func mayHaveUnnamedParts(_ record: _ModelRecord) throws -> Bool {
        try record.life.isSaved && record.mergedInto == nil
            && database.store(of: record.modelClass).hasUnnamedParts(in: record.modelClass.table)
    }

    /// The models that some changes added, and what their cascades reach through other links than the added ones.
    func modelsDeleted(byReversing changes: [Change]) throws -> [Node] {
        let added: [Cell] = changes.filter { $0.before == .absent && $0.after == .present }.map(\.cell)
        let roots: [Node] = added.compactMap { if case .existence(let node) = $0 { node } else { nil } }
        let skipped: Set<Cell> = roots.isEmpty ? [] : Set(added)
        return try cascade(from: roots) { !skipped.contains(.link(Edge($0.owner, $0.relationship, $1))) }
    }

    /// The links of some models, each once. One that has no inverse is found from its target only if it is saved, or
    /// if `searchingUnsaved`, which takes a pass over the unsaved changes.
    func links(of models: [Node], searchingUnsaved: Bool = false) throws -> [Edge] {
        var edges: [Edge] = try models.flatMap { node in
            try node.record.modelClass.relationships.flatMap { relationship in
                try _LinkEnd(node, relationship).loadTargets().map { Edge(node, relationship, $0) }
            }
        }
        for relationship in database.classes.lazy.flatMap(\.relationships) where relationship.inverse == nil {
            let targets = Set<Node>(
                models.lazy.filter { $0.record.modelClass === relationship.destination })
            guard !targets.isEmpty else { continue }
            var owners: [Node] = try loader.loadOwners(of: targets, by: relationship, in: self)
            if searchingUnsaved {
                let pending: PendingModels = changes.pending(of: relationship.owner)
                owners += pending.inserted + pending.edited[relationship.index]
            }
            for owner in owners {
                let candidates: [Node] =
                    targets.count == 1 ? Array(targets) : try _LinkEnd(owner, relationship).loadTargets()
                edges += try candidates.filter(targets.contains).map { Edge(owner, relationship, $0) }
                    .filter { try $0.exists() }
            }
        }
        var seen: Set<Edge> = []
        return edges.filter { seen.insert($0).inserted }
    }
}
