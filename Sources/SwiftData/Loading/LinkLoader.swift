import RowStore

/// Loads relationships when they are first used.
struct LinkLoader {
    private let workspace: Workspace
    private let rows: RowLoader

    init(_ workspace: Workspace) {
        self.workspace = workspace
        self.rows = RowLoader(workspace)
    }

    func loadTarget(_ relationship: RelationshipProperty, of owner: Node) throws -> Node? {
        let record: _ModelRecord = owner.record
        let rowID: Int64 = record.links[relationship.linkIndex].rowID
        if !workspace.isClosed, let cohort = record.cohort, !cohort.loaded.contains(relationship.index),
            workspace.identityMap.node(relationship.destination, rowID) == nil
        {
            if cohort.followed.contains(relationship.index) {
                cohort.loaded.insert(relationship.index)
                // If some other target cannot be read, that is reported when it is asked for.
                try? loadTargets(
                    of: workspace.identityMap.records(record.modelClass, cohort.rowIDs), relationship)
            }
            cohort.followed.insert(relationship.index)
        }
        let target: Node? = try rows.node(relationship.destination, rowID)
        // A closed context has no collector, so a cycle made now would never be released.
        if !workspace.isClosed { record.setLink(Link(object: target?.model), at: relationship.linkIndex) }
        return target
    }

    /// The members are the stored ones, less those that an unsaved change took away, and those that one added.
    func loadMembers(_ relationship: RelationshipProperty, of owner: Node) throws {
        let link: ToManyLink = owner.record.toMany(relationship)
        let destination: _ModelClass = relationship.destination
        var members: [AnyObject] = []
        defer { if !link.isLoaded { Callbacks.release(all: members) } }
        func addStored(where isMember: (Node) -> Bool) throws {
            try rows.load(
                destination,
                Selection(destination.table, targetsOf: owner.record.rowID, by: relationship.edges)
            ) {
                if isMember($0) { members.append($0.model) }
            }
        }
        if let inverse = relationship.decidingInverse {
            func hasUnsavedLink(_ record: _ModelRecord) -> Bool {
                record.life.isSaved ? record.changed.contains(inverse.index) : record.workspace != nil
            }
            var seen: Set<ObjectIdentifier> = []
            func isUnsavedMember(_ node: Node) -> Bool {
                !node.record.life.isGone && node.record.mergedInto == nil
                    && node.record.points(to: owner, by: inverse) && seen.insert(node.identity).inserted
            }
            if workspace.missedChanges > 0 { markFormerMembersStale(link, inverse) }
            try addStored { !hasUnsavedLink($0.record) || isUnsavedMember($0) }
            for model in workspace.changes.isEmpty && !workspace.isClosed ? [] : link.members {
                let candidate: Node = destination.node(model)
                guard hasUnsavedLink(candidate.record) else { continue }
                try candidate.freshen()
                if isUnsavedMember(candidate) { members.append(model) }
            }
        } else {
            try addStored { link.pairChanges[$0.identity] == nil }
            for change in link.pairChanges.values where change.isAdded {
                let node: Node = destination.node(change.model)
                try node.freshen()
                if !node.record.life.isGone { members.append(change.model) }
            }
        }
        workspace.database.shuffler?.shuffle(&members)
        link.load(members)
        link.missedChangesAtLoad = workspace.missedChanges
    }

    /// Loads a relationship of many models: in one statement if it is a to-one.
    func prefetch(_ relationship: RelationshipProperty, of owners: [Node]) throws {
        guard !relationship.isToMany else {
            for owner in owners { _ = try _LinkEnd(owner, relationship).loadMembers() }
            return
        }
        try loadTargets(of: owners.map(\.record), relationship)
    }

    /// One that has left would otherwise go on naming the owner, and could not be added again.
    private func markFormerMembersStale(_ link: ToManyLink, _ inverse: RelationshipProperty) {
        for record in link.members.map(inverse.owner.record) where record.life.isSaved {
            record.stale.insert(inverse.mask)
        }
    }

    private func loadTargets(of owners: [_ModelRecord], _ relationship: RelationshipProperty) throws {
        let index: Int = relationship.linkIndex
        let destination: _ModelClass = relationship.destination
        let rowIDs: [Int64] = owners.map { $0.links[index].rowID }.filter { $0 != 0 }
        guard !rowIDs.isEmpty else { return }
        var targets: [AnyObject] = []
        defer { Callbacks.release(all: targets) }
        try rows.load(destination, Selection(destination.table, rows: rowIDs)) { targets.append($0.model) }
        let table: RowTable = workspace.identityMap.table(of: destination)
        for owner in owners {
            if let target = table[owner.links[index].rowID] { owner.setLink(Link(object: target), at: index) }
        }
    }
}
