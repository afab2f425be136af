/// Brings back the records that a cascade deleted through a link that another device had changed.
///
/// Say that one device moves an entry from list P to list Q, while another deletes P. The entry's cause names P and
/// its `container`. Once the two are merged, `container` names Q, so the cause does not hold: the entry lives, and
/// lists that deletion as spared. Its item's cause names the entry, which is now spared of that deletion, so the item
/// lives too. Every device applies the rule to what it has, and a deletion that was overruled stays so.
final class Revival {
    private var waiting: [(name: String, isSpared: Bool)] = []
    /// Other holders count only once a download has ended, since the rest of it may delete them too.
    private var hasDownloadEnded: Bool = false

    /// Has a record looked at before the transaction ends. `isSpared` overrules all its causes.
    func check(_ name: String, isSpared: Bool = false) {
        waiting.append((name, isSpared))
    }

    /// Overrules the causes of a record that do not hold, and has the records below it looked at.
    func judge(_ record: inout LocalRecord, isSpared: Bool = false, in session: Session) throws {
        let holders: OtherHolders = OtherHolders(session: session)
        let void: [RecordContent.Cause] = try record.content.causes.filter {
            try isSpared || !Self.holds($0, of: record, session.records)
                || (hasDownloadEnded && holders.spare(record, from: $0))
        }
        if let first = void.first {
            record.content.causes.removeAll(where: void.contains)
            record.content.isDeleted = !record.content.causes.isEmpty
            record.markUnsent()
            if record.content.isPair {
                record.note(
                    LocalRecord.existence, Change(id: first.deletion, origin: first.deletion, time: 0))
            } else {
                record.content.spared += void.map(\.deletion)
            }
        }
        if !hasDownloadEnded
            && record.content.causes.contains(where: { holders.couldSpare(record, from: $0) })
        {
            try session.records.noteLeaving(record.name)
        }
    }

    /// Has the records below one looked at, if it says anything about their causes.
    func checkChildren(of record: LocalRecord, _ type: ModelType, in session: Session) throws {
        let content: RecordContent = record.content
        for name in OtherHolders(session: session).held(by: record, type) { check(name) }
        guard
            content.isDeleted
                ? type.modelClass.toOnes.contains(where: { $0.cascades && !$0.isOneToOne })
                : !content.spared.isEmpty
        else { return }
        for name in try session.records.names(below: record.name) { check(name) }
    }

    /// Looks again at the records that the download has left deleted.
    func endDownload(in session: Session) throws {
        guard !session.types.heldEnds.isEmpty else { return }
        hasDownloadEnded = true
        for name in try session.records.leavingNames() { check(name) }
        try run(in: session)
    }

    func run(in session: Session) throws {
        while let (name, isSpared) = waiting.popLast() {
            guard let old = try session.records.record(named: name), session.types.knows(old.content.type)
            else { continue }
            var record: LocalRecord = old
            try judge(&record, isSpared: isSpared, in: session)
            if record.content != old.content {
                try RowUpdater(session: session).save(&record, replacing: old)
            }
        }
    }

    private static func holds(_ cause: RecordContent.Cause, of record: LocalRecord, _ records: RecordTable)
        throws -> Bool
    {
        guard cause.linkHolds(in: record.content) else { return false }
        // A parent that lives may only be waiting for its own deletion to arrive.
        guard let parent = try records.record(named: cause.parent)?.content else { return true }
        guard parent.isDeleted else { return !parent.spared.contains(cause.deletion) }
        return cause.parentLink.flatMap { parent.fields[$0] }.map { $0.link == record.name } ?? true
    }
}
