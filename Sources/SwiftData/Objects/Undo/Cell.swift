import RowStore
import SwiftDataSQLite

/// One thing that an undo can put back.
enum Cell: Hashable {
    case attribute(Node, AttributeProperty)
    /// A to-one that goes from one target to another changes two of these.
    case link(Edge)
    case existence(Node)

    enum Value: Equatable {
        case column(SQLValue)
        case present
        /// Of a model: it is deleted, whether or not that is saved.
        case absent
        /// Of a model: its insertion has updated another model's row, and it stands for that one.
        case merged(into: Node)
    }

    var models: [Node] {
        switch self {
        case .attribute(let node, _), .existence(let node): [node]
        case .link(let edge): [edge.owner, edge.target]
        }
    }

    /// The models whose own rows store the cell. A pair is in neither's.
    var holders: [Node] {
        if case .link(let edge) = self { edge.toOnes.map(\.owner) } else { models }
    }

    func holds(_ value: Value) throws -> Bool {
        switch self {
        case .attribute(let node, let attribute):
            guard case .column(let expected) = value else { return false }
            // One value can have many encodings, as an encrypted one has. Then only a refresh shows a change.
            let mayVary: Bool = attribute.kind == .json || attribute.kind == .transformed
            if mayVary && !node.record.refreshed.contains(attribute.mask) { return true }
            return attribute.isSame(try node.column(of: attribute), as: expected)
        case .link(let edge):
            return try edge.exists() == (value == .present)
        case .existence(let node):
            guard node.record.mergedInto == nil else { return value == .merged(into: node.canonical) }
            return value == (node.record.life.readsAsDeleted ? .absent : .present)
        }
    }
}

struct Change {
    let cell: Cell
    let before: Cell.Value
    var after: Cell.Value

    var inverse: Change { Change(cell: cell, before: after, after: before) }
}

/// Changes that were made together, each to another cell. One that changes nothing is a condition for the others.
struct Edit {
    enum Kind {
        /// A setter, an insertion, a deletion, or an edit of a list. Each model is reversed whole, or left whole.
        case operation
        /// What a save took away with some deleted models. As much of it as possible is reversed.
        case removal
        /// Any other doing of a save, or the reversal of one. All of it is reversed, or none.
        case indivisible
    }

    let kind: Kind
    var changes: [Change]
    /// What the models that it added were like, with their cascades. They are taken away only if they still are.
    var footprint: [Cell: Cell.Value] = [:]
    /// The same for what the schema does not name, which another build can change.
    var unnamedFootprint: [Node: UnnamedParts] = [:]
}
