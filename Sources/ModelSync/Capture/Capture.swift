import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

/// Turns the edits in a store's log into cells.
struct Capture {
    private static let batchCount: Int = 1_000

    private let session: Session
    private let includesUnrecordedRows: Bool

    /// A ``SchemaAdoption`` also looks for the rows and pairs that are older than the log.
    init(_ session: Session, includingUnrecordedRows: Bool) {
        self.session = session
        includesUnrecordedRows = includingUnrecordedRows
    }

    func run() throws {
        guard try includesUnrecordedRows || !session.log.isEmpty else { return }
        var all: [RowEdits] = try RowEdits.take(in: session)
        if includesUnrecordedRows { all += try unrecordedRows(besides: all) }
        let naming = try Naming(all, in: session)
        let rows = RowCapture(naming)
        var deletions = DeletionCapture(naming)
        var duplicates: [(place: Int, name: String)] = []
        // A model that was made again with an identity comes after the deletion of its predecessor, and of that one's pairs.
        var successors: [Int] = []
        for place in all.indices {
            if place.isMultiple(of: Self.batchCount) { try decodeRecords(from: place, naming) }
            let values = try RowValues(all[place], in: session)
            if values.columns != nil && naming.shared.contains(place) {
                successors.append(place)
            } else if case .deleted(let name, let edit) = try rows.capture(values, at: place) {
                deletions.add(name, edit, cascade: all[place].cascade)
            }
            try session.records.trim()
        }
        try deletions.run()
        let pairs = PairCapture(naming)
        for edits in all {
            for (end, note) in edits.pairs { try pairs.capture(note, through: end) }
            try session.records.trim()
        }
        for place in successors {
            let outcome: RowCapture.Outcome = try rows.capture(RowValues(all[place], in: session), at: place)
            if case .duplicate(let name) = outcome { duplicates.append((place, name)) }
            try session.records.trim()
        }
        if includesUnrecordedRows { try pairs.captureUnrecorded() }
        for (place, name) in duplicates { try removeDuplicate(all[place], of: name) }
    }

    private func decodeRecords(from start: Int, _ naming: Naming) throws {
        let places: [Int] = naming.all.indices.dropFirst(start).prefix(Self.batchCount).filter {
            !naming.isNew($0)
        }
        session.records.decode(try places.compactMap { try session.records[naming.names[$0]] })
    }

    private func unrecordedRows(besides noted: [RowEdits]) throws -> [RowEdits] {
        let known = Set<Naming.Key>(noted.lazy.map { Naming.Key($0.type, $0.row) })
        return try session.types.orderedModels.flatMap { type in
            try session.records.table.unrecordedRows(of: type.modelClass.table.quotedName, type: type.name)
                .filter { known.isEmpty || !known.contains(Naming.Key(type, $0)) }.map {
                    RowEdits(type, row: $0)
                }
        }
    }

    /// What referred to the duplicate now names the record, so the projection points it at that one's row.
    private func removeDuplicate(_ edits: RowEdits, of name: String) throws {
        guard let kept = try session.records[name]?.row else { return }
        try session.transaction.handOverUnnamed(from: edits.row, to: kept, in: edits.type.modelClass.table)
        for dependent in try RowRemoval(session).remove([(edits.type, [(edits.row, name)])]) {
            session.touch(dependent)
        }
    }
}
