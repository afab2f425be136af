import RowStore

/// Keeps the rows that point at a saved row right, whether or not their models are loaded.
struct ReferenceWriter {
    private let save: SaveTransaction

    init(_ save: SaveTransaction) {
        self.save = save
    }

    /// Clears the references to deleted rows.
    func removeReferences(to rows: [Int64], of modelClass: _ModelClass) throws {
        let transaction: Transaction = try save.of(modelClass)
        for relationship in referrers(of: modelClass) {
            if relationship.edges.isPairTable {
                save.noteSideEffect(
                    on: relationship, of: try transaction.removePairs(relationship.edges, withTargets: rows))
            } else if relationship.mayDangle {
                save.noteSideEffect(
                    on: relationship,
                    of: try transaction.noteDanglingLinks(
                        relationship.column, of: relationship.owner.table, to: rows))
            } else {
                try clear(relationship, pointingAt: rows)
            }
        }
        for toMany in ownPairTables(of: modelClass) {
            try transaction.removePairs(toMany.edges, withOwners: rows)
        }
    }

    /// Takes a one-to-one away from a partner that another context gave it meanwhile.
    func settleOneToOnes(of node: Node) throws {
        for relationship in node.record.modelClass.toOnes
        where node.record.changed.contains(relationship.index) {
            try settle(relationship, ofRow: node.record.rowID)
        }
    }

    /// Points all that refers to one row at another.
    func redirect(_ modelClass: _ModelClass, from old: Int64, to new: Int64) throws {
        let transaction: Transaction = try save.of(modelClass)
        for relationship in referrers(of: modelClass) {
            if relationship.edges.isPairTable {
                try transaction.redirectPairs(relationship.edges, atTargets: true, from: old, to: new)
            } else {
                try transaction.redirectLinks(
                    relationship.column, of: relationship.owner.table, from: [old], to: new)
            }
        }
        for toMany in ownPairTables(of: modelClass) {
            try transaction.redirectPairs(toMany.edges, atTargets: false, from: old, to: new)
        }
        for relationship in modelClass.toOnes { try settle(relationship, ofRow: new) }
    }

    private func settle(_ relationship: RelationshipProperty, ofRow row: Int64) throws {
        guard relationship.isOneToOne, let inverse = relationship.inverse else { return }
        let partner: Int64? = try save.of(relationship.owner).reader
            .values(of: [relationship.column], in: row, relationship.owner.table)?.first?.integer
        try clear(inverse, pointingAt: [row], except: partner)
    }

    private func clear(
        _ toOne: RelationshipProperty, pointingAt targets: [Int64], except spared: Int64? = nil
    ) throws {
        let rows: [Int64] = try save.of(toOne.owner).redirectLinks(
            toOne.column, of: toOne.owner.table, from: targets, to: nil, except: spared)
        guard rows.isEmpty || toOne.isOptional else { throw toOne.missingValueError }
        save.noteSideEffect(on: toOne, of: rows)
    }

    /// The relationships whose storage names rows of a class as targets.
    private func referrers(of modelClass: _ModelClass) -> [RelationshipProperty] {
        save.database.classes.flatMap(\.relationships)
            .filter { $0.destination === modelClass && $0.edges.storage != .inverseColumn }
    }

    /// The class's to-manys whose tables of pairs no inverse leads to.
    private func ownPairTables(of modelClass: _ModelClass) -> [RelationshipProperty] {
        modelClass.relationships.filter { $0.edges.isPairTable && ($0.inverse == nil || $0.inverse === $0) }
    }
}
