import SwiftData

/// A tree of models that each store a parent and a position.
///
/// ```swift
/// let outline = OrderedOutline(folders, parent: \.parent, by: \.position)
/// for row in outline.rows() { print(row.depth, row.element.name) }
/// outline.move([folder], under: other, before: nil)
/// ```
///
/// Give it all the nodes, as a `@Query` does. Each shows exactly once, at the same place on every device, even if
/// sync has made a cycle: the node with the lowest key in a cycle shows at the top level. So does a node whose
/// parent it was not given. Reading never writes, and nothing recurses.
///
/// It follows its own edits. ``rows(isExpanded:)`` and ``roots`` also read every node's parent again.
public struct OrderedOutline<Node: PersistentModel> {
    /// A node, and how deep it shows.
    public struct Row: Identifiable {
        /// The node.
        public let element: Node
        /// How many ancestors show above it.
        public let depth: Int
        /// Whether it has children, whether or not they are among the rows.
        public let hasChildren: Bool

        /// The node's identity. Unlike its `persistentModelID`, it lasts across its first save.
        public var id: ObjectIdentifier { ObjectIdentifier(element) }
    }

    let structure: OutlineStructure<Node>
    let form: OutlineForm<Node>

    /// Creates an outline, in O(n).
    public init(
        _ nodes: some Sequence<Node>, parent: ReferenceWritableKeyPath<Node, Node?>,
        by position: ReferenceWritableKeyPath<Node, String>
    ) {
        structure = OutlineStructure(Array(nodes), parent: parent, column: _KeyColumn(position))
        form = OutlineForm(structure)
    }

    /// The nodes at the top level.
    public var roots: OrderedList<Node> {
        structure.read()
        return children(of: nil)
    }

    /// Returns a node's children, or the top level's for `nil`. One that is removed from the list becomes a root.
    public func children(of node: Node?) -> OrderedList<Node> {
        OrderedList(list: ListReference(form: form, owner: node ?? structure))
    }

    /// Returns the node that one shows under, or `nil` at the top level.
    public func parent(of node: Node) -> Node? {
        structure.shownParent(of: node)
    }

    /// Returns the nodes from top to bottom, each before its children.
    ///
    /// - Parameter isExpanded: Whether a node's children are included.
    /// - Complexity: O(n log n).
    public func rows(isExpanded: (Node) -> Bool = { _ in true }) -> [Row] {
        let session: ListSession? = structure.context.map(ListSession.of)
        func sortedChildren(of owner: AnyObject) -> [Node] {
            let children: [Node] = structure.children(of: owner)
            guard children.count > 1 else { return children }
            return form.sorted(children, under: owner, session)
        }
        let held: Set<ObjectIdentifier> = session.map(heldNodes) ?? []
        structure.read(keeping: held)
        defer { if !held.isEmpty { structure.read() } }
        var rows: [Row] = []
        var waiting: [(node: Node, depth: Int)] = sortedChildren(of: structure).reversed().map { ($0, 0) }
        while let (node, depth) = waiting.popLast() {
            let hasChildren: Bool = structure.hasChildren(node)
            rows.append(Row(element: node, depth: depth, hasChildren: hasChildren))
            if hasChildren && isExpanded(node) {
                waiting += sortedChildren(of: node).reversed().map { ($0, depth + 1) }
            }
        }
        return rows
    }

    /// Stores what each cycle shows, by clearing the parent of its node at the top level, and returns those nodes.
    ///
    /// Every device that has the same records writes the same. It is needed only for code that follows the
    /// relationships itself: that cannot reach a cycle from a root, and deleting one of its nodes cascades to all.
    @discardableResult
    public func repair() -> [Node] {
        structure.read()
        let cut: [Node] = structure.cutNodes
        for node in cut { node[keyPath: structure.parent] = nil }
        if !cut.isEmpty { structure.read() }
        return cut
    }

    /// The nodes that were deleted through the context, and whose offsets still count.
    private func heldNodes(in session: ListSession) -> Set<ObjectIdentifier> {
        let top = ListReference(form: form, owner: structure)
        session.willRead()
        guard session.showsHeldRows(of: top) else { return [] }
        return Set(session.held.models(heldIn: top.key).map(ObjectIdentifier.init))
    }
}
