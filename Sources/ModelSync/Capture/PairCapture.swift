import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Turns the pairs that were made or removed into records.
struct PairCapture {
    private let naming: Naming

    private var session: Session { naming.session }

    init(_ naming: Naming) {
        self.naming = naming
    }

    /// A pair that went with one of its ends keeps its record, and comes back with that end.
    func capture(_ note: EditLog.Note, through end: RelationshipProperty) throws {
        guard
            let type = session.types.pairs.values.first(where: {
                $0.toMany === end || $0.toMany === end.inverse
            })
        else { return }
        let rows: [Int64] = type.toMany === end ? [note.row, note.other] : [note.other, note.row]
        try write(type, rows, exists: note.value.integer != 0, note.edit(session.stage))
        // Another model can take a deleted one's identity, and must not get its pairs.
        let ends: [LocalRecord?] = try zip(rows, [type.toMany.owner, type.toMany.destination]).map {
            try session.record(ofRow: $0, in: $1)
        }
        guard
            ends.contains(where: {
                $0.map { !$0.isShown && !$0.isDead && ModelType.releasedName($0.name) != nil } ?? false
            })
        else { return }
        try write(type, rows, exists: false, .weak())
    }

    /// Finds the pairs that are older than the log, or that a migration made of another kind of relationship.
    func captureUnrecorded() throws {
        for type in session.types.orderedPairs {
            let edges: Edges = type.toMany.edges
            let all: [[Int64]] = try session.reader.connection.rows(
                "SELECT \(edges.owner), \(edges.target) FROM \(edges.table)"
            ) { [$0.integer(at: 0), $0.integer(at: 1)] }
            for rows in all {
                try write(type, rows, exists: true, nil)
                try session.records.trim()
            }
        }
    }

    private func write(_ type: PairType, _ rows: [Int64], exists: Bool, _ edit: Edit?) throws {
        guard let owner = try naming.name(ofRow: rows[0], in: type.toMany.owner),
            let target = try naming.name(ofRow: rows[1], in: type.toMany.destination)
        else { return }
        let names: [String] = type.names(owner, target)
        let latest: LocalRecord? = try session.latestRecord(among: names)
        if let latest {
            session.touch(latest.name)
            guard let edit,
                edit.count > 1 || latest.content.existence.isDeleted == exists || (exists && latest.isDead)
            else { return }
            // A migration leaves what another device has done in the new version.
            guard edit != session.stage.weakEdit || latest.content.existence.stamp.version < edit.version
            else { return }
        }
        let record: LocalRecord =
            try session.records[names[0]] ?? LocalRecord(name: names[0], type.record(owner, target))
        let replaced: Stamp = latest?.content.latestExistenceStamp ?? .zero
        try session.edit(record) {
            $0.existence = Record.Existence(
                stamp: (edit ?? session.stage.weakEdit).stamp(after: replaced), isDeleted: !exists)
            $0.hasValues = true
        }
    }
}

extension Session {
    /// Of the records that can stand for one pair, the one that was made or removed last.
    func latestRecord(among names: [String]) throws -> LocalRecord? {
        try names.compactMap { try records[$0] }.max {
            $0.content.latestExistenceStamp < $1.content.latestExistenceStamp
        }
    }
}
