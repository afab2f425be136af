import SwiftData
import SyncMerge

/// Clears links that records still have and no row shows, where a user's edit would otherwise bring them to light.
struct LinkWithdrawal {
    private let session: Session

    init(_ session: Session) {
        self.session = session
    }

    /// A claim that lost a one-to-one would win as soon as the user cleared the winner.
    func clearRivals(for link: RelationshipProperty, of record: LocalRecord, _ edit: Edit) throws {
        guard let inverse = link.inverse, let type = session.types.models[record.type],
            let rivalType = session.types.models[inverse.owner.name]
        else { return }
        let field: Field = rivalType.field(inverse)
        for name in try session.dependents.names(of: record.name, .link) where name != record.link(type.field(link)) {
            guard let rival = try session.shown(name, as: inverse.owner), !rival.isDead, rival.link(field) == record.name,
                let row = rival.row, try session.columns(ofRow: row, rivalType)?[inverse.column].isNull == true
            else { continue }
            try session.edit(rival) { $0.write([(field, .null)], edit) }
        }
    }

    /// A model that is made again with a deleted one's identity does not get that one's relationships.
    ///
    /// `sparingOwn` if it was made before this device heard of the deletion, so that its unseen links are the new model's.
    func clearLinks(to successor: LocalRecord, sparingOwn: Bool) throws {
        guard let successorType = session.types.models[successor.type] else { return }
        var names: [String] = try session.dependents.names(of: successor.name, .link)
        if successor.isShown, let row = successor.row {
            names += try RowRemoval(session).pairs(of: [(row, successor.name)], successorType)
            for link in successorType.modelClass.relationships.compactMap(\.inverse) where !link.isToMany {
                names += try session.reader.owners(of: [row], through: [link.edges]).compactMap {
                    try session.record(ofRow: $0, in: link.owner)?.name
                }
            }
        }
        for name in names {
            guard let record = try session.records[name], record.isLive, !sparingOwn || !record.flags.contains(.isUnseen)
            else { continue }
            guard let type = session.types.models[record.type] else {
                if session.types.pairs[record.type] != nil { try session.edit(record) { $0.setDeleted(true, .weak()) } }
                continue
            }
            for link in type.modelClass.toOnes
            where !type.ownerLinks.contains(link) && record.link(type.field(link)) == successor.name {
                try session.edit(record) { $0.write([(type.field(link), .null)], .weak()) }
            }
        }
    }
}
