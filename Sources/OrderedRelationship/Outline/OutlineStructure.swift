import SwiftData

/// Which of an outline's nodes show under which. It stands in for the owner of the top level.
///
/// A node shows under its parent, unless that is not one of the nodes, or the link closes a cycle. Sync makes a
/// cycle when one device nests A in B while another nests B in A. Of each cycle, the node with the lowest key shows
/// at the top level. That rests on synced values alone, so every device shows the same, and nothing is written.
final class OutlineStructure<Node: PersistentModel> {
    let parent: ReferenceWritableKeyPath<Node, Node?>
    let column: _KeyColumn<Node>
    private var nodes: [Node]
    private var known: Set<ObjectIdentifier>
    /// The nodes under each node, and under `self` for the top level, in no order.
    private var members: [ObjectIdentifier: [Node]] = [:]
    /// For each node, its stored parent when it was last read, and the key in `members` that it is under.
    private var places: [ObjectIdentifier: (stored: Node?, shown: ObjectIdentifier)] = [:]
    /// For each node of a cycle, the one that shows at the top level.
    private var cuts: [ObjectIdentifier: Node] = [:]

    init(_ nodes: [Node], parent: ReferenceWritableKeyPath<Node, Node?>, column: _KeyColumn<Node>) {
        var seen: Set<ObjectIdentifier> = []
        self.nodes = nodes.filter { seen.insert(ObjectIdentifier($0)).inserted }
        self.known = seen
        self.parent = parent
        self.column = column
        read()
    }

    var context: ModelContext? { nodes.lazy.compactMap(\.modelContext).first }

    /// The nodes whose stored parent closes a cycle.
    var cutNodes: [Node] { nodes.filter { cuts[ObjectIdentifier($0)] === $0 } }

    /// Tells the nodes' session of the outline, so that its views are refreshed and its cycles are guarded.
    func noteRead() {
        guard let session = context.map(ListSession.of) else { return }
        session.willRead()
        session.noteOwnerless(column)
        session.graph.addOutline(parent: parent) { [parent, column] in
            TreeShape(
                parent: { unsafeDowncast($0, to: Node.self)[keyPath: parent] },
                clearParent: { node, _ in unsafeDowncast(node, to: Node.self)[keyPath: parent] = nil },
                top: { cycle, _ in
                    let form = OwnerlessForm<Node>([], column)
                    return cycle.compactMap(form.rowBeforeDeletion).min(by: form.precedes)?.holder
                })
        }
    }

    /// Whether a node showed under another, or at the top level, before its deletion.
    func wasShown(_ node: Node, under owner: Node?) -> Bool {
        guard known.contains(ObjectIdentifier(node)) else { return false }
        return node[keyPath: parent].flatMap { known.contains(ObjectIdentifier($0)) ? $0 : nil } === owner
    }

    /// Reads every node's parent again.
    ///
    /// - Parameter held: Deleted nodes that keep their places.
    func read(keeping held: Set<ObjectIdentifier> = []) {
        noteRead()
        let live: [Node] = liveNodes(keeping: held)
        let offsets: [ObjectIdentifier: Int] = Dictionary(
            uniqueKeysWithValues: zip(live.map(ObjectIdentifier.init), 0...))
        let stored: [Node?] = live.map { $0[keyPath: parent] }
        var parents: [Int?] = stored.map { $0.flatMap { offsets[ObjectIdentifier($0)] } }
        cuts = [:]
        for cycle in Self.cycles(parents) {
            let form: OutlineForm<Node> = OutlineForm(self)
            guard
                let cut = cycle.min(by: {
                    form.precedes(column.storedRow(live[$0]), column.storedRow(live[$1]))
                })
            else { continue }
            parents[cut] = nil
            for member in cycle { cuts[ObjectIdentifier(live[member])] = live[cut] }
        }
        members = [:]
        places = Dictionary(minimumCapacity: live.count)
        for (offset, node) in live.enumerated() {
            let shown: ObjectIdentifier =
                parents[offset].map { ObjectIdentifier(live[$0]) } ?? ObjectIdentifier(self)
            members[shown, default: []].append(node)
            places[ObjectIdentifier(node)] = (stored[offset], shown)
        }
    }

    /// The nodes under a node, or under `self`. If one of them has been given another parent, all are read again.
    func children(of owner: AnyObject) -> [Node] {
        if members[ObjectIdentifier(owner)]?.allSatisfy(isAsRead) == false { read() }
        return members[ObjectIdentifier(owner)] ?? []
    }

    /// The nodes that have some identifiers, in their order.
    func nodes(withIDs ids: [PersistentIdentifier]) -> [Node] {
        let all: [PersistentIdentifier: Node] = Dictionary(nodes.lazy.map { ($0.persistentModelID, $0) }) {
            first, _ in first
        }
        return ids.compactMap { all[$0] }
    }

    func hasChildren(_ node: Node) -> Bool {
        members[ObjectIdentifier(node)]?.isEmpty == false
    }

    /// The node that one shows under.
    func shownParent(of node: Node) -> Node? {
        if !isAsRead(node) { read() }
        guard let place = places[ObjectIdentifier(node)] else { return node[keyPath: parent] }
        return place.shown == ObjectIdentifier(self) ? nil : place.stored
    }

    /// Whether any of some nodes is a node or one of its ancestors, counting those that the outline was not given.
    func isAnyAbove(_ node: Node, of candidates: Set<ObjectIdentifier>) -> Bool {
        var seen: Set<ObjectIdentifier> = []
        var next: Node? = node
        while let node = next, seen.insert(ObjectIdentifier(node)).inserted {
            if candidates.contains(ObjectIdentifier(node)) { return true }
            if !isAsRead(node) { read() }
            next = cuts[ObjectIdentifier(node)] === node ? nil : node[keyPath: parent]
        }
        return false
    }

    /// Stores what a node's cycle shows. Otherwise a change to the node could show another of them at the top.
    func breakCycle(through node: Node) {
        guard let cut = cuts[ObjectIdentifier(node)] else { return }
        cuts = cuts.filter { $0.value !== cut }
        cut[keyPath: parent] = nil
        places[ObjectIdentifier(cut)]?.stored = nil
    }

    /// Puts nodes under another, or at the top level.
    func move(_ moved: [Node], under owner: Node?) {
        let shown: ObjectIdentifier = owner.map(ObjectIdentifier.init) ?? ObjectIdentifier(self)
        let identities: Set<ObjectIdentifier> = Set(moved.map(ObjectIdentifier.init))
        for old in Set(moved.compactMap { places[ObjectIdentifier($0)]?.shown }) {
            members[old]?.removeAll { identities.contains(ObjectIdentifier($0)) }
        }
        for node in moved {
            breakCycle(through: node)
            if node.modelContext == nil { context?.insert(node) }
            if node[keyPath: parent] !== owner { node[keyPath: parent] = owner }
            if known.insert(ObjectIdentifier(node)).inserted { nodes.append(node) }
            places[ObjectIdentifier(node)] = (owner, shown)
            members[shown, default: []].append(node)
        }
    }

    private func isAsRead(_ node: Node) -> Bool {
        places[ObjectIdentifier(node)].map {
            !node.wasRemoved(from: context) && $0.stored === node[keyPath: parent]
        } ?? true
    }

    /// The nodes that are not deleted, and that no unsaved deletion will take with it.
    private func liveNodes(keeping held: Set<ObjectIdentifier>) -> [Node] {
        let context: ModelContext? = context
        let present: [Node] = nodes.filter {
            !$0.wasRemoved(from: context) && (!$0.isDeleted || held.contains(ObjectIdentifier($0)))
        }
        let deleted: [Node] = present.compactMap { $0[keyPath: parent] }.filter {
            $0.isDeleted && $0.hasChanges && !held.contains(ObjectIdentifier($0))
        }
        guard let context, !deleted.isEmpty else { return present }
        let doomed: Set<ObjectIdentifier> = Set(
            ListSession.of(context).graph.cascade(from: deleted).map { ObjectIdentifier($0) })
        return present.filter { !doomed.contains(ObjectIdentifier($0)) }
    }

    /// The cycles among some links. Each walk up stops at a node that a walk has met, so it is O(n) in all.
    private static func cycles(_ parents: [Int?]) -> [[Int]] {
        var walks: [Int?] = Array(repeating: nil, count: parents.count)
        var cycles: [[Int]] = []
        for start in parents.indices {
            var next: Int? = start
            while let node = next, walks[node] == nil { (walks[node], next) = (start, parents[node]) }
            guard let met = next, walks[met] == start else { continue }
            cycles.append(Array(sequence(first: met) { parents[$0] == met ? nil : parents[$0] }))
        }
        return cycles
    }
}
