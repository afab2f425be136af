import SwiftData

// The steps that the public edits share.
extension OrderedList {
    /// Runs `body` as one edit of the list's context.
    func change(_ body: (ListSession?) -> Void) {
        guard let session = list.session else { return body(nil) }
        session.edit(list) { body(session) }
    }

    func edit(_ body: (ListEditor) -> Void) {
        change { withEditor($0, body: body) }
    }

    /// Lends an editor whose order has the shown rows, and any rows that some items or an anchor have in the list.
    func withEditor(
        _ session: ListSession?, naming items: [AnyObject] = [], anchor: RowName? = nil,
        body: (ListEditor) -> Void
    ) {
        var order: ListOrder =
            session.flatMap {
                $0.held.isIdle ? list.form.keptOrder(of: list.owner, adding: items, in: $0) : nil
            }
            ?? order(session, isForEdit: true)
        var shown: ShownRows = selection.shown(in: order)
        if selection.page != nil && !order.isKept && list.form.isIndexed {
            let holders = Set<ObjectIdentifier>(shown.map { order.rows[$0].holderID })
            let isOutside: Bool = (items + [anchor?.item].compactMap { $0 }).contains { item in
                (list.form.holders(ofItem: item, atMost: .max) ?? []).contains {
                    !holders.contains(ObjectIdentifier($0)) && list.has($0)
                        && (list.form.owned != nil || Self.element($0).modelContext != nil)
                }
            }
            if isOutside {
                order = wholeOrder(session)
                shown = selection.shown(in: order)
            }
        }
        ListEditor.lend(order, shown: shown, session: session, to: body)
    }

    /// The whole list, or only its last row if it need not be loaded.
    ///
    /// Each fetch of the last row looks through the rows that are not saved yet. Once that has cost as much as
    /// loading the list would, the list is loaded.
    func endForAppending(_ items: [AnyObject], _ session: ListSession?) -> OrderedList {
        let whole = OrderedList(list: list)
        guard let session, let source = pageSource(session) else { return whole }
        let before: Int = session.pages.noteAppend(of: items.count, endingWith: items.last.map(Self.element))
        let isDue: Bool =
            before >= 32 && before.leadingZeroBitCount != (before + items.count).leadingZeroBitCount
        return isDue && source.count ?? 0 <= before * before ? whole : whole.lastPage(limit: 1)
    }

    func move(_ names: [RowName], isOrdered: Bool, to destination: Destination) {
        // Relating a model whose deletion was saved would insert it again.
        let live: [RowName] = names.filter {
            $0.item.map(Self.element).map { !$0.isDeleted && !$0.wasRemoved(from: list.context) } ?? false
        }
        admitting(live.compactMap(\.item).map(Self.element)) { items, session in
            let admitted = Set<ObjectIdentifier>(items.map(ObjectIdentifier.init))
            let names: [RowName] = live.filter {
                $0.item.map { admitted.contains(ObjectIdentifier($0)) } ?? false
            }
            withEditor(session, naming: items, anchor: destination.anchor) { editor in
                let gap: Int = destination.gap(in: editor, isPage: selection.page != nil)
                editor.move(isOrdered ? names : inListOrder(names), to: gap)
            }
        }
    }

    func remove(_ names: [RowName], deleting: Bool) {
        edit { editor in
            let offsets: [Int] = editor.order.offsets(named: names).filter(editor.shown.includes)
            if deleting { delete(offsets, with: editor) } else { editor.writer.remove(offsets) }
        }
    }

    func delete(_ offsets: [Int], with editor: ListEditor) {
        let rows: [Row] = offsets.map { editor.rows[$0] }
        guard !rows.isEmpty else { return }
        if let session = editor.session {
            for row in rows { CycleGuard(session: session).cutCycle(through: row.item) }
        }
        editor.writer.remove(
            list.form.repetition == .any ? editor.order.offsets(named: rows.map { .item($0.item) }) : offsets)
        for row in rows { editor.order.watch?.removeItem(of: row) }
        guard let session = editor.session else { return }
        session.held.passingOver(in: session.context) {
            for item in rows.map({ Self.element($0.item) }) where !item.isDeleted {
                session.shown.noteDeletion(of: item, from: list)
                ItemDeletion(session: session).delete(item: item)
            }
        }
    }
}
