/// A context's one model for each row. It holds them weakly.
final class IdentityMap {
    private let classes: [_ModelClass]
    /// By class ordinal.
    private let tables: [RowTable]
    /// Models whose insertion was rolled back. They may hold each other, so the collector must still find them.
    private var rolledBack: [Int: RowTable] = [:]
    private var lastRolledBack: Int64 = 0

    init(classes: [_ModelClass]) {
        self.classes = classes
        // Classes of other schemas share a table that stays empty.
        var tables: [RowTable] = Array(repeating: RowTable(), count: (classes.map(\.ordinal).max() ?? 0) + 1)
        for modelClass in classes { tables[modelClass.ordinal] = RowTable() }
        self.tables = tables
    }

    /// The entries, some of whose models may be gone.
    var count: Int {
        classes.reduce(0) { $0 + tables[$1.ordinal].usedCount }
            + rolledBack.values.reduce(0) { $0 + $1.usedCount }
    }

    func table(of modelClass: _ModelClass) -> RowTable {
        tables[modelClass.ordinal]
    }

    func node(_ modelClass: _ModelClass, _ rowID: Int64) -> Node? {
        tables[modelClass.ordinal][rowID].map(modelClass.node)
    }

    func records(_ modelClass: _ModelClass, _ rowIDs: [Int64]) -> some Sequence<_ModelRecord> {
        let table: RowTable = table(of: modelClass)
        return rowIDs.lazy.compactMap { table[$0].map(modelClass.record) }
    }

    func forEachRecord(of modelClass: _ModelClass, _ body: (_ModelRecord) -> Void) {
        table(of: modelClass).forEachModel { body(modelClass.record($0)) }
    }

    func register(_ node: Node) {
        table(of: node.record.modelClass).set(node.model, at: node.record.key)
    }

    func unregister(_ record: _ModelRecord) {
        table(of: record.modelClass).remove(at: record.key)
    }

    func noteRollback(of node: Node) {
        let table: RowTable = rolledBack[node.record.modelClass.ordinal] ?? RowTable()
        rolledBack[node.record.modelClass.ordinal] = table
        lastRolledBack += 1
        table.set(node.model, at: lastRolledBack)
    }

    /// Forgets released models, and returns the others.
    func prune() -> [Node] {
        var live: [Node] = []
        live.reserveCapacity(count)
        var seen: Set<ObjectIdentifier> = []
        for modelClass in classes {
            for model in table(of: modelClass).prune() { live.append(modelClass.node(model)) }
            let stillNew: [AnyObject]? = rolledBack[modelClass.ordinal]?.prune {
                modelClass.record($0).life == .new && seen.insert(ObjectIdentifier($0)).inserted
            }
            live += (stillNew ?? []).map(modelClass.node)
        }
        return live
    }
}
