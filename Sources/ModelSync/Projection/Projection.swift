import SwiftData
import SyncMerge

/// Brings the rows into line with the records that have changed.
struct Projection {
    /// What the transaction has taken in.
    enum Occasion {
        /// Only this device's own edits.
        case local
        /// Some of what the server has. The rest may overrule a deletion, or explain a row that seems to be left behind,
        /// so no row goes and no deletion is taken back yet.
        case partOfDownload
        case endOfDownload
    }

    private static let batchCount: Int = 1_000

    private let session: Session

    init(_ session: Session) {
        self.session = session
    }

    /// A deletion that takes one of the rows `edited`, whose relationships have unsaved changes, waits for a later download.
    func run(_ occasion: Occasion, sparing edited: [UnsavedLinks.Row] = []) throws {
        for name in occasion == .endOfDownload ? try session.backlog.takePostponed() : [] {
            session.touch(name)
        }
        var leaving = TouchedRecords()
        while case var batch = session.takeTouched(), !batch.names.isEmpty {
            try judge(&batch)
            var linking: TouchedRecords = batch
            try forEach(batch.names) { record in
                let isInserted: Bool = try RowProjection(session).write(record)
                try ValueRepair(session).answer(for: record)
                guard isInserted else { return }
                for name in try session.dependents.takeLinks(to: record.name) { linking.insert(name) }
            }
            try forEach(linking.names, LinkProjection(session).write)
            try forEach(linking.names) { record in
                if record.isDead && record.isShown { leaving.insert(record.name) }
                try DeletionReview(session, acts: occasion != .partOfDownload).review(record)
            }
        }
        guard occasion == .endOfDownload else { return try leaving.names.forEach(session.backlog.postpone) }
        let waiting: Set<String> =
            try edited.isEmpty ? [] : names(among: leaving.names, deletedAlongWith: edited)
        try waiting.forEach(session.backlog.postpone)
        try remove(leaving.names.filter { !waiting.contains($0) })
    }

    /// No name is given twice.
    private func forEach(_ names: [String], _ body: (LocalRecord) throws -> Void) throws {
        for start in stride(from: 0, to: names.count, by: Self.batchCount) {
            try session.records.trim()
            let batch: [LocalRecord] = try names[start...].prefix(Self.batchCount).compactMap {
                try session.records[$0]
            }
            session.records.decode(batch)
            try batch.forEach(body)
        }
    }

    /// Works out which of some records are dead, and adds those whose marks depend on them.
    private func judge(_ batch: inout TouchedRecords) throws {
        var deadness: Deadness = session.makeDeadness()
        var waiting: [String] = batch.names.filter(batch.affectsChildren)
        while let parent = waiting.popLast() {
            for child in try session.dependents.names(of: parent, .mark) where !batch.affectsChildren(child) {
                batch.insert(child, affectingChildren: true)
                waiting.append(child)
            }
        }
        try forEach(batch.names) { record in
            let content: Record = record.content
            for cell in content.cells.values {
                guard let mark = cell.mark, let parent = mark.parent,
                    mark.parentMark != nil || mark.through != nil
                else { continue }
                try session.dependents.add(record.name, of: parent, .mark)
            }
            try session.setDead(record, deadness.isDead(content))
        }
    }

    private func names(among leaving: [String], deletedAlongWith rows: [UnsavedLinks.Row]) throws -> Set<
        String
    > {
        var waiting: [String] = try rows.compactMap { row in
            try session.types.models[row.entity].flatMap { try session.records.record(ofRow: row.number, $0) }
                .flatMap { $0.isDead && $0.isShown ? $0.name : nil }
        }
        guard !waiting.isEmpty else { return [] }
        var neighbours: [String: [String]] = [:]
        try forEach(leaving) { record in
            for parent in record.content.cells.values.compactMap(\.mark?.parent) {
                neighbours[parent, default: []].append(record.name)
                neighbours[record.name, default: []].append(parent)
            }
        }
        var found = Set(waiting)
        while let name = waiting.popLast() {
            waiting += neighbours[name, default: []].filter { found.insert($0).inserted }
        }
        return found
    }

    /// Takes away the rows of those records that are dead.
    func remove(_ names: [String]) throws {
        var rows: [String: [(row: Int64, name: String)]] = [:]
        try forEach(names) { record in
            guard record.isDead, record.isShown, let row = record.row,
                session.types.models[record.type] != nil
            else { return }
            rows[record.type, default: []].append((row, record.name))
            record.flags.remove(.isShown)
            session.records.save(record)
        }
        guard !rows.isEmpty else { return }
        let dependents: [String] = try RowRemoval(session).remove(
            session.types.orderedModels.map { ($0, rows[$0.name] ?? []) })
        var unique = TouchedRecords()
        for name in dependents { unique.insert(name) }
        try forEach(unique.names, LinkProjection(session).write)
    }
}

extension Session {
    func makeDeadness() -> Deadness {
        Deadness { [records] in try records[$0]?.content }
    }

    func setDead(_ record: LocalRecord, _ isDead: Bool) throws {
        let keepsValues: Bool = isDead && record.hasValues && !record.type.utf8.contains(UInt8(ascii: "."))
        guard isDead != record.isDead || keepsValues != (record.deadSince != nil) else { return }
        // The server may have reclaimed its large values meanwhile, and an upload sends those that it lacks.
        if record.isDead && !isDead && record.flags.contains(.hasLargeValues)
            && !record.flags.contains(.serverHasValues)
        {
            record.flags.insert(.serverLacksValues)
        }
        record.flags.set(.isDead, isDead)
        record.deadSince = keepsValues ? try now : nil
        record.repairs = 0
        records.save(record)
    }
}
