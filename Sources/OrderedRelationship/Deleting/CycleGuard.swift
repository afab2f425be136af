import SwiftData

/// How the models of one type make a tree.
struct TreeShape {
    let parent: (AnyObject) -> AnyObject?
    let clearParent: (AnyObject, ListSession) -> Void
    /// The node of a cycle that shows at the top level. Its nodes may be deleted.
    let top: ([AnyObject], ListSession) -> AnyObject?
}

extension TreeShape {
    /// The tree that an outline shows.
    init<Node>(parent: ReferenceWritableKeyPath<Node, Node?>, column: _KeyColumn<Node>) {
        self.init(
            parent: { unsafeDowncast($0, to: Node.self)[keyPath: parent] },
            clearParent: { node, _ in unsafeDowncast(node, to: Node.self)[keyPath: parent] = nil },
            top: { cycle, _ in
                let form = OwnerlessForm<Node>([], column)
                return cycle.compactMap(form.rowBeforeDeletion).min(by: form.precedes)?.holder
            })
    }
}

/// Keeps the deletion of a node from taking the nodes that show above it.
///
/// Sync can make B a child of C and C a child of B. That shows as C under B, but a cascade from C follows what is stored,
/// and reaches B. So before a node of a cycle goes, the parent of the node at the top is cleared.
struct CycleGuard {
    let session: ListSession

    /// Comes before a model is deleted, or leaves its parent in order to be.
    func cutCycle(through model: AnyObject) {
        for shape in session.graph.treeShapes(of: model) {
            var seen: Set<ObjectIdentifier> = []
            let cycle: [AnyObject] = Self.cycle(above: model, shape, &seen) { !Self.isDeleted($0) }
            guard cycle.first === model, let top = shape.top(cycle, session) else { continue }
            shape.clearParent(top, session)
        }
    }

    /// Comes before a save, for the deletions that the session was not told of.
    func cutCyclesOfDeletedModels() {
        guard session.hasDeletions else { return }
        var seen: [Set<ObjectIdentifier>] = []
        let deleted: [any PersistentModel] = session.context.deletedModelsArray
        for model in deleted {
            for (index, shape) in session.graph.treeShapes(of: model).enumerated() {
                if index == seen.count { seen.append([]) }
                let cycle: [AnyObject] = Self.cycle(above: model, shape, &seen[index]) { _ in true }
                guard let top = shape.top(cycle, session), cycle.contains(where: Self.isDeleted) else {
                    continue
                }
                shape.clearParent(top, session)
                if !session.traits.cascadesAtSave { takeBack(top, of: cycle, among: deleted) }
            }
        }
    }

    /// The cascade has gone round already. It is taken to have started at the node that was deleted first.
    private func takeBack(_ top: AnyObject, of cycle: [AnyObject], among deleted: [any PersistentModel]) {
        let members = Set<ObjectIdentifier>(cycle.map(ObjectIdentifier.init))
        guard let start = deleted.first(where: { members.contains(ObjectIdentifier($0)) }), start !== top,
            let root = top as? any PersistentModel
        else { return }
        for model in session.graph.cascade(from: [root], through: { $0.isDeleted && $0 !== start }) {
            session.context.insert(model)
        }
    }

    /// The cycle that a walk up from a node ends in, from the first of its nodes that the walk met, or else nothing.
    private static func cycle(
        above node: AnyObject, _ shape: TreeShape, _ seen: inout Set<ObjectIdentifier>,
        through isFollowed: (AnyObject) -> Bool
    ) -> [AnyObject] {
        var path: [AnyObject] = []
        var next: AnyObject? = node
        while let present = next, isFollowed(present), seen.insert(ObjectIdentifier(present)).inserted {
            path.append(present)
            next = shape.parent(present)
        }
        return Array(path.drop { $0 !== next })
    }

    private static func isDeleted(_ model: AnyObject) -> Bool {
        (model as? any PersistentModel)?.isDeleted == true
    }
}
