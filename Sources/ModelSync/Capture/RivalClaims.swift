import SwiftData
import SyncMerge

/// The records that claim an end of a one-to-one, and lost it to another.
struct RivalClaims {
    private let session: Session

    init(_ session: Session) {
        self.session = session
    }

    /// Comes with each edit of the end. Without it, a rival would win as soon as the user cleared the winner.
    func withdraw(on link: RelationshipProperty, of record: LocalRecord, _ edit: Edit) throws {
        guard let inverse = link.inverse, let type = session.types.models[record.type],
            let rivalType = session.types.models[inverse.owner.name]
        else { return }
        let field: Field = rivalType.field(inverse)
        for name in try session.dependents.names(of: record.name, .link)
        where name != record.link(type.field(link)) {
            guard let rival = try session.shown(name, as: inverse.owner), !rival.isDead,
                rival.link(field) == record.name,
                let row = rival.row,
                try session.columns(ofRow: row, rivalType)?[inverse.column].isNull == true
            else { continue }
            try session.edit(rival) { $0.write([(field, .null)], edit) }
        }
    }
}
