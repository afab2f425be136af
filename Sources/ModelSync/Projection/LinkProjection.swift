import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Works out the store's relationships from the records alone, whatever order they came in.
struct LinkProjection {
    /// One end of a one-to-one, in a record that has a row.
    private struct End: Hashable, Comparable {
        let record: LocalRecord
        let link: RelationshipProperty

        static func == (left: End, right: End) -> Bool {
            left.record === right.record && left.link === right.link
        }

        static func < (left: End, right: End) -> Bool {
            (left.record.name, left.link.name) < (right.record.name, right.link.name)
        }

        func hash(into hasher: inout Hasher) {
            hasher.combine(ObjectIdentifier(record))
        }
    }

    private let session: Session

    init(_ session: Session) {
        self.session = session
    }

    func write(_ record: LocalRecord) throws {
        guard let type = session.types.models[record.type] else {
            return try session.types.pairs[record.type].map { try write(pair: record, $0) } ?? ()
        }
        guard record.isShown || record.isLive, !type.modelClass.toOnes.isEmpty else { return }
        let columns: [SQLValue]? = try columns(of: record)
        for link in type.modelClass.toOnes {
            let name: String? = record.link(type.field(link))
            if columns != nil && link.isOneToOne {
                try match(around: End(record: record, link: link))
                continue
            }
            let target: Int64? = try columns == nil ? nil : session.shown(name, as: link.destination)?.row
            if let name, target == nil { try session.dependents.add(record.name, of: name, .link) }
            if let columns, columns[link.column].integer != target { try set(link, of: record, to: target) }
        }
    }

    private func write(pair record: LocalRecord, _ type: PairType) throws {
        guard let (owner, target) = type.ends(of: record.content) else {
            guard !record.isDead else { return }
            return try session.report(
                RecordProblem("it is malformed: it is a pair that lacks an end"), in: record.name,
                type: record.type, .projection)
        }
        let exists: Bool = try !(session.latestRecord(among: type.names(owner, target)) ?? record).isDead
        for name in [owner, target].compactMap(ModelType.releasedName)
        where !exists && record.content.existence.stamp.step > 0 {
            try session.dependents.add(record.name, of: name, .link)
        }
        let rows: [Int64?] = try [
            session.shown(owner, as: type.toMany.owner), session.shown(target, as: type.toMany.destination),
        ].map { $0?.row }
        if let first = rows[0], let second = rows[1] {
            return try session.transaction.setPair(type.toMany.edges, first, second, exists: exists)
        }
        for (name, row) in zip([owner, target], rows) where exists && row == nil {
            try session.dependents.add(record.name, of: name, .link)
        }
    }

    /// Matches up all the ends that claims connect to one. A claim counts from either end. Ends that name each other come
    /// first, then the latest claim, and then the lowest names.
    private func match(around start: End) throws {
        var present: [End: Int64?] = [:]
        var claims: [(end: End, target: End, isMutual: Bool, stamp: Stamp)] = []
        var waiting: [End] = [start]
        while let end = waiting.popLast() {
            guard present[end] == nil, let inverse = end.link.inverse else { continue }
            let partner: Int64? = try columns(of: end.record)?[end.link.column].integer
            present[end] = .some(partner)
            var others: [LocalRecord?] = [try session.record(ofRow: partner, in: inverse.owner)]
            var isMutual: Bool = false
            if let target = try session.shown(cell(of: end)?.value.link, as: inverse.owner) {
                let far = End(record: target, link: inverse)
                isMutual = cell(of: far)?.value.link == end.record.name
                claims.append((end, far, isMutual, cell(of: end)?.stamp ?? .zero))
                others.append(target)
            }
            if !isMutual {
                others += try session.dependents.names(of: end.record.name, .link).map {
                    try session.shown($0, as: inverse.owner)
                }
            }
            waiting += others.compactMap { $0.flatMap { $0.isShown ? End(record: $0, link: inverse) : nil } }
        }
        var partners: [End: End] = [:]
        claims.sort { ($0.isMutual ? 0 : 1, $1.stamp, $0.end) < ($1.isMutual ? 0 : 1, $0.stamp, $1.end) }
        for claim in claims where partners[claim.end] == nil && partners[claim.target] == nil {
            partners[claim.end] = claim.target
            partners[claim.target] = claim.end
        }
        for (end, old) in present.sorted(by: { $0.key < $1.key }) {
            let partner: LocalRecord? = partners[end]?.record
            if partner?.row != old { try set(end.link, of: end.record, to: partner?.row) }
            guard let name = cell(of: end)?.value.link, name != partner?.name else { continue }
            try session.dependents.add(end.record.name, of: name, .link)
        }
    }

    private func cell(of end: End) -> Cell? {
        session.types.models[end.record.type].flatMap { end.record.content[$0.field(end.link)] }
    }

    private func columns(of record: LocalRecord) throws -> [SQLValue]? {
        guard record.isShown, let row = record.row, let type = session.types.models[record.type] else {
            return nil
        }
        return try session.columns(ofRow: row, type)
    }

    private func set(_ link: RelationshipProperty, of record: LocalRecord, to target: Int64?) throws {
        guard let row = record.row else { return }
        try session.transaction.update(row, in: link.owner.table, columns: [link.column]) { _ in
            SQLValue(target)
        }
    }
}
