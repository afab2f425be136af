import RowStore
import SwiftDataSQLite

/// The ``ModelLoader`` of every context.
struct StoreLoader: ModelLoader {
    func refresh(_ node: Node, in workspace: Workspace) throws {
        try node.record.mergedInto == nil ? RowLoader(workspace).refresh(node) : node.followOriginal()
    }

    func load(_ modelClass: _ModelClass, rowIDs: [Int64], in workspace: Workspace) throws -> [Node] {
        try RowLoader(workspace).load(modelClass, rowIDs: rowIDs)
    }

    func loadExternal(_ attribute: AttributeProperty, of node: Node, in workspace: Workspace) throws {
        let modelClass: _ModelClass = node.record.modelClass
        let values: [SQLValue]? = try workspace.read(modelClass) {
            try $0.values(of: [attribute.column], in: node.record.rowID, modelClass.table)
        }
        if let values { try attribute.load(values[0], into: node.model) }
    }

    func loadTarget(of end: _LinkEnd, in workspace: Workspace) throws -> Node? {
        try LinkLoader(workspace).loadTarget(end.relationship, of: end.owner)
    }

    func loadMembers(of end: _LinkEnd, in workspace: Workspace) throws {
        try LinkLoader(workspace).loadMembers(end.relationship, of: end.owner)
    }

    func loadOwners(of targets: Set<Node>, by relationship: RelationshipProperty, in workspace: Workspace)
        throws
        -> [Node]
    {
        let rows: [Int64] = targets.map(\.record.rowID).filter { $0 != 0 }
        guard !rows.isEmpty else { return [] }
        let owners: [Int64] = try workspace.read(relationship.owner) {
            try $0.owners(of: rows, through: [relationship.edges])
        }
        return try RowLoader(workspace).load(relationship.owner, rowIDs: Set(owners).sorted())
    }
}
