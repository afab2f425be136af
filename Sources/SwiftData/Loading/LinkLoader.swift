import RowStore
import SwiftDataShims

/// Loads relationships when they are first used.
struct LinkLoader {
    private let workspace: Workspace
    private let rows: RowLoader

    init(_ workspace: Workspace) {
        self.workspace = workspace
        self.rows = RowLoader(workspace, isFollowingLinks: true)
    }

    func loadTarget(_ relationship: RelationshipProperty, of owner: Node) throws -> Node? {
        let record: _ModelRecord = owner.record
        let rowID: Int64 = record.link(at: relationship.linkIndex).rowID
        if !workspace.isClosed, let batch = record.batch, !batch.loaded.contains(relationship.index),
            workspace.identityMap.node(relationship.destination, rowID) == nil
        {
            if batch.followed.contains(relationship.index) {
                batch.loaded.insert(relationship.index)
                // If some other target cannot be read, that is reported when it is asked for.
                try? loadTargets(
                    of: workspace.identityMap.records(record.modelClass, batch.rowIDs), relationship)
            }
            batch.followed.insert(relationship.index)
        }
        let target: Node? = try rows.node(relationship.destination, rowID).flatMap {
            relationship.accepts($0.model) ? $0 : nil
        }
        // A closed context has no collector, so a cycle made now would never be released.
        if !workspace.isClosed { record.setLink(Link(object: target?.model), at: relationship.linkIndex) }
        return target
    }

    /// The members are the stored ones, less those that an unsaved change took away, and then those that one added,
    /// in the order in which they joined.
    func loadMembers(_ relationship: RelationshipProperty, of owner: Node) throws {
        let link: ToManyLink = owner.record.toMany(relationship)
        let destination: _ModelClass = relationship.destination
        var members: [AnyObject] = []
        defer { if !link.isLoaded { Callbacks.release(all: members) } }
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
            try addStored(relationship, of: owner, to: &members) {
                !destination.withRecord(of: $0, hasUnsavedLink) || isUnsavedMember(destination.node($0))
            }
            for model in workspace.changes.isEmpty && !workspace.isClosed ? [] : link.members {
                let candidate: Node = destination.node(model)
                guard hasUnsavedLink(candidate.record) else { continue }
                try candidate.freshen()
                if isUnsavedMember(candidate) { members.append(model) }
            }
        } else {
            try addStored(relationship, of: owner, to: &members) {
                link.pairChanges[ObjectIdentifier($0)] == nil
            }
            var added = Set<ObjectIdentifier>(link.pairChanges.filter(\.value.isAdded).keys)
            for model in added.isEmpty ? [] : link.members where added.remove(ObjectIdentifier(model)) != nil
            {
                let node: Node = destination.node(model)
                try node.freshen()
                if !node.record.life.isGone { members.append(model) }
            }
        }
        link.load(members)
        link.missedChangesAtLoad = workspace.missedChanges
    }

    /// Loads a relationship of many models: in one statement if it is a to-one.
    func prefetch(_ relationship: RelationshipProperty, of owners: [Node]) throws {
        if relationship.isToMany {
            for owner in owners { _ = try _LinkEnd(owner, relationship).loadMembers() }
        } else {
            try loadTargets(of: owners.lazy.map(\.record), relationship)
        }
        guard workspace.imitation.contains(.trappingFaults) else { return }
        for target in try owners.flatMap({ try _LinkEnd($0, relationship).loadTargets() })
        where target.record.fault == .unloaded {
            target.record.fault = .loaded
        }
    }

    private func addStored(
        _ relationship: RelationshipProperty, of owner: Node, to members: inout [AnyObject],
        where isMember: (AnyObject) -> Bool
    ) throws {
        let destination: _ModelClass = relationship.destination
        try rows.load(
            destination, Selection(destination.table, targetsOf: owner.record.rowID, by: relationship.edges)
        ) {
            if relationship.accepts($0) && isMember($0) { members.append($0) }
        }
        workspace.database.shuffler?.shuffle(&members)
    }

    /// One that has left would otherwise go on naming the owner, and could not be added again.
    private func markFormerMembersStale(_ link: ToManyLink, _ inverse: RelationshipProperty) {
        for record in link.members.map(inverse.owner.record) where record.life.isSaved {
            record.stale.insert(inverse.mask)
        }
    }

    private func loadTargets(of records: some Sequence<_ModelRecord>, _ relationship: RelationshipProperty)
        throws
    {
        let index: Int = relationship.linkIndex
        let destination: _ModelClass = relationship.destination
        var owners: [_ModelRecord?] = []
        var rowIDs: [Int64] = []
        for record in records where record.link(at: index).rowID != 0 {
            rowIDs.append(record.link(at: index).rowID)
            owners.append(record)
        }
        guard !rowIDs.isEmpty else { return }
        // Mostly each owner has a target of its own, and those come in the owners' order. Such an owner is linked and
        // let go at once, which spares two passes over memory. The rest look their targets up afterwards.
        var next: Int = 0
        var others: [AnyObject] = []
        defer { Callbacks.release(all: others) }
        try rows.load(destination, Selection(destination.table, rows: rowIDs)) { target in
            guard next < rowIDs.count, rowIDs[next] == destination.withRecord(of: target, { $0.key }) else {
                return others.append(target)
            }
            // The load may have refreshed the owner, and changed its link.
            if let owner = owners[next].take(), owner.link(at: index).rowID == rowIDs[next],
                relationship.accepts(target)
            {
                owner.setLink(Link(object: target), at: index)
            } else {
                others.append(target)
            }
            next += 1
            // The next owner's memory can be on its way while SQLite finds the next row.
            if next < owners.count {
                swiftdata_prefetch(owners[next].map { Unmanaged.passUnretained($0).toOpaque() })
            }
        }
        let table: RowTable = workspace.identityMap.table(of: destination)
        for case let owner? in owners[next...] {
            if let target = table[owner.link(at: index).rowID], relationship.accepts(target) {
                owner.setLink(Link(object: target), at: index)
            }
        }
    }
}
