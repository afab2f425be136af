import SwiftData

/// Which of an outline's nodes show under which, as they were last read. It stands in for the owner of the top level.
///
/// A node shows under its parent, unless that does not show, or the link closes a cycle. Sync makes a cycle when one device
/// nests A in B while another nests B in A. Of each cycle, the node with the lowest key shows at the top level. That rests
/// on synced values alone, so every device shows the same, and nothing is written.
///
/// Only a node whose parent has changed can close a cycle, so an update climbs from those nodes and looks at no others.
final class OutlineLevels<Node: PersistentModel> {
    private struct Place {
        let node: Node
        let parent: Node?
    }

    let parent: ReferenceWritableKeyPath<Node, Node?>
    let column: _KeyColumn<Node>
    /// Hears of each node that is updated, with a level that it was or is in. `nil` says that any level may have changed.
    var didChange: (((node: Node, owner: ObjectIdentifier)?) -> Void)?
    /// The nodes that show.
    private var places: [ObjectIdentifier: Place] = [:]
    /// Those by their stored parents, with `self` for none, in the order that they came.
    private var members: [ObjectIdentifier: [Node]] = [:]
    /// The parents that do not show, and have children that do.
    private var absentParents: [ObjectIdentifier: Node] = [:]
    /// For each node of a cycle, all of its nodes. The first shows at the top level.
    private var cycles: [ObjectIdentifier: [Node]] = [:]

    init(parent: ReferenceWritableKeyPath<Node, Node?>, column: _KeyColumn<Node>) {
        self.parent = parent
        self.column = column
    }

    /// The nodes whose stored parent closes a cycle.
    var cycleTops: [Node] {
        cycles.compactMap { ObjectIdentifier($1[0]) == $0 ? $1[0] : nil }.sorted(by: precedes)
    }

    /// The nodes that show at the top level because their parents do not show.
    var orphans: [Node] { absentParents.keys.flatMap { members[$0] ?? [] } }

    /// The one parent that every node at the top level has, if there is one. The nodes are then a branch of a larger tree.
    var commonParent: Node? {
        guard absentParents.count == 1, members[ObjectIdentifier(self)] == nil, cycles.isEmpty else {
            return nil
        }
        return absentParents.first?.value
    }

    func contains(_ node: Node) -> Bool { places[ObjectIdentifier(node)] != nil }

    /// The nodes under a node, or at the top level, in no order.
    func children(of owner: Node?) -> [Node] {
        let stored: [Node] = members[key(owner)] ?? []
        guard let owner else {
            return absentParents.isEmpty && cycles.isEmpty ? stored : stored + orphans + cycleTops
        }
        return cycles[ObjectIdentifier(owner)].map { cycle in stored.filter { $0 !== cycle[0] } } ?? stored
    }

    /// The node that one shows under.
    func shownParent(of node: Node) -> Node? {
        guard let stored = places[ObjectIdentifier(node)]?.parent, contains(stored), !isCycleTop(node) else {
            return nil
        }
        return stored
    }

    func isCycleTop(_ node: Node) -> Bool { cycleTop(of: node) === node }

    func cycleTop(of node: Node) -> Node? { cycles[ObjectIdentifier(node)]?[0] }

    /// Whether a node still has the parent that it was read with.
    func hasSameParent(_ node: Node) -> Bool {
        places[ObjectIdentifier(node)].map { $0.parent === node[keyPath: parent] } ?? true
    }

    /// Stands for a node's children, or the top level.
    func key(_ owner: Node?) -> ObjectIdentifier {
        owner.map(ObjectIdentifier.init) ?? ObjectIdentifier(self)
    }

    func removeAll() {
        places.removeAll(keepingCapacity: true)
        members = [:]
        absentParents = [:]
        cycles = [:]
        didChange?(nil)
    }

    /// Reads some nodes again.
    func update(_ nodes: [Node], isShown: (Node) -> Bool) {
        var leaving: [ObjectIdentifier: Set<ObjectIdentifier>] = [:]
        var joining: [Place] = []
        var parents: [Node] = []
        var suspects: [Node] = []
        for node in nodes {
            let old: Place? = places[ObjectIdentifier(node)]
            let new: Place? = isShown(node) ? Place(node: node, parent: node[keyPath: parent]) : nil
            if old != nil { didChange?((node, key(shownParent(of: node)))) }
            if !cycles.isEmpty, let cycle = cycles[ObjectIdentifier(node)] {
                for member in cycle { cycles[ObjectIdentifier(member)] = nil }
                suspects.append(cycle[0])
                suspects.append(node)
                didChange?(nil)
            }
            guard (old == nil) != (new == nil) || old?.parent !== new?.parent else { continue }
            places[ObjectIdentifier(node)] = new
            if let old { leaving[key(old.parent), default: []].insert(ObjectIdentifier(node)) }
            if let new { joining.append(new) }
            if let stored = old?.parent { parents.append(stored) }
            if (old == nil) != (new == nil) && members[ObjectIdentifier(node)] != nil {
                parents.append(node)
                didChange?(nil)
            }
        }
        for (key, identities) in leaving { remove(identities, from: key) }
        for place in joining {
            if let stored = place.parent, !contains(stored) { parents.append(stored) }
            members[key(place.parent), default: []].append(place.node)
        }
        for node in parents {
            absentParents[key(node)] = members[key(node)] != nil && !contains(node) ? node : nil
        }
        findCycles(
            above: suspects + joining.lazy.map(\.node).filter { self.members[ObjectIdentifier($0)] != nil })
        guard let didChange else { return }
        for place in joining { didChange((place.node, key(shownParent(of: place.node)))) }
    }

    private func remove(_ identities: Set<ObjectIdentifier>, from key: ObjectIdentifier) {
        // One node mostly leaves soon after it came, as a new one does that is then given a parent.
        if identities.count == 1,
            let offset = members[key]?.lastIndex(where: { identities.first == ObjectIdentifier($0) })
        {
            members[key]?.remove(at: offset)
        } else {
            members[key]?.removeAll { identities.contains(ObjectIdentifier($0)) }
        }
        if members[key]?.isEmpty == true { members[key] = nil }
    }

    /// Each climb stops at a node that a climb has met, so no node is visited twice.
    private func findCycles(above starts: [Node]) {
        var climbs: [ObjectIdentifier: Int] = [:]
        for (climb, start) in starts.enumerated() {
            var path: [Node] = []
            var next: Node? = start
            while let node = next, climbs[ObjectIdentifier(node)] == nil,
                cycles[ObjectIdentifier(node)] == nil
            {
                climbs[ObjectIdentifier(node)] = climb
                path.append(node)
                next = places[ObjectIdentifier(node)]?.parent
            }
            guard let met = next, climbs[ObjectIdentifier(met)] == climb else { continue }
            let cycle: [Node] = path.drop { $0 !== met }.sorted(by: precedes)
            for member in cycle { cycles[ObjectIdentifier(member)] = cycle }
            didChange?(nil)
        }
    }

    private func precedes(_ lhs: Node, _ rhs: Node) -> Bool {
        OwnerlessForm([], column).precedes(column.storedRow(lhs), column.storedRow(rhs))
    }
}
