import SwiftData

// Each of these takes nodes in any order, and is one undo step. The nodes keep the order that they show in, and one that is
// below another of them goes with that. Nodes that are not in the outline are ignored.
extension OrderedOutline {
    /// Selected siblings with no other between them.
    private struct Run {
        let parent: Node?
        let previous: Node?
        var nodes: [Node] = []
        var next: Node?
    }

    /// Makes nodes the last children of the nearest sibling before them that is not one of them.
    ///
    /// - Returns: Whether any moved. Those that have no such sibling stay.
    @discardableResult
    public func indent(_ nodes: some Sequence<Node>) -> Bool {
        moveRuns(of: nodes) { run in run.previous.map { children(of: $0).move(run.nodes, before: nil) } }
    }

    /// Makes a node the last child of the sibling before it. Returns false if there is none.
    @discardableResult
    public func indent(_ node: Node) -> Bool {
        indent([node])
    }

    /// Moves nodes out of their parents, to just after them.
    ///
    /// - Returns: Whether any moved. Those at the top level stay.
    @discardableResult
    public func outdent(_ nodes: some Sequence<Node>) -> Bool {
        moveRuns(of: nodes) { run in
            run.parent.map { children(of: structure.levels.shownParent(of: $0)).move(run.nodes, after: $0) }
        }
    }

    /// Moves a node out of its parent, to just after it. Returns false at the top level.
    @discardableResult
    public func outdent(_ node: Node) -> Bool {
        outdent([node])
    }

    /// Moves nodes before the nearest sibling before them that is not one of them.
    ///
    /// - Returns: Whether any moved. Those that have no such sibling stay.
    @discardableResult
    public func moveUp(_ nodes: some Sequence<Node>) -> Bool {
        moveRuns(of: nodes) { run in run.previous.map { children(of: run.parent).move(run.nodes, before: $0) }
        }
    }

    /// Moves nodes after the nearest sibling after them that is not one of them.
    ///
    /// - Returns: Whether any moved. Those that have no such sibling stay.
    @discardableResult
    public func moveDown(_ nodes: some Sequence<Node>) -> Bool {
        moveRuns(of: nodes) { run in run.next.map { children(of: run.parent).move(run.nodes, after: $0) } }
    }

    /// Deletes nodes and all that the outline has under them, in closed branches too, whatever the delete rule.
    public func delete(_ nodes: some Sequence<Node>) {
        edit {
            let levels: OutlineLevels<Node> = structure.levels
            let tops: [Node] = branches(among: Array(nodes), below: zoomed)
            var all: [Node] = tops
            var next: Int = 0
            while next < all.count {
                all += levels.children(of: all[next])
                next += 1
            }
            guard let session = structure.context.map(ListSession.of) else { return structure.forget(all) }
            // A cascade would pass through a node that the outline was not given, to those that it shows elsewhere.
            let leaving = Set<ObjectIdentifier>(all.map(ObjectIdentifier.init))
            let spared: [Node] = levels.orphans.filter {
                !leaving.contains(ObjectIdentifier($0)) && structure.isAnyAbove($0, of: leaving)
            }
            structure.move(spared, under: nil)
            let below: ArraySlice<Node> = all.dropFirst(tops.count)
            // Another list that has a node would keep it from the cascade.
            let listed: [Node] = below.filter { node in
                session.graph.memberships(of: node).contains { $0.owner !== levels.shownParent(of: node) }
            }
            for siblings in groupedByParent(tops + listed) {
                children(of: siblings.parent).remove(siblings.nodes.map(RowName.item), deleting: true)
            }
            session.held.passingOver(in: session.context) {
                for node in below where !node.isDeleted { session.context.delete(node) }
            }
        }
    }

    /// Runs several steps as one edit, which starts from the nodes as they are now.
    func edit<Result>(readingAll: Bool = true, _ body: () -> Result) -> Result {
        var result: Result?
        children(of: nil).change { _ in
            guard readingAll else { return result = body() }
            structure.read()
            result = structure.reading(body)
        }
        guard let result else { preconditionFailure("A list did not run an edit.") }
        return result
    }

    /// Those of some nodes that are below a node and below none of the others, in the order that they show.
    func branches(among nodes: [Node], below root: Node?) -> [Node] {
        let levels: OutlineLevels<Node> = structure.levels
        // By parent: the nodes, and their ancestors.
        var leads: [ObjectIdentifier: [Node]] = [:]
        var seen: Set<ObjectIdentifier> = []
        for node in nodes where levels.contains(node) {
            for step in sequence(first: node, next: levels.shownParent) {
                guard seen.insert(ObjectIdentifier(step)).inserted else { break }
                leads[levels.key(levels.shownParent(of: step)), default: []].append(step)
            }
        }
        func leadsInOrder(under parent: Node?) -> [Node] {
            let found: [Node] = leads[levels.key(parent)] ?? []
            guard found.count > 1 else { return found }
            return form.sortedChildren(of: parent, structure.context.map(ListSession.of)).filter {
                seen.contains(ObjectIdentifier($0))
            }
        }
        let selected = Set<ObjectIdentifier>(nodes.map(ObjectIdentifier.init))
        var branches: [Node] = []
        var waiting: [Node] = leadsInOrder(under: root).reversed()
        while let node = waiting.popLast() {
            if selected.contains(ObjectIdentifier(node)) {
                branches.append(node)
            } else {
                waiting += leadsInOrder(under: node).reversed()
            }
        }
        return branches
    }

    /// The last run goes first, so that runs which each go just after one node end in order. `move` gives `nil` if a run stays.
    private func moveRuns(of nodes: some Sequence<Node>, _ move: (Run) -> Void?) -> Bool {
        edit {
            let runs: [Run] = groupedByParent(branches(among: Array(nodes), below: zoomed)).flatMap(runs)
            return runs.reversed().compactMap(move).count > 0
        }
    }

    private func runs(among siblings: (parent: Node?, nodes: [Node])) -> [Run] {
        let all: [Node] = children(of: siblings.parent).elements
        var waiting: ArraySlice<Node> = siblings.nodes[...]
        var runs: [Run] = []
        var present = Run(parent: siblings.parent, previous: nil)
        for node in all where !waiting.isEmpty || !present.nodes.isEmpty {
            if node === waiting.first {
                present.nodes.append(waiting.removeFirst())
            } else if structure.levels.contains(node) {
                present.next = node
                if !present.nodes.isEmpty { runs.append(present) }
                present = Run(parent: siblings.parent, previous: node)
            }
        }
        return present.nodes.isEmpty ? runs : runs + [present]
    }

    /// The parent is `nil` for the top level.
    private func groupedByParent(_ nodes: [Node]) -> [(parent: Node?, nodes: [Node])] {
        var groups: [(parent: Node?, nodes: [Node])] = []
        var offsets: [ObjectIdentifier: Int] = [:]
        for node in nodes {
            let parent: Node? = structure.levels.shownParent(of: node)
            let offset: Int = offsets[structure.levels.key(parent)] ?? groups.count
            if offset == groups.count { groups.append((parent === zoomed ? nil : parent, [])) }
            offsets[structure.levels.key(parent)] = offset
            groups[offset].nodes.append(node)
        }
        return groups
    }
}
