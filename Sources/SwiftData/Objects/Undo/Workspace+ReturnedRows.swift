extension Workspace {
    /// Readies the undo of a saved deletion for the rows that sync has brought back since.
    ///
    /// Such a row is not inserted again. Its old model stands for it once more, as an alias if the context has loaded another,
    /// and the edit that is returned links the restored models to that one.
    func adoptingRowsThatAreBack(in edit: Edit) throws -> Edit {
        var removed: [Node] = []
        for case .existence(let node) in edit.changes.map(\.cell)
        where node.record.life == .removed && node.record.origin != nil {
            removed.append(node)
        }
        for nodes in Dictionary(grouping: removed, by: \.record.modelClass.ordinal).values {
            let back: Set<Int64> = try existingRows(
                among: nodes.map(\.record.key), of: nodes[0].record.modelClass)
            for node in nodes where back.contains(node.record.key) { try adoptRow(of: node) }
        }
        guard removed.contains(where: { $0.record.mergedInto != nil }) else { return edit }
        var result: Edit = edit
        result.changes = edit.changes.map { change in
            guard case .link(let edge) = change.cell else { return change }
            let cell: Cell = .link(Edge(edge.owner.canonical, edge.relationship, edge.target.canonical))
            return Change(cell: cell, before: change.before, after: change.after)
        }
        return result
    }

    private func adoptRow(of node: Node) throws {
        let record: _ModelRecord = node.record
        record.removeLinks()
        record.unnamedParts = nil
        record.fault = .loaded
        record.become(.inserted, in: self)
        record.become(.saved)
        if let loaded = identityMap.node(record.modelClass, record.key) {
            node.becomeAlias(of: loaded)
        } else {
            observerRegistry.add(record)
            identityMap.register(node)
            record.stale = .all
        }
        record.announce(.all)
    }
}
