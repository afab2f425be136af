/// The cascades of the deletions that are not yet saved.
///
/// The save works them out, so that a model which is moved out before then survives. Until then fetches leave out
/// what they reach. They take only what the context could see at `delete`: after `delete(playlist)`, a song that
/// another context adds to the playlist stays, with no playlist.
final class PendingCascade {
    /// The ordinals of the classes that a cascade may reach.
    private var reachable: Set<Int> = []
    private var deletedClasses: Set<Int> = []
    /// What the deletions reached when they were made. It spares the next one a walk through the same models.
    private var walked = Deletions()
    /// The rows of earlier walks, by class ordinal.
    private var seen: [Int: Set<Int64>] = [:]
    /// Those of them that others have given a new owner since, by the relationship that leads to them from an owner.
    private var moved: [ObjectIdentifier: Set<Int64>] = [:]
    /// The rows from which walks have started, by class ordinal.
    private var starts: [Int: Set<Int64>] = [:]
    /// For each model that an undo has brought back still deleted: the links that its cascade passed over the first time.
    private var passedOver: [Node: Set<Edge>] = [:]
    /// Whether something else has committed since the first deletion.
    private var hasOutsideChanges: Bool = false
    /// What fetches leave out for certain, the shared items where that stops, and the deletions still to be added.
    private var hidden: (deletions: Deletions, shared: [SharedItem], waiting: [Node])?
    /// The same with the shared items that go too. Any deletion or new link can change which those are.
    private var withSharedItems: Deletions?

    deinit {
        Callbacks.release(all: walked.nodes)
        Callbacks.release(all: Array(passedOver))
        forgetHidden()
    }

    func mayReach(_ modelClass: _ModelClass) -> Bool {
        reachable.contains(modelClass.ordinal)
    }

    func didSetDeleted(_ node: Node, _ isDeleted: Bool) {
        guard isDeleted else {
            if let links = passedOver.removeValue(forKey: node) { Callbacks.release(all: Array(links)) }
            endWalk()
            return forgetHidden()
        }
        forgetSharedItems()
        hidden?.waiting.append(node)
        guard deletedClasses.insert(node.record.modelClass.ordinal).inserted else { return }
        var waiting: [_ModelClass] = [node.record.modelClass]
        while let modelClass = waiting.popLast() {
            waiting += modelClass.cascades.map(\.destination).filter { reachable.insert($0.ordinal).inserted }
        }
    }

    /// Keeps a deletion that is made for the second time from taking more than it did.
    func passOver(_ links: Set<Edge>, whileDeleted node: Node) {
        passedOver[node] = links
        forgetHidden()
    }

    func didRelink(_ node: Node) {
        forgetSharedItems()
        if walked.reaches(node) { endWalk() }
        if hidden?.deletions.reaches(node) == true { forgetHidden() }
    }

    func didReceiveCommits() {
        hasOutsideChanges = true
        endWalk()
        forgetHidden()
    }

    /// A row that moves from one deleted owner to another was not seen where it is now.
    func didReceiveChange(_ modelClass: _ModelClass, _ row: Int64, _ mask: PropertyMask) {
        guard seen[modelClass.ordinal]?.contains(row) == true else { return }
        for link in modelClass.toOnes where mask.contains(link.mask) {
            if let end = link.inverse { moved[ObjectIdentifier(end), default: []].insert(row) }
        }
    }

    /// Notes what the cascades of a model reach now. It does not look again below a model that an earlier call was for, so
    /// deleting a list's entry at the save takes no more than deleting its item did.
    func see(from node: Node, in workspace: Workspace) throws {
        try workspace.deferringCommits {
            var walk: Deletions = exchange(&walked, with: Deletions())
            defer { walked = walk }
            let isFollowed: Deletions.LinkTest = { [starts] _, target in
                starts[target.record.modelClass.ordinal]?.contains(target.record.rowID) != true
            }
            try workspace.loadingUnreadableRows {
                try walk.add([node], loadingRows: false, following: hasOutsideChanges ? isFollowed : nil)
            }
        }
        if node.record.life.isSaved {
            starts[node.record.modelClass.ordinal, default: []].insert(node.record.key)
        }
    }

    /// The same for a model that the save may delete, although it is not deleted yet.
    func foresee(_ node: Node, in workspace: Workspace) throws {
        endWalk()
        try see(from: node, in: workspace)
        endWalk()
    }

    /// The latest walk, if nothing has happened since that would make the save's own any different.
    func unchangedWalk(in workspace: Workspace) -> Deletions? {
        guard !hasOutsideChanges, workspace.changes.inserted.isEmpty, workspace.changes.updated.isEmpty else {
            return nil
        }
        let hasLoaded: Bool = walked.unloaded.groups.contains { modelClass, rows in
            let table: RowTable = workspace.identityMap.table(of: modelClass)
            return rows.contains { table[$0] != nil }
        }
        return hasLoaded ? nil : walked
    }

    /// The test of whether a cascade follows a link, or `nil` if it follows all.
    func seenLinks() -> Deletions.LinkTest? {
        guard hasOutsideChanges || !passedOver.isEmpty else { return nil }
        endWalk()
        let skipped = Set(passedOver.values.joined())
        return { [seen, moved, hasOutsideChanges] end, target in
            if !skipped.isEmpty && skipped.contains(Edge(end.owner, end.relationship, target)) {
                return false
            }
            guard hasOutsideChanges else { return true }
            func wasSeen(_ node: Node) -> Bool {
                seen[node.record.modelClass.ordinal]?.contains(node.record.rowID) ?? false
            }
            let hasMoved: Bool =
                moved[ObjectIdentifier(end.relationship)]?.contains(target.record.rowID) == true
            return !wasSeen(end.owner) || (wasSeen(target) && !hasMoved)
                || Edge(end.owner, end.relationship, target).isUnsaved
        }
    }

    /// What the save would delete.
    func deletions(in workspace: Workspace) throws -> Deletions {
        var (deletions, shared, waiting): (Deletions, [SharedItem], [Node]) =
            hidden.take() ?? (Deletions(), [], workspace.changes.deleted)
        if !waiting.isEmpty {
            let test: Deletions.LinkTest? = linkTest(in: workspace) {
                shared.append($0)
                return false
            }
            try workspace.loadingUnreadableRows {
                try deletions.add(waiting, loadingRows: false, following: test)
            }
        }
        hidden = (deletions, shared, [])
        guard !shared.isEmpty else { return deletions }
        if let withSharedItems { return withSharedItems }
        var all: Deletions = deletions
        try workspace.loadingUnreadableRows { all = try adding(shared, to: deletions, in: workspace) }
        withSharedItems = all
        return all
    }

    /// Adds the items that no holder keeps. One that is kept may keep others in turn, so it goes round again.
    private func adding(_ shared: [SharedItem], to certain: Deletions, in workspace: Workspace) throws
        -> Deletions
    {
        var kept: Set<Node> = []
        while true {
            var reached: [SharedItem] = shared.filter { !kept.contains($0.node) }
            var all: Deletions = certain
            let test: Deletions.LinkTest? = linkTest(in: workspace) { [kept] item in
                guard !kept.contains(item.node) else { return false }
                reached.append(item)
                return true
            }
            let roots: [Node] = reached.map(\.node)
            try all.add(roots, loadingRows: false, following: test)
            let found: [Node] = try reached.filter { try $0.isKept(after: all) }.map(\.node)
            guard !found.isEmpty else { return all }
            kept.formUnion(found)
            Callbacks.release(all: all.nodes)
        }
    }

    /// ``seenLinks()``, which also asks whether to follow each link to a shared item.
    private func linkTest(in workspace: Workspace, takes: @escaping (SharedItem) -> Bool) -> Deletions
        .LinkTest?
    {
        let isSeen: Deletions.LinkTest? = seenLinks()
        let heldEnds: [Int: [SharedItem.HeldEnd]] = Dictionary(
            uniqueKeysWithValues: workspace.database.classes.filter(mayReach).map {
                ($0.ordinal, $0.heldEnds)
            })
        guard heldEnds.values.contains(where: { $0.count > 1 }) else { return isSeen }
        return { end, target in
            guard try isSeen?(end, target) != false else { return false }
            let ends: [SharedItem.HeldEnd] = heldEnds[target.record.modelClass.ordinal] ?? []
            return try SharedItem(target, reachedBy: end.relationship, heldEnds: ends).map(takes) ?? true
        }
    }

    private func endWalk() {
        let walk: Deletions = exchange(&walked, with: Deletions())
        for (modelClass, rows) in walk.savedRows.groups {
            seen[modelClass.ordinal, default: []].formUnion(rows)
            for end in modelClass.toOnes.compactMap(\.inverse) {
                moved[ObjectIdentifier(end)]?.subtract(rows)
            }
        }
        Callbacks.release(all: walk.nodes)
    }

    private func forgetHidden() {
        forgetSharedItems()
        guard let (deletions, shared, waiting) = hidden.take() else { return }
        Callbacks.release(all: deletions.nodes + shared.map(\.node) + waiting)
    }

    private func forgetSharedItems() {
        if let deletions = withSharedItems.take() { Callbacks.release(all: deletions.nodes) }
    }
}
