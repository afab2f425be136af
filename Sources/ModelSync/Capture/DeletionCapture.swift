import RowStore
import SwiftData
import SyncMerge

/// Writes the deletions: the existence of what the user deleted, and a mark on each row that its cascade took.
///
/// Only rows that this device had get a mark. That is why a deletion takes nothing that it had not seen.
struct DeletionCapture {
    /// A record that a cascade took.
    private struct Taken {
        let stamp: Stamp
        /// The links through which it was reached, each with the record above.
        let links: [(field: Field, parent: String?, through: RelationshipProperty?)]
        /// The first of those, as the record has it.
        let markedLink: CascadeMark.ParentLink
    }

    private let naming: Naming
    private var all: [(name: String, edit: Edit, cascade: EditLog.Note?)] = []

    private var session: Session { naming.session }

    init(_ naming: Naming) {
        self.naming = naming
    }

    mutating func add(_ name: String, _ edit: Edit, cascade: EditLog.Note?) {
        all.append((name, edit, cascade))
    }

    func run() throws {
        let deleted = Set<String>(all.map(\.name))
        try keepUnseenRecords(below: deleted)
        var taken: [String: Taken] = [:]
        for (name, edit, cascade) in all {
            try session.records.trim()
            guard let record = try session.records[name], let type = session.types.models[record.type] else {
                continue
            }
            // An undo took the row's own deletion back before a cascade reached it, so a move can still save it.
            if cascade != nil && edit.count > 1 && record.content.existence.isDeleted && !record.isShown {
                try session.edit(record) { $0.keep() }
            }
            let stamp: Stamp = edit.stamp(after: record.content.latestExistenceStamp)
            record.ownDeletion = stamp.time
            guard let cascade, !type.declared.owners.isEmpty else {
                try session.edit(record) { $0.setDeleted(true, edit) }
                continue
            }
            let links = try links(of: record, type, cascade, amid: deleted)
            if let (field, parent, _) = links.first, let parent, record.link(field) ?? parent != parent {
                // An undo restored the row where it had been, and another device has moved it since. That move saves it.
                let seen = CascadeMark.ParentLink(field: field.name, stamp: .zero)
                taken[name] = Taken(stamp: stamp, links: [], markedLink: seen)
                continue
            }
            var marked: Record = record.content
            marked.mark(links[0].field, with: CascadeMark(stamp: stamp, parent: nil))
            let link = CascadeMark.ParentLink(
                field: links[0].field.name, stamp: marked.cells[links[0].field.name]?.stamp ?? .zero)
            taken[name] = Taken(stamp: stamp, links: links, markedLink: link)
        }
        for name in all.map(\.name) {
            try session.records.trim()
            guard let own = taken[name], let record = try session.records[name] else { continue }
            for (field, parent, through) in own.links {
                var mark = CascadeMark(stamp: own.stamp, parent: parent)
                mark.parentMark = parent.flatMap { taken[$0]?.stamp }
                mark.markedLink = parent.flatMap { taken[$0]?.markedLink }
                mark.through = try through.flatMap { try link($0, of: parent) }
                try session.edit(record) { $0.mark(field, with: mark) }
            }
        }
    }

    /// A record that has escaped one cascade still has its mark, which would hold again once its parent is dead. If this
    /// deletion has not taken it, as when its row awaits a large value, the mark is overruled.
    private func keepUnseenRecords(below deleted: Set<String>) throws {
        var waiting: [String] = all.map(\.name)
        while let parent = waiting.popLast() {
            for name in try session.dependents.names(of: parent, .mark) where !deleted.contains(name) {
                guard let child = try session.records[name], !child.isDead, case let content = child.content,
                    content.cells.values.compactMap(\.mark).contains(where: {
                        $0.parent == parent && $0.stamp > content.existence.floor
                    })
                else { continue }
                try session.edit(child) { $0.keep() }
                waiting.append(name)
            }
        }
    }

    /// Each link to an owner that went too, or else the way that the cascade came.
    private func links(
        of record: LocalRecord, _ type: ModelType, _ cascade: EditLog.Note, amid deleted: Set<String>
    )
        throws -> [(field: Field, parent: String?, through: RelationshipProperty?)]
    {
        var links: [(field: Field, parent: String?, through: RelationshipProperty?)] = type.ownerLinks
            .compactMap {
                let field: Field = type.field($0)
                return record.link(field).flatMap { deleted.contains($0) ? (field, $0, nil) : nil }
            }
        guard links.isEmpty else { return links }
        let own: RelationshipProperty? = type.declared.owners.first { $0.inverse?.path == cascade.value.text }
        let parent: String? = try own.flatMap { try naming.name(ofRow: cascade.other, in: $0.destination) }
        if let own, !own.isToMany, !own.isOneToOne {
            // It was moved into a model that was never saved. A move elsewhere still saves it.
            links.append((type.field(own), parent, nil))
        } else {
            links.append((Record.ownerField, parent, own?.inverse.flatMap { $0.isToMany ? nil : $0 }))
        }
        return links
    }

    private func link(_ toOne: RelationshipProperty, of parent: String?) throws -> CascadeMark.ParentLink? {
        guard let field = session.types.models[toOne.owner.name]?.field(toOne),
            let cell = try session.records[parent]?.content[field]
        else { return nil }
        return CascadeMark.ParentLink(field: field.name, stamp: cell.stamp)
    }
}
