import SwiftData

/// A tree of models that each store a parent and a position.
///
/// ```swift
/// let outline = OrderedOutline(in: context, parent: \Folder.parent, by: \.position)
/// for row in outline.rows() { print(row.depth, row.element.name) }
/// outline.move([folder], under: other, before: nil)
/// ```
///
/// Each node shows exactly once, at the same place on every device, even if sync has made a cycle: the node with the
/// lowest key in a cycle shows at the top level. Reading never writes, and nothing recurses.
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
    /// The node whose children are the top level.
    let zoomed: Node?

    /// Creates an outline of all of a context's models of a type. Each call acts on their present state.
    ///
    /// The first call loads every node, since only that can find a cycle, and the context keeps them. On Linux a later call
    /// reads only the nodes that have changed. Apple's store does not report every change, so there each call fetches the
    /// nodes again and reads their parents.
    ///
    /// - Parameters:
    ///   - context: The context.
    ///   - node: The node to zoom in on, whose children are then the top level. With `nil` it is the whole tree.
    ///   - parent: A node's parent.
    ///   - position: A node's position.
    public init(
        in context: ModelContext, under node: Node? = nil, parent: ReferenceWritableKeyPath<Node, Node?>,
        by position: ReferenceWritableKeyPath<Node, String>
    ) {
        let session = ListSession.of(context)
        let orders: OutlineOrders<Node> =
            session.outlines[[parent, position]] as? OutlineOrders<Node>
            ?? OutlineOrders(
                OutlineStructure(allIn: context, OutlineLevels(parent: parent, column: _KeyColumn(position))))
        session.outlines[[parent, position]] = orders
        structure = orders.structure
        structure.forgetLastRead()
        form = OutlineForm(structure, orders: orders, keeping: context)
        let list = OrderedList<Node>(list: ListReference(form: form, owner: structure.levels))
        zoomed = node.map { list.local($0, session) }
    }

    /// Creates an outline of some nodes, in O(n). One whose parent is not among them shows at the top level.
    public init(
        _ nodes: some Sequence<Node>, parent: ReferenceWritableKeyPath<Node, Node?>,
        by position: ReferenceWritableKeyPath<Node, String>
    ) {
        structure = OutlineStructure(
            Array(nodes), OutlineLevels(parent: parent, column: _KeyColumn(position)))
        form = OutlineForm(structure, orders: OutlineOrders(structure), keeping: nil)
        zoomed = nil
    }

    /// The nodes at the top level.
    public var roots: OrderedList<Node> {
        structure.forgetLastRead()
        return children(of: nil)
    }

    /// Returns a node's children, or the top level's for `nil`. One that is removed from the list loses its parent.
    public func children(of node: Node?) -> OrderedList<Node> {
        OrderedList(
            list: ListReference(form: form, owner: (node ?? zoomed) as AnyObject? ?? structure.levels))
    }

    /// Returns the node that one shows under, or `nil` at the top level.
    public func parent(of node: Node) -> Node? {
        structure.read { _ in [node] }
        let levels: OutlineLevels<Node> = structure.levels
        let parent: Node? =
            levels.contains(node) ? levels.shownParent(of: node) : node[keyPath: levels.parent]
        return parent === zoomed ? nil : parent
    }

    /// Returns the nodes from top to bottom, each before its children.
    ///
    /// - Parameter isExpanded: Whether a node's children are included.
    /// - Complexity: O(n log n) in the rows that it returns. On Apple systems, also one pass over all the nodes.
    public func rows(isExpanded: (Node) -> Bool = { _ in true }) -> [Row] {
        structure.read()
        let session: ListSession? = structure.context.map(ListSession.of)
        return structure.holding(session.map(heldNodes) ?? []) {
            var rows: [Row] = []
            var waiting: [(node: Node, depth: Int)] = form.sortedChildren(of: zoomed, session).reversed().map
            { ($0, 0) }
            while let (node, depth) = waiting.popLast() {
                let hasChildren: Bool = !structure.levels.children(of: node).isEmpty
                rows.append(Row(element: node, depth: depth, hasChildren: hasChildren))
                if hasChildren && isExpanded(node) {
                    waiting += form.sortedChildren(of: node, session).reversed().map { ($0, depth + 1) }
                }
            }
            return rows
        }
    }

    /// Stores what each cycle shows, by clearing the parent of its node at the top level, and returns those nodes.
    ///
    /// Every device that has the same records writes the same. It is needed only for code that follows the
    /// relationships itself: that cannot reach a cycle from a root, and deleting one of its nodes cascades to all.
    @discardableResult
    public func repair() -> [Node] {
        structure.read()
        let tops: [Node] = structure.levels.cycleTops
        tops.forEach(structure.breakCycle)
        return tops
    }

    /// The nodes that were deleted through the context, and whose offsets still count.
    private func heldNodes(in session: ListSession) -> [Node] {
        let top = ListReference(form: form, owner: structure.levels)
        guard session.showsHeldRows(of: top) else { return [] }
        return session.held.models(heldIn: top.key).compactMap { $0 as? Node }
    }
}
