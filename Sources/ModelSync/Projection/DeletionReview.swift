import SwiftData
import SyncMerge

/// Takes back as much of a deletion as it had no right to, once what it had not seen arrives.
///
/// - A live row is under a dead owner. The owner is kept, and so on upwards. The rows that the deletion saw stay dead.
/// - A row that a cascade took is in another list too. Its marked link is cut, as the deleting device would have done.
/// - A cascade reached an item through an entry that has been moved since. The item is kept.
///
/// Each can also mean only that more tombstones are on their way. So a device acts only if it knows better: the deletion
/// is its own, or the link is, and no one can have seen that yet. Whichever of the two devices syncs second finds out.
struct DeletionReview {
    private let session: Session
    /// If false, it only has the record looked at again when the download ends.
    private let acts: Bool

    init(_ session: Session, acts: Bool) {
        self.session = session
        self.acts = acts
    }

    func review(_ record: LocalRecord) throws {
        guard let type = session.types.models[record.type] else { return }
        guard record.isDead else {
            guard record.hasValues else { return }
            try keepOwners(of: record, type)
            for link in type.modelClass.toOnes {
                guard let item = try session.records[record.link(type.field(link))], item.isDead else {
                    continue
                }
                try spare(item)
            }
            return
        }
        try spare(record)
        // While the record has its row, it is looked at again anyway.
        guard acts || !record.isShown else { return }
        for end in type.modelClass.relationships {
            guard let inverse = end.inverse, let childType = session.types.models[inverse.owner.name],
                end.cascades || childType.looseListLinks.contains(inverse)
            else { continue }
            for child in try liveRecords(linking: inverse, to: record) {
                try keepOwners(of: child, childType)
            }
        }
    }

    private func keepOwners(of child: LocalRecord, _ type: ModelType) throws {
        for link in type.ownerLinks {
            guard let cell = child.content[type.field(link)],
                let owner = try session.records[cell.value.link], owner.isDead,
                !child.isDead
            else { continue }
            let isWeak: Bool = Self.isWeak(cell, of: child)
            guard isWeak || owner.isDeletedHere || child.flags.contains(.isUnseen) else { continue }
            guard acts else { return try session.backlog.postpone(child.name) }
            if isWeak {
                // A migration's row, or a default one, must not beat a user's deletion. It goes with its owner.
                let mark = CascadeMark(
                    stamp: Edit.weak().stamp(after: child.content.latestExistenceStamp), following: owner.name
                )
                try session.edit(child) { $0.mark(type.field(link), with: mark) }
                child.ownDeletion = mark.stamp.time
                try session.setDead(child, true)
            } else {
                try keep(owner)
            }
        }
        for link in type.looseListLinks where child.flags.contains(.isUnseen) && !child.isDead {
            let stamps: [Stamp] = type.modelClass.toOnes.compactMap { child.content[type.field($0)]?.stamp }
            guard let cell = child.content[type.field(link)], cell.stamp == stamps.max(),
                cell.stamp.time > child.content.existence.floor.time,
                let owner = try session.records[cell.value.link], owner.isDead, !owner.isDeletedHere
            else { continue }
            try acts ? keep(owner) : session.backlog.postpone(child.name)
        }
    }

    /// A list that does not cascade marks none of its rows, so its deleter knows a new one only as it arrives.
    func reviewArrival(of child: LocalRecord, replacing old: Record?) throws {
        guard let type = session.types.models[child.type], child.hasValues else { return }
        for field in type.looseListLinks.map(type.field) {
            guard let cell = child.content[field], cell.stamp.time > old?[field]?.stamp.time ?? 0,
                let owner = try session.records[cell.value.link], owner.isDead, owner.isDeletedHere
            else { continue }
            try keep(owner)
        }
    }

    private func keep(_ owner: LocalRecord) throws {
        guard !owner.isGivenUp else { return }
        owner.flags.insert(.isUnseen)
        try revive(owner)
    }

    private func revive(_ record: LocalRecord) throws {
        try session.edit(record) { $0.keep() }
        try session.setDead(record, false)
    }

    private func spare(_ item: LocalRecord) throws {
        guard let type = session.types.models[item.type], !item.content.existence.isDeleted else { return }
        if try wasMovedWithItsEntry(item) {
            // If the entry is dead, the device that deleted it decides whether to keep that too.
            return try acts ? revive(item) : session.backlog.postpone(item.name)
        }
        let cells: [String: Cell] = item.content.cells
        guard !type.declared.heldEnds.isEmpty || cells[Record.ownerField.name] != nil else { return }
        let isReleased: Bool =
            try cells[Record.ownerField.name]?.mark.map { mark in
                try session.records[mark.parent].map { mark.isReleased(item.name, by: $0.content) } ?? false
            } ?? false
        guard try isReleased || isHeld(item, type) else { return }
        guard acts else { return try session.backlog.postpone(item.name) }
        let links: [String] = try linksThatTake(item).filter { field in
            guard !isReleased else { return field == Record.ownerField.name }
            // No list spares a row from the cascade of an ordinary relationship.
            let parent: String? = try session.records[cells[field]?.mark?.parent]?.type
            return type.declared.heldEnds.contains {
                field == Record.ownerField.name
                    ? $0.end.destination.name == parent : !$0.end.isToMany && type.field($0.end).name == field
            }
        }
        guard !links.isEmpty else { return }
        try session.edit(item) { for link in links { $0.cut(link) } }
        item.flags.insert(.isUnseen)
    }

    /// Whether the only cascades that take an item came through an entry that has been moved since.
    ///
    /// Such a mark can hold all the same: if the entry was kept before its move, or if a device that lacked the item has
    /// deleted the entry's new list. One that had the item would have given it a new mark.
    private func wasMovedWithItsEntry(_ item: LocalRecord) throws -> Bool {
        let marks: [CascadeMark] = item.content.cells.values.compactMap(\.mark).filter {
            $0.stamp > item.content.existence.floor
        }
        return try item.isDead && !marks.isEmpty
            && marks.allSatisfy { mark in
                guard let seen = mark.markedLink, let entry = try session.records[mark.parent],
                    session.types.models[entry.type]?.itemLink != nil,
                    let link = entry.content.cells[seen.field], link.stamp > seen.stamp
                else { return false }
                let latest: Stamp = link.mark?.stamp ?? .zero
                return entry.isLive
                    || (entry.isDeletedHere ? item.row == nil : latest > mark.parentMark ?? latest)
            }
    }

    /// Whether a list has the record, and this device knows that the deletion had not seen that.
    private func isHeld(_ item: LocalRecord, _ type: ModelType) throws -> Bool {
        for (end, anchor) in type.declared.heldEnds {
            guard let inverse = end.inverse, let holderType = session.types.models[inverse.owner.name] else {
                continue
            }
            guard let anchor else {
                guard !end.isToMany, let cell = item.content[type.field(end)], !Self.isWeak(cell, of: item),
                    try session.records[cell.value.link]?.isLive == true,
                    try !linksThatTake(item).contains(type.field(end).name)
                else { continue }
                if item.isDeletedHere || item.flags.contains(.isUnseen) { return true }
                continue
            }
            for entry in try liveRecords(linking: inverse, to: item) {
                guard let cell = entry.content[holderType.field(anchor)], !Self.isWeak(cell, of: entry),
                    try session.records[cell.value.link]?.isLive == true,
                    try !linksThatTake(item).contains(where: {
                        item.content.cells[$0]?.mark?.parent == entry.name
                    })
                else { continue }
                if item.isDeletedHere || entry.flags.contains(.isUnseen) { return true }
            }
        }
        return false
    }

    private func linksThatTake(_ record: LocalRecord) throws -> [String] {
        var deadness: Deadness = session.makeDeadness()
        return try deadness.linksThatTake(record.content)
    }

    /// The live records whose to-one names a record, whether or not their rows show that.
    private func liveRecords(linking link: RelationshipProperty, to target: LocalRecord) throws
        -> [LocalRecord]
    {
        guard !link.isToMany, let type = session.types.models[link.owner.name] else { return [] }
        let rows: [Int64] =
            try target.isShown ? session.reader.owners(of: [target.row ?? 0], through: [link.edges]) : []
        let candidates: [LocalRecord?] =
            try rows.map { try session.records.record(ofRow: $0, type) }
            + session.dependents.names(of: target.name, .link).map { try session.records[$0] }
        return candidates.compactMap(\.self).filter {
            $0.isLive && $0.type == type.name && $0.link(type.field(link)) == target.name
        }
    }

    /// Whether no user put a record where it is.
    private static func isWeak(_ link: Cell, of record: LocalRecord) -> Bool {
        link.stamp.time == 0 && record.content.existence.floor == .zero
    }
}
