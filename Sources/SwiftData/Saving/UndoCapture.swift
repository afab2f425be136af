import RowStore
import SwiftDataSQLite

/// Keeps what a save does by itself, and hands it to the journal once the save has committed.
final class UndoCapture {
    private struct RowLink: Hashable {
        let relationship: RelationshipProperty
        let owner: Int64
        let target: Int64
    }

    private struct Row: Hashable {
        let ordinal: Int
        let number: Int64
    }

    /// An inserted model that was merged into an older row, and the state of both just before.
    private struct Upsert {
        let node: Node
        let rows: (new: Int64, old: Int64)
        let attributes: [(AttributeProperty, (before: SQLValue, after: SQLValue))]
        let given: [RowLink]
        let own: Set<RowLink>
        let result: Set<RowLink>
    }

    private let journal: Journal
    private let workspace: Workspace
    private var removals: [(edit: Edit, models: [Node])] = []
    private var upserts: [Upsert] = []

    init?(_ workspace: Workspace) {
        guard let journal = workspace.journal else { return nil }
        self.journal = journal
        self.workspace = workspace
    }

    /// Reads the links and the external data of the models to be deleted. One that cannot be read is still deleted.
    func willDelete(_ nodes: [Node], from roots: [Node]) {
        guard !journal.deleted.isEmpty else { return }
        try? workspace.loadingUnreadableRows {
            let final = Set(
                try workspace.cascade(from: roots.filter { !journal.deleted.contains($0) }) { _, _ in true })
            let models: [Node] = nodes.filter { node in
                !final.contains(node) && !node.record.life.isGone
                    && node.record.modelClass.attributes.allSatisfy { (try? node.column(of: $0)) != nil }
            }
            var changes: [Node: [Change]] = Dictionary(
                uniqueKeysWithValues: models.map { node in
                    let before: Cell.Value = node.record.life.awaitsDeletion ? .absent : .present
                    return (node, [Change(cell: .existence(node), before: before, after: .absent)])
                })
            let ties: [[Node]] = try workspace.links(of: models, searchingUnsaved: true).map { edge in
                let ends: [Node] = [edge.owner, edge.target].filter { changes[$0] != nil }
                changes[ends[0]]?.append(Change(cell: .link(edge), before: .present, after: .absent))
                return ends
            }
            removals = Node.groups(around: models, joinedBy: ties).map { group in
                (Edit(kind: .removal, changes: group.flatMap { changes[$0] ?? [] }), group)
            }
        }
    }

    /// Notes what `merge` does when it merges an inserted model's row into an older one.
    func merging(_ node: Node, into old: Int64, _ reader: RowReader, merge: () throws -> Void) throws {
        let modelClass: _ModelClass = node.record.modelClass
        let new: Int64 = node.record.reservedRow
        let values: [[SQLValue]] = [old, new].map {
            (try? reader.values(of: modelClass.attributes.map(\.column), in: $0, modelClass.table)) ?? []
        }
        let given: [RowLink] = try links(of: new, modelClass, reader)
        let own = try Set<RowLink>(links(of: old, modelClass, reader))
        try merge()
        upserts.append(
            Upsert(
                node: node, rows: (new, old),
                attributes: Array(zip(modelClass.attributes, zip(values[0], values[1]).map { ($0, $1) })),
                given: given, own: own, result: try Set(links(of: old, modelClass, reader))))
    }

    func finish() {
        journal.didSettle()
        for (edit, models) in removals { journal.didSave([edit], of: models) }
        let merged: [Row: Node] = Dictionary(
            uniqueKeysWithValues: upserts.map {
                (Row(ordinal: $0.node.record.modelClass.ordinal, number: $0.rows.new), $0.node)
            })
        for upsert in upserts {
            let edits: [Edit] = edits(of: upsert) { modelClass, row in
                merged[Row(ordinal: modelClass.ordinal, number: row)]
                    ?? (try? RowLoader(workspace).node(modelClass, row))
            }
            journal.didSave(edits, of: [upsert.node, upsert.node.canonical])
        }
        Callbacks.release(self)
    }

    private func links(of row: Int64, _ modelClass: _ModelClass, _ reader: RowReader) throws -> [RowLink] {
        try workspace.database.classes.flatMap(\.relationships).filter(\.isFirstEnd).flatMap { end in
            let targets: [Int64] =
                end.owner === modelClass
                ? try reader.targets(of: [row], by: end.edges, in: end.destination.table) : []
            let owners: [Int64] =
                end.destination === modelClass ? try reader.owners(of: [row], through: [end.edges]) : []
            return targets.map { RowLink(relationship: end, owner: row, target: $0) }
                + owners.map { RowLink(relationship: end, owner: $0, target: row) }
        }
    }

    /// Each attribute and each link is an edit of its own, so that a later change to one leaves the others reversible.
    private func edits(of upsert: Upsert, model: (_ModelClass, Int64) -> Node?) -> [Edit] {
        let node: Node = upsert.node
        guard node.record.mergedInto != nil, let row = model(node.record.modelClass, upsert.rows.old) else {
            return []
        }
        func change(_ link: RowLink, _ existed: Bool, _ exists: Bool) -> Change? {
            guard let owner = model(link.relationship.owner, link.owner),
                let target = model(link.relationship.destination, link.target)
            else { return nil }
            let cell: Cell = .link(Edge(owner, link.relationship, target))
            return Change(
                cell: cell, before: existed ? .present : .absent, after: exists ? .present : .absent)
        }
        func moved(_ end: Int64, _ modelClass: _ModelClass) -> Int64 {
            modelClass === node.record.modelClass && end == upsert.rows.new ? upsert.rows.old : end
        }
        var parts: [[Change?]] = upsert.attributes.filter { (try? $0.check($1.before)) != nil }.map {
            [Change(cell: .attribute(row, $0), before: .column($1.before), after: .column($1.after))]
        }
        parts += upsert.own.subtracting(upsert.result).map { [change($0, true, false)] }
        parts += upsert.given.map { link in
            let successor = RowLink(
                relationship: link.relationship, owner: moved(link.owner, link.relationship.owner),
                target: moved(link.target, link.relationship.destination))
            return [
                change(link, true, false),
                change(successor, upsert.own.contains(successor), upsert.result.contains(successor)),
            ]
        }
        let isInserted = Change(cell: .existence(node), before: .present, after: .present)
        let merge = Change(cell: .existence(node), before: .present, after: .merged(into: node.canonical))
        return (parts.map { [isInserted] + $0.compactMap { $0 } } + [[merge]]).map {
            Edit(kind: .indivisible, changes: $0)
        }
    }
}
