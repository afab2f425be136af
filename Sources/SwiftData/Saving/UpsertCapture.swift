import RowStore
import SwiftDataSQLite

/// Keeps what folding an inserted model into an older row is about to overwrite, for an undo.
struct UpsertCapture {
    /// The pairs that the row gains.
    var pairs: [ReferenceWriter.Pair] = []
    private let node: Node
    private let row: Int64
    private let attributes: [Overwrite]
    /// The to-ones that the model has set, with the row's own target or 0, and the model's.
    private var toOnes: [(toOne: RelationshipProperty, own: Int64, given: Int64)] = []
    private unowned let save: SaveTransaction

    /// Returns `nil` if no undo step names the model.
    init?(of node: Node, into row: Int64, _ save: SaveTransaction) throws {
        guard node.record.workspace?.journal?.models[node] != nil else { return nil }
        (self.node, self.row, self.save) = (node, row, save)
        let modelClass: _ModelClass = node.record.modelClass
        let reader: RowReader = try save.of(modelClass).reader
        func values(of columns: [Int]) -> [(old: SQLValue, new: SQLValue)] {
            let rows: [[SQLValue]] = [row, node.record.reservedRow].map {
                (try? reader.values(of: columns, in: $0, modelClass.table)) ?? []
            }
            return Array(zip(rows[0], rows[1]))
        }
        attributes = zip(modelClass.attributes, values(of: modelClass.attributes.map(\.column))).map {
            Overwrite(attribute: $0, old: $1.old, new: $1.new)
        }
        for (toOne, link) in zip(modelClass.toOnes, values(of: modelClass.toOnes.map(\.column))) {
            if let given = link.new.integer { toOnes.append((toOne, link.old.integer ?? 0, given)) }
        }
    }

    /// Hands it to the journal, once the save has committed. Rows become models, which outlast a deletion and its undo.
    func finish(in workspace: Workspace, _ journal: Journal) {
        func model(_ modelClass: _ModelClass, _ row: Int64) -> Node? {
            workspace.identityMap.node(modelClass, row)
                ?? (try? RowLoader(workspace).load(modelClass, rowIDs: [row]))?.first
        }
        var overrides: [Int: Upsert.Override] = [:]
        for (toOne, ownRow, givenRow) in toOnes {
            let own: Int64 = save.survivor(of: ownRow, in: toOne.destination)
            let given: Int64 = save.survivor(of: givenRow, in: toOne.destination)
            let former: Node? = own == 0 ? nil : model(toOne.destination, own)
            overrides[toOne.index] = model(toOne.destination, given).map {
                Upsert.Override(own: former, given: $0)
            }
            journal.didRelink(toOne, of: node.canonical, from: own, to: given)
            if let former, own != given, let inverse = toOne.decidingInverse {
                journal.didRelink(inverse, of: former, from: row, to: 0)
            }
        }
        let ties: [Removal.Tie] = pairs.compactMap { toMany, owner, target in
            guard let owner = model(toMany.owner, owner), let target = model(toMany.destination, target)
            else {
                return nil
            }
            return Removal.Tie(owner: owner, relationship: toMany, target: target)
        }
        journal.didMerge(node, attributes: attributes, toOnes: overrides, pairs: ties)
    }
}
