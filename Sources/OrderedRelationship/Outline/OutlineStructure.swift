import StoreContract
import SwiftData

/// Keeps an outline's levels up to date with its nodes.
///
/// A store that lists its changes has only those nodes read again. With Apple's, all of them are.
final class OutlineStructure<Node: PersistentModel> {
    let levels: OutlineLevels<Node>
    /// Whether the nodes are all of a context's, and not some that were given.
    private let isWhole: Bool
    /// A session keeps the structure of all its nodes, so this must not keep the context.
    private weak var wholeContext: ModelContext?
    /// The nodes that were given, or last fetched. Of all a context's nodes, those that a log lists need not be here.
    private var nodes: [Node] = []
    private var known: Set<ObjectIdentifier> = []
    private var log: (any ChangeLog)?
    /// The nodes that an unsaved deletion will take with it.
    private var cascaded: [ObjectIdentifier: Node] = [:]
    /// The deleted nodes that keep their places for now.
    private var held: Set<ObjectIdentifier> = []
    /// The session's count of undos, and the turn in which a view was being drawn, when all the nodes were last read.
    private var lastRead: (undoCount: Int, drawing: MainTurn?)?
    private var isMidCall: Bool = false

    init(_ given: [Node], _ levels: OutlineLevels<Node>) {
        self.levels = levels
        isWhole = false
        add(given)
        read()
    }

    init(allIn context: ModelContext, _ levels: OutlineLevels<Node>) {
        self.levels = levels
        isWhole = true
        wholeContext = context
    }

    var context: ModelContext? { isWhole ? wholeContext : nodes.lazy.compactMap(\.modelContext).first }

    /// Whether the levels hear of every change to a node's parent or position.
    var isFollowed: Bool { log != nil }

    private var parent: ReferenceWritableKeyPath<Node, Node?> { levels.parent }

    /// Brings all the levels up to date.
    func read() {
        let session: ListSession? = noteRead()
        guard let log else { return isMidCall ? () : readAll(session) }
        guard log.hasChanged else { return }
        guard let changed = log.take() else { return readAll(session) }
        update(changed.map { unsafeDowncast($0, to: Node.self) })
    }

    /// The same before a look at a few nodes, of which a view can make many. With no log, a recent reading may do.
    func read(before nodes: (OutlineLevels<Node>) -> [Node]) {
        guard log == nil, let lastRead else { return read() }
        let session: ListSession? = noteRead()
        let isRecent: Bool =
            !isWhole || (lastRead.drawing != nil && lastRead.drawing === drawingTurn(session))
        let context: ModelContext? = context
        guard isRecent, lastRead.undoCount == session?.undoCount ?? 0,
            nodes(levels).allSatisfy({ !$0.wasRemoved(from: context) && levels.hasSameParent($0) })
        else { return read() }
    }

    /// Has the next look at any node read them all, unless there is a log.
    func forgetLastRead() {
        lastRead = nil
    }

    /// Runs the steps of one call, which with no log share one reading of all the nodes.
    func reading<Result>(_ body: () -> Result) -> Result {
        let wasMidCall: Bool = exchange(&isMidCall, with: true)
        defer { isMidCall = wasMidCall }
        return body()
    }

    /// Runs `body` while some deleted nodes have their places.
    func holding<Result>(_ deleted: [Node], _ body: () -> Result) -> Result {
        guard !deleted.isEmpty else { return body() }
        held = Set(deleted.map(ObjectIdentifier.init))
        update(deleted)
        defer {
            held = []
            update(deleted)
        }
        return body()
    }

    /// Whether a node showed under another, or at the top level, before its deletion.
    func wasShown(_ node: Node, under owner: Node?) -> Bool {
        isKnown(node) && node[keyPath: parent].flatMap { isKnown($0) ? $0 : nil } === owner
    }

    /// The nodes that have some identifiers, in their order.
    func nodes(withIDs ids: [PersistentIdentifier]) -> [Node] {
        if let context { return ids.compactMap { context.registeredModel(for: $0) }.filter(levels.contains) }
        let all: [PersistentIdentifier: Node] = Dictionary(nodes.lazy.map { ($0.persistentModelID, $0) }) {
            first, _ in first
        }
        return ids.compactMap { all[$0] }
    }

    /// Whether any of some nodes is a node or one of its ancestors, counting those that the outline was not given.
    func isAnyAbove(_ node: Node, of candidates: Set<ObjectIdentifier>) -> Bool {
        if log != nil { read() }
        var seen: Set<ObjectIdentifier> = []
        var next: Node? = node
        while let node = next, seen.insert(ObjectIdentifier(node)).inserted {
            if candidates.contains(ObjectIdentifier(node)) { return true }
            if !levels.hasSameParent(node) { read() }
            next = levels.isCycleTop(node) ? nil : node[keyPath: parent]
        }
        return false
    }

    /// Stores what a node's cycle shows. Otherwise a change to the node could show another of them at the top.
    func breakCycle(through node: Node) {
        guard let top = levels.cycleTop(of: node) else { return }
        top[keyPath: parent] = nil
        levels.update([top]) { _ in true }
    }

    /// Gives nodes a parent.
    func move(_ moved: [Node], under owner: Node?) {
        for node in moved {
            breakCycle(through: node)
            if node.modelContext == nil { context?.insert(node) }
            if node[keyPath: parent] !== owner { node[keyPath: parent] = owner }
        }
        if !isWhole || log == nil { add(moved) }
        levels.update(moved) { _ in true }
    }

    /// Takes out nodes that are in no context, and so cannot be deleted.
    func forget(_ leaving: [Node]) {
        known.subtract(leaving.map(ObjectIdentifier.init))
        nodes.removeAll { !known.contains(ObjectIdentifier($0)) }
        levels.update(leaving) { _ in false }
    }

    /// Tells the nodes' session of the outline, so that its views are refreshed and its cycles are guarded.
    private func noteRead() -> ListSession? {
        guard let session = context.map(ListSession.of) else { return nil }
        session.willRead()
        session.noteOwnerless(levels.column)
        session.undoListener.listen(to: session.context)
        session.graph.addOutline(parent: parent) { TreeShape(parent: parent, column: levels.column) }
        return session
    }

    private func readAll(_ session: ListSession?) {
        let context: ModelContext? = context
        if log == nil,
            isWhole || nodes.allSatisfy({ $0.modelContext === context || $0.wasRemoved(from: context) })
        {
            log = session?.services?.makeChangeLog(on: [parent, levels.column.key], of: Node.self)
            // The view that is being drawn comes to depend on the log.
            _ = log?.hasChanged
        }
        var all: [Node] = nodes
        if isWhole {
            // A fetch leaves out the deleted nodes, whose offsets may still count.
            let deleted: [Node] = session?.hasDeletions == true ? nodes.filter(\.isDeleted) : []
            all = (session?.fetch(FetchDescriptor<Node>()) ?? []) + deleted
            nodes = []
            known = []
            if log == nil { add(all) }
        }
        lastRead = (session?.undoCount ?? 0, drawingTurn(session))
        cascaded = findCascaded()
        levels.removeAll()
        levels.update(all, isShown: shownTest())
    }

    private func update(_ changed: [Node]) {
        let old: [ObjectIdentifier: Node] = cascaded
        cascaded = findCascaded()
        let others: [Node] =
            old.filter { cascaded[$0.key] == nil }.map(\.value)
            + cascaded.filter { old[$0.key] == nil }.values
        levels.update(changed + others, isShown: shownTest())
    }

    private func shownTest() -> (Node) -> Bool {
        let context: ModelContext? = context
        return { [self] node in
            guard isWhole ? node.modelContext === context : !node.wasRemoved(from: context) else {
                return false
            }
            return isKnown(node) && cascaded[ObjectIdentifier(node)] == nil
                && (!node.isDeleted || held.contains(ObjectIdentifier(node)))
        }
    }

    private func findCascaded() -> [ObjectIdentifier: Node] {
        guard let context, case let session = ListSession.of(context), session.hasDeletions else {
            return [:]
        }
        // Apple's store traps on reading a model that was deleted before it was loaded, which a parent here was not.
        let candidates: [any PersistentModel] =
            log != nil
            ? context.deletedModelsArray
            : nodes.filter { !$0.isDeleted && !$0.wasRemoved(from: context) }.compactMap {
                $0[keyPath: parent]
            }
        let roots: [any PersistentModel] = candidates.filter {
            $0.isDeleted && $0.hasChanges && !held.contains(ObjectIdentifier($0))
        }
        let reached: [Node] = session.graph.cascade(from: roots).compactMap { $0 as? Node }
        return Dictionary(uniqueKeysWithValues: reached.map { (ObjectIdentifier($0), $0) })
    }

    private func isKnown(_ node: Node) -> Bool {
        (isWhole && log != nil) || known.contains(ObjectIdentifier(node))
    }

    private func add(_ new: [Node]) {
        nodes += new.filter { known.insert(ObjectIdentifier($0)).inserted }
    }

    private func drawingTurn(_ session: ListSession?) -> MainTurn? {
        isWhole && session?.trackingTest.isTracking == true ? MainTurn.current : nil
    }
}
