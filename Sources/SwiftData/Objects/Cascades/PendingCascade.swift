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
    private var walked: Deletions = Deletions()
    /// The rows of earlier walks, by class ordinal.
    private var seen: [Int: Set<Int64>] = [:]
    /// Whether something else has committed since the first deletion.
    private var hasNews: Bool = false
    /// What fetches leave out, and the deletions that are still to be added to that.
    private var hidden: (deletions: Deletions, waiting: [Node])?

    deinit {
        Callbacks.release(all: walked.nodes)
        forgetHidden()
    }

    func mayReach(_ modelClass: _ModelClass) -> Bool {
        reachable.contains(modelClass.ordinal)
    }

    func didSetDeleted(_ node: Node, _ isDeleted: Bool) {
        guard isDeleted else { return forgetHidden() }
        hidden?.waiting.append(node)
        guard deletedClasses.insert(node.record.modelClass.ordinal).inserted else { return }
        var waiting: [_ModelClass] = [node.record.modelClass]
        while let modelClass = waiting.popLast() {
            waiting += modelClass.cascades.map(\.destination).filter { reachable.insert($0.ordinal).inserted }
        }
    }

    func didRelink(_ node: Node) {
        if walked.reaches(node) { endWalk() }
        if hidden?.deletions.reaches(node) == true { forgetHidden() }
    }

    func didReceiveNews() {
        hasNews = true
        endWalk()
        forgetHidden()
    }

    /// Notes what the cascades of some models reach now.
    func see(from nodes: [Node], in workspace: Workspace) throws {
        try workspace.withoutNews {
            var walk: Deletions = exchange(&walked, with: Deletions())
            defer { walked = walk }
            try workspace.loadingUnreadableRows { try walk.add(nodes, loadingRows: false) }
        }
    }

    /// The test of whether a cascade follows a link, or `nil` if it follows all.
    func seenLinks() -> Deletions.LinkTest? {
        guard hasNews else { return nil }
        endWalk()
        return { [seen] end, target in
            func wasSeen(_ node: Node) -> Bool {
                seen[node.record.modelClass.ordinal]?.contains(node.record.rowID) ?? false
            }
            return !wasSeen(end.owner) || wasSeen(target)
                || Edge(end.owner, end.relationship, target).isUnsaved
        }
    }

    /// What the save would delete, but for models that have two holders, one of which may keep them.
    func deletions(in workspace: Workspace) throws -> Deletions {
        var (deletions, waiting): (Deletions, [Node]) =
            hidden.take() ?? (Deletions(), workspace.changes.deleted)
        if !waiting.isEmpty {
            let heldEnds: [Int: [RelationshipProperty]] = Dictionary(
                uniqueKeysWithValues: workspace.database.classes.filter(mayReach).map {
                    ($0.ordinal, $0.heldEnds.map(\.end))
                })
            var test: Deletions.LinkTest? = seenLinks()
            if heldEnds.values.contains(where: { $0.count > 1 }) {
                test = { [isSeen = test] end, target in
                    let ends: [RelationshipProperty] = heldEnds[target.record.modelClass.ordinal] ?? []
                    return try isSeen?(end, target) != false
                        && (ends.count < 2
                            || ends.count { try !_LinkEnd(target, $0).loadTargets().isEmpty } < 2)
                }
            }
            try workspace.loadingUnreadableRows {
                try deletions.add(waiting, loadingRows: false, following: test)
            }
        }
        hidden = (deletions, [])
        return deletions
    }

    private func endWalk() {
        let walk: Deletions = exchange(&walked, with: Deletions())
        for (modelClass, rows) in walk.savedRows.groups {
            seen[modelClass.ordinal, default: []].formUnion(rows)
        }
        Callbacks.release(all: walk.nodes)
    }

    private func forgetHidden() {
        if let (deletions, waiting) = hidden.take() { Callbacks.release(all: deletions.nodes + waiting) }
    }
}
