import RowStore

/// The matches of a query, in order, as identifiers whose memory does not grow with their number.
final class ResultSnapshot<T: PersistentModel> {
    private enum Match {
        case saved(Int64)
        case pending(Node)
    }

    private let query: Query<T>
    private let store: Store
    private let saved = RowIDList()
    /// Where each unsaved match stands among all the matches.
    private var pendingOffsets: [Int] = []
    private var window: Range<Int> = 0..<0

    var count: Int { window.count }

    init(_ query: Query<T>) throws {
        let store: Store = try query.workspace.database.store(of: query.modelClass)
        self.query = query
        self.store = store
        try query.workspace.read(query.modelClass) { try $0.forEachID(in: query.selection, saved.append) }
        var start: Int = 0
        for node in query.pending {
            start = try query.order.offset(of: node, in: start..<saved.count) { offset in
                let other: Node? = try RowLoader(query.workspace).node(
                    query.modelClass, rowIDs(offset..<offset + 1)[0])
                Callbacks.release(other?.model)
                return other
            }
            pendingOffsets.append(start + pendingOffsets.count)
        }
        window =
            query.pending.isEmpty
            ? 0..<saved.count : query.descriptor.window(in: saved.count + query.pending.count)
    }

    func identifiers(_ range: Range<Int>) throws -> [PersistentIdentifier] {
        let matches: [Match] = try matches(range)
        let asked: ConcreteClass = query.modelClass.concreteClass(of: T.self)
        return try query.workspace.read(query.modelClass) { reader in
            let classes: RowClasses? = query.modelClass.classAttribute == nil ? nil : RowClasses(reader)
            return try matches.map { match in
                switch match {
                case .saved(let row):
                    try classes?.identifier(ofRow: row, in: query.modelClass)
                        ?? asked.identifier(ofRow: row, in: store)
                case .pending(let node): node.identifier
                }
            }
        }
    }

    /// `nil` stands for a row that has been deleted since.
    func models(_ range: Range<Int>) throws -> [T?] {
        let matches: [Match] = try matches(range)
        let rows: [Int64] = matches.compactMap { if case .saved(let row) = $0 { row } else { nil } }
        let loaded: [Node] = try Callbacks.deferring {
            let loaded: [Node] = try RowLoader(query.workspace).load(query.modelClass, rowIDs: rows)
            try query.prefetch(loaded)
            return loaded
        }
        let byRow: [Int64: Node] = Dictionary(uniqueKeysWithValues: loaded.lazy.map { ($0.record.key, $0) })
        return matches.map { match in
            switch match {
            case .saved(let row): byRow[row].map { unsafeDowncast($0.model, to: T.self) }
            case .pending(let node): unsafeDowncast(node.model, to: T.self)
            }
        }
    }

    /// A collection that holds the batch last used. Loading the first can throw; a later failure is deferred.
    func collection<Element>(
        batchSize: Int, fallback: @escaping () -> Element, load: @escaping (Range<Int>) throws -> [Element]
    ) throws -> FetchResultsCollection<Element> {
        let size: Int = min(max(1, batchSize), max(1, count))
        var start: Int = 0
        var batch: [Element] = try load(0..<min(size, count))
        return FetchResultsCollection(endIndex: count) { [self] position in
            if !(start..<start + batch.count).contains(position) {
                start = position / size * size
                batch = []
                query.workspace.releaseUnusedModels()
                do {
                    batch = try load(start..<min(start + size, count))
                } catch {
                    query.workspace.deferError(error)
                    return fallback()
                }
            }
            return batch[position - start]
        }
    }

    private func matches(_ range: Range<Int>) throws -> [Match] {
        let offsets: Range<Int> = window.lowerBound + range.lowerBound..<window.lowerBound + range.upperBound
        let first: Int = pendingOffsets.indices.partition { pendingOffsets[$0] >= offsets.lowerBound }
        let end: Int = pendingOffsets.indices.partition { pendingOffsets[$0] >= offsets.upperBound }
        var rows: ArraySlice<Int64> = try rowIDs(offsets.lowerBound - first..<offsets.upperBound - end)[...]
        var next: Int = first
        return offsets.map { offset in
            guard next < end, pendingOffsets[next] == offset else { return .saved(rows.popFirst() ?? 0) }
            next += 1
            return .pending(query.pending[next - 1])
        }
    }

    private func rowIDs(_ range: Range<Int>) throws -> [Int64] {
        try Database.naming([store.url], .storeFailure, "read") { try saved.rows(range) }
    }
}
