import SwiftData
import SyncMerge

/// Brings the rows into line with the records that have changed.
struct Projection {
    /// What the transaction has taken in.
    enum Occasion {
        /// Only this device's own edits.
        case local
        /// Some of what the server has. The rest may overrule a deletion, or explain a row that seems to be left behind,
        /// so no row goes and nothing is rescued yet.
        case partOfDownload
        case endOfDownload
    }

    private let session: Session

    init(_ session: Session) {
        self.session = session
    }

    func run(_ occasion: Occasion) throws {
        let postponed: [String] = occasion == .endOfDownload ? try session.backlog.takePostponed() : []
        for name in postponed { session.touch(name) }
        var leaving = TouchedRecords()
        while case var batch = session.takeTouched(), !batch.names.isEmpty {
            try judge(&batch)
            var linking: TouchedRecords = batch
            try forEach(batch.names) { record in
                guard try RowProjection(session).write(record) else { return }
                for name in try session.dependents.takeLinks(to: record.name) { linking.insert(name) }
            }
            try forEach(linking.names, LinkProjection(session).write)
            try forEach(linking.names) { record in
                if record.isDead && record.isShown { leaving.insert(record.name) }
                try Rescue(session, acts: occasion != .partOfDownload).review(record)
            }
        }
        guard occasion == .endOfDownload else { return try leaving.names.forEach(session.backlog.postpone) }
        try remove(leaving.names)
        try forEach(postponed) { record in
            guard record.flags.contains(.isUnseen), !record.isUnsent, record.awaited == nil else { return }
            record.flags.remove(.isUnseen)
            session.records.save(record)
        }
    }

    private func forEach(_ names: [String], _ body: (LocalRecord) throws -> Void) throws {
        for name in names {
            try session.records.trim()
            try session.records[name].map(body)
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
                guard let mark = cell.mark, let parent = mark.parent, mark.parentMark != nil || mark.through != nil
                else { continue }
                try session.dependents.add(record.name, of: parent, .mark)
            }
            try session.setDead(record, deadness.isDead(content))
        }
    }

    private func remove(_ names: [String]) throws {
        var rows: [String: [(row: Int64, name: String)]] = [:]
        try forEach(names) { record in
            guard record.isDead, record.isShown, let row = record.row, session.types.models[record.type] != nil
            else { return }
            rows[record.type, default: []].append((row, record.name))
            record.flags.remove(.isShown)
            session.records.save(record)
        }
        guard !rows.isEmpty else { return }
        let dependents: [String] = try RowRemoval(session).remove(session.types.orderedModels.map { ($0, rows[$0.name] ?? []) })
        try forEach(dependents, LinkProjection(session).write)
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
        if record.isDead && !isDead && record.flags.contains(.hasLargeValues) { record.flags.insert(.serverLacksValues) }
        record.flags.set(.isDead, isDead)
        record.deadSince = keepsValues ? try now : nil
        record.repairs = 0
        records.save(record)
    }
}
