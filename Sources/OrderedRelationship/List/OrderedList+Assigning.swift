import OrderingCore
import SwiftData

extension OrderedList {
    public func _assign(_ elements: [Element]) {
        guard prepareOwner(for: elements) else { return }
        change { session in
            guard let session else { return assign(elements, shown: nil, nil) }
            session.releaseHeldRows(of: list)
            let order: ListOrder = trueOrder(session)
            guard elements.count != order.rows.count || !keepIfAllMatch(elements, in: order, session) else {
                return
            }
            let live: [Element] = withoutLeavers(elements, from: order, session)
            let unseen: Set<ObjectIdentifier> = itemsUnseen(
                by: live, hadLeavers: live.count < elements.count, in: order, session)
            let shown: [Row]? = unseen.isEmpty ? nil : order.rows.filter { !unseen.contains($0.itemID) }
            assign(live, shown: shown, order: order, session)
        }
    }

    /// Makes the list hold some items.
    ///
    /// - Parameters:
    ///   - elements: The new array.
    ///   - shown: The rows that the array started as, if they may not be the list's. No other row is removed.
    ///   - known: The list's order, if the caller has it.
    ///   - session: The list's session.
    func assign(_ elements: [Element], shown: [Row]?, order known: ListOrder? = nil, _ session: ListSession?)
    {
        let order: ListOrder? = shown == nil ? known ?? wholeOrder(session) : nil
        let before: [Row] = shown ?? order?.rows.mapAll { copy $0 } ?? []
        let matches: [Int?] = Occurrences.match(
            elements.identities, in: before.map(\.itemID))
        if let order, !matches.contains(nil) {
            return keep(matches, of: before, in: order, as: elements, session)
        }
        var items: [AnyObject] = elements.map { $0 }
        let new: [Element] = elements.indices.filter { matches[$0] == nil }.map { elements[$0] }
        // Dropping only the item would still remove the row that it was written over.
        guard
            !new.contains(where: {
                $0.modelContext === session?.context && list.form.makesCycle($0, in: list.owner)
            })
        else { return }
        var admitted: ArraySlice<AnyObject?> = admit(new, session)[...]
        items = zip(items, matches).compactMap { $1 == nil ? admitted.removeFirst() : $0 }
        if list.form.repetition != .any {
            items = ArrayChange.swappingOverwritten(items, was: before.map(\.item))
        }
        // The caller has an array of these items, as if it had read them.
        defer { session?.shown.note(ElementCache(items.map(Self.element)), of: list) }
        guard let shown else { return withEditor(session) { $0.assign(items) } }
        handOverwrittenRowToSource(of: items, shown: shown, session)
        withEditor(session) {
            $0.assign(ArrayChange.rebasing(items, from: shown, onto: $0.rows.mapAll { copy $0 }))
        }
    }

    /// Assigns an array whose every item has a row, or returns false.
    private func keepIfAllMatch(_ elements: [Element], in order: ListOrder, _ session: ListSession) -> Bool {
        let rows: [Row] = order.rows.mapAll { copy $0 }
        let matches: [Int?] = Occurrences.match(elements.identities, in: rows.map(\.itemID))
        guard !matches.contains(nil) else { return false }
        keep(matches, of: rows, in: order, as: elements, session)
        return true
    }

    /// With nothing to admit, nothing can change the order that the items were matched with.
    private func keep(
        _ matches: [Int?], of rows: [Row], in order: ListOrder, as elements: [Element],
        _ session: ListSession?
    ) {
        ListEditor.lend(order, shown: selection.shown(in: order), session: session) {
            $0.keep(matches.compactMap { $0 }, of: rows)
        }
        session?.shown.note(ElementCache(elements), of: list)
    }

    /// After `a.songs[0] = b.songs[3]`, the row that was overwritten takes the place that the other leaves in `b`.
    private func handOverwrittenRowToSource(of items: [AnyObject], shown: [Row], _ session: ListSession?) {
        guard let form = list.form.owned, form.repetition == .once, items.count == shown.count else { return }
        let changed: [Int] = items.indices.filter { items[$0] !== shown[$0].item }
        guard changed.count == 1, list.has(shown[changed[0]].holder),
            let holder = form.holders(ofItem: items[changed[0]], atMost: 1)?.first,
            let owner = form.owner(of: holder), owner !== list.owner, !form.isDeleted(owner: owner)
        else { return }
        OrderedList(list: ListReference(form: form, owner: owner))
            .insert(Self.element(shown[changed[0]].item), before: Self.element(items[changed[0]]))
    }
}
