import RowStore

/// The open transactions of one save, and what they change that the saving context did not change in memory first.
final class SaveTransaction {
    let database: Database
    private(set) var sideEffects: [(property: RelationshipProperty, rows: [Int64])] = []
    /// By class ordinal: the row that each of some inserted rows was folded into.
    var merged: [Int: [Int64: Int64]] = [:]
    /// The models of those inserted rows.
    var mergedModels: Set<Node> = []
    /// The models that an undo restored, and whose rows sync had already brought back.
    var restoredWithRows: [Node] = []
    /// The links that were set to models which something else has deleted, and so were not written.
    var linksToGoneModels: [(owner: Node, relationship: RelationshipProperty, target: Node)] = []
    private let transactions: [Transaction]

    init(_ database: Database, _ transactions: [Transaction]) {
        self.database = database
        self.transactions = transactions
    }

    /// Whether an insert was folded into a saved row, which can move any link.
    var hasMerged: Bool { !merged.isEmpty || !restoredWithRows.isEmpty }

    /// The row that stands for one after all the merges.
    func survivor(of row: Int64, in modelClass: _ModelClass) -> Int64 {
        var row: Int64 = row
        while let older = merged[modelClass.ordinal]?[row] { row = older }
        return row
    }

    func of(_ modelClass: _ModelClass) throws -> Transaction {
        guard transactions.count > 1 else { return transactions[0] }
        let store: Store = try database.store(of: modelClass)
        return transactions.first { $0.store === store } ?? transactions[0]
    }

    func noteSideEffect(on relationship: RelationshipProperty, of rows: [Int64]) {
        if !rows.isEmpty { sideEffects.append((relationship, rows)) }
    }
}

extension _ModelRecord {
    /// The row that a model has, or that the save under way gives it.
    var rowAfterSave: Int64 { life.isSaved ? key : reservedRow }
}
