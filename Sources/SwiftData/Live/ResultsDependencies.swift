import RowStore

/// What the results of one fetch depend on. It does not change once it is made, and holds no model.
struct ResultsDependencies: @unchecked Sendable {
    typealias Read = (path: [RelationshipProperty], property: ModelProperty)

    let root: _ModelClass
    /// What the predicate reads.
    let filterReads: [Read]
    /// What the predicate, the order and the sections read.
    private(set) var reads: [Read]
    /// Whether a change to a model that is not among the results can move others into them.
    let skipsMatches: Bool
    /// The predicate, compiled where its captured values could be read.
    private let filter: Selection
    private let store: Store

    init<T>(_ descriptor: FetchDescriptor<T>, sectionBy: PartialKeyPath<T>?, in workspace: Workspace) throws {
        let database: Database = workspace.database
        root = database.modelClass(for: T.self)
        store = try database.store(of: root)
        skipsMatches = descriptor.fetchOffset ?? 0 > 0
        let compiler = PredicateCompiler(root: root, in: store, database.imitation)
        filter = compiler.selection
        filter.condition = try compiler.condition(descriptor.predicate)
        filterReads = compiler.reads.map { ($0.path, $0.property) }
        _ = try SortOrdering(descriptor.sortBy, compiler: compiler, in: workspace)
        reads = compiler.reads.map { ($0.path, $0.property) }
        guard let sectionBy else { return }
        if let property = root.property(at: sectionBy) {
            reads.append(([], property))
            return
        }
        // What a chain or a computed property reads cannot be seen. It is taken to stay within two to-ones.
        let near: [[RelationshipProperty]] = root.toOnes.map { [$0] }
        for path in [[]] + near + near.flatMap({ first in first[0].destination.toOnes.map { first + [$0] } })
        {
            reads += (path.last?.destination ?? root).properties.map { (path, $0) }
        }
    }

    /// The paths from the fetched class to the places where some properties of a class are read.
    func paths(to modelClass: _ModelClass, _ mask: PropertyMask) -> [[RelationshipProperty]] {
        reads.filter { ($0.path.last?.destination ?? root) === modelClass && mask.contains($0.property.mask) }
            .map(\.path)
    }

    func concerns(_ modelClass: _ModelClass) -> Bool {
        modelClass === root || reads.contains { $0.path.last?.destination === modelClass }
    }

    /// The rows of the fetched class whose place a commit may have changed, by their saved links.
    /// `nil` if it changed nothing that the fetch reads.
    func rows(touchedBy commit: Commit, in database: Database) throws -> [Int64]? {
        var rows: [Int64] = commit.tables.filter { $0.table === root.table }.flatMap {
            $0.inserted + $0.deleted
        }
        var changed: [[Int64]] = reads.map { _ in [] }
        database.forEachChange(in: commit) { modelClass, row, mask in
            for (offset, read) in reads.enumerated()
            where (read.path.last?.destination ?? root) === modelClass && mask.contains(read.property.mask) {
                changed[offset].append(row)
            }
        }
        for (read, found) in zip(reads, changed) where !found.isEmpty {
            rows +=
                read.path.isEmpty
                ? found : try store.read { try $0.owners(of: found, through: read.path.map(\.edges)) }
        }
        return rows.isEmpty && changed.allSatisfy(\.isEmpty) ? nil : rows
    }

    /// Whether any of some rows, as they are saved, matches the predicate.
    func anyMatches(among rows: [Int64]) throws -> Bool {
        try store.read { try $0.count(filter.first(among: rows)) > 0 }
    }
}
