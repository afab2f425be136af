import Foundation
import RowStore

/// A fetch, as a selection of the saved rows and a list of the matches among the unsaved ones.
struct Query<T: PersistentModel> {
    let descriptor: FetchDescriptor<T>
    let workspace: Workspace
    let modelClass: _ModelClass
    let order: SortOrdering
    /// With unsaved matches to merge in, it starts at the first row, whatever the offset.
    let selection: Selection
    /// The unsaved models that match, in order.
    private(set) var pending: [Node] = []

    /// Each is a chain of relationships, of which only the last can be a to-many.
    private let prefetched: [[RelationshipProperty]]

    /// Makes a query and uses it, with no commit taken in between.
    static func run<Result>(
        _ descriptor: FetchDescriptor<T>, in workspace: Workspace, _ body: (Query) throws -> Result
    )
        throws -> Result
    {
        try workspace.beginOperation()
        let modelClass: _ModelClass = workspace.database.modelClass(for: T.self)
        return try workspace.read(modelClass, isFetch: true) { reader in
            try body(Query(descriptor, of: modelClass, in: workspace, reader.store))
        }
    }

    private init(
        _ descriptor: FetchDescriptor<T>, of modelClass: _ModelClass, in workspace: Workspace, _ store: Store
    ) throws {
        self.modelClass = modelClass
        let compiler = PredicateCompiler(root: modelClass, in: store, workspace.imitation)
        self.descriptor = descriptor
        self.workspace = workspace
        self.selection = compiler.selection
        self.order = try SortOrdering(descriptor.sortBy, compiler: compiler, in: workspace)
        self.prefetched = try descriptor.relationshipKeyPathsForPrefetching.map {
            guard let path = PropertyPath.find($0, in: modelClass),
                let last = path.property as? RelationshipProperty
            else {
                throw SwiftDataError.unsupportedKeyPath.because(
                    "\($0) cannot be prefetched. It must end at a relationship, after at most "
                        + "\(PropertyPath.depthLimit) to-ones.")
            }
            return path.toOnes + [last]
        }
        selection.condition = try compiler.condition(descriptor.predicate)
        if descriptor.includePendingChanges && !workspace.changes.isEmpty {
            let overlay = try PendingOverlay(compiler, in: workspace)
            if !overlay.rowIDs.isEmpty {
                selection.condition = .all([
                    selection.condition, selection.test(selection.row.id, isAmong: overlay.rowIDs).negated,
                ])
            }
            pending = try order.sorted(
                overlay.candidates.filter { node in
                    guard let model = node.model as? T else { return false }
                    return descriptor.predicate.map { Evaluator.test(model, matches: $0) } ?? true
                })
        }
        let window: Range<Int> = descriptor.window(in: .max)
        selection.window = pending.isEmpty ? window : 0..<window.upperBound
    }

    func count() throws -> Int {
        selection.order = nil
        let saved: Int = try workspace.read(modelClass) { try $0.count(selection) }
        return pending.isEmpty ? saved : descriptor.window(in: saved + pending.count).count
    }

    func models() throws -> [T] {
        var objects: [AnyObject?] = []
        if pending.isEmpty && prefetched.isEmpty {
            do {
                try RowLoader(workspace).load(modelClass, selection) { objects.append($0) }
            } catch {
                Callbacks.release(all: objects)
                throw error
            }
        } else {
            let nodes: [Node] = try nodes()
            try prefetch(nodes)
            objects = nodes.map(\.model)
        }
        // With no capacity, the initializer would write to the empty array that all threads share.
        guard !objects.isEmpty else { return [] }
        return Array(unsafeUninitializedCapacity: objects.count) { buffer, count in
            // As objects of no particular class, they are moved with no look-up of the class for each.
            buffer.withMemoryRebound(to: AnyObject.self) { Self.move(&objects, to: $0) }
            count = objects.count
        }
    }

    func prefetch(_ nodes: [Node]) throws {
        for chain in prefetched {
            var owners: [Node] = nodes
            for (offset, relationship) in chain.enumerated() {
                try LinkLoader(workspace).prefetch(relationship, of: owners)
                guard offset < chain.count - 1 else { break }
                var seen: Set<ObjectIdentifier> = []
                owners = try owners.compactMap { try _LinkEnd($0, relationship).loadTarget() }
                    .filter { seen.insert($0.identity).inserted }
            }
        }
    }

    private static func move(_ objects: inout [AnyObject?], to buffer: UnsafeMutableBufferPointer<AnyObject>)
    {
        for index in objects.indices {
            buffer.initializeElement(at: index, to: objects[index].take().unsafelyUnwrapped)
        }
    }

    private func nodes() throws -> [Node] {
        let saved: [Node] = try RowLoader(workspace).load(modelClass, selection)
        guard !pending.isEmpty else { return saved }
        var merged: [Node] = []
        var start: Int = 0
        for node in pending {
            let end: Int = try order.offset(of: node, in: start..<saved.count) { saved[$0] }
            merged += saved[start..<end]
            merged.append(node)
            start = end
        }
        merged += saved[start...]
        return Array(merged[descriptor.window(in: merged.count)])
    }
}
