import OrderingCore
import SwiftData

extension OrderedList {
    public func _assign(_ elements: [Element]) {
        guard prepareOwner(for: elements) else { return }
        change { session in
            guard let session else { return assign(elements, shown: nil, nil) }
            session.releaseHeldRows(of: list)
            let order: ListOrder = trueOrder(session)
            let live: [Element] = withoutDeleted(elements, from: order, session)
            let unseen: Set<ObjectIdentifier> = itemsUnseen(
                by: live, hadDeleted: live.count < elements.count, in: order, session)
            let shown: [Row]? = unseen.isEmpty ? nil : order.rows.filter { !unseen.contains($0.itemID) }
            assign(live, shown: shown, order: order, session)
            noteAssigned(live, session)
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
            ElementCache.identities(of: elements), in: before.map(\.itemID))
        // With nothing to admit, nothing can change the order that the items were matched with.
        if let order, !matches.contains(nil) {
            return ListEditor.lend(order, shown: selection.shown(in: order), session: session) {
                $0.keep(matches.compactMap { $0 }, of: before)
            }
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
        guard let shown else { return withEditor(session) { $0.assign(items) } }
        handOverwrittenRowToSource(of: items, shown: shown, session)
        withEditor(session) {
            $0.assign(ArrayChange.rebasing(items, from: shown, onto: $0.rows.mapAll { copy $0 }))
        }
    }

    /// The caller has an array of these items, as if it had read them.
    func noteAssigned(_ elements: [Element], _ session: ListSession?) {
        session?.shown.note(ElementCache(elements), of: list)
    }

    /// An array less the rows that have been deleted since it was read. A deleted item that is new to the list is wanted.
    private func withoutDeleted(_ elements: [Element], from order: ListOrder, _ session: ListSession)
        -> [Element]
    {
        let isCurrent: Bool = session.traits.keepsModelsCurrent
        guard !isCurrent || elements.contains(where: { $0.isDeleted || $0.modelContext !== session.context })
        else {
            return elements
        }
        let present: [ObjectIdentifier] = order.rows.mapAll { $0.itemID }
        let absent: Set<ObjectIdentifier> = Set(ElementCache.identities(of: elements)).subtracting(present)
        guard !absent.isEmpty else { return elements }
        var former: Set<ObjectIdentifier> = Set(session.shown.snapshots(of: list).lazy.flatMap(\.items))
        former.formUnion(order.unshown.lazy.map(\.itemID))
        // After `$songs.delete(song)`, the present rows and the song are a request to have it back.
        let deletions: (items: Set<ObjectIdentifier>, array: ShownArrays.Snapshot?) = session.shown.deletions(
            from: list)
        if (deletions.array as? ElementCache<Element>)?.sharesStorage(with: elements) == true
            || ElementCache.identities(of: elements).filter({ !deletions.items.contains($0) }) != present
        {
            former.formUnion(deletions.items)
        }
        return elements.filter { element in
            guard absent.contains(ObjectIdentifier(element)) else { return true }
            let isFormer: Bool = former.contains(ObjectIdentifier(element))
            guard !element.isDeleted && !(isFormer && element.modelContext == nil) else { return !isFormer }
            guard !local(element, session).wasRemoved(from: session.context) else { return false }
            // Apple's model does not show that another context has deleted it.
            return isCurrent || !isFormer || !element.persistentModelID.wasSaved
                || list.form.owned?.refresh(item: element, in: session) == true
        }
    }

    /// The items that an array lacks only because they joined the list after it was read.
    ///
    /// That is certain of a row that no array has had. One that was handed out, to a view perhaps, counts only if the
    /// array lacks exactly what has joined since an earlier one, and cannot have been made by filtering the present rows.
    private func itemsUnseen(
        by elements: [Element], hadDeleted: Bool, in order: ListOrder, _ session: ListSession
    )
        -> Set<ObjectIdentifier>
    {
        let snapshots: [ShownArrays.Snapshot] = session.shown.snapshots(of: list)
        guard let latest = snapshots.first, snapshots.count > 1 || latest !== order.elements else {
            return []
        }
        let present: [ObjectIdentifier] = order.rows.mapAll { $0.itemID }
        let given: [ObjectIdentifier] = ElementCache.identities(of: elements)
        let own: [ObjectIdentifier] = order.newcomers.map(\.itemID)
        let missing: Set<ObjectIdentifier> = Set(present).subtracting(given).subtracting(own)
        guard !missing.isEmpty else { return [] }
        let wanted: Set<ObjectIdentifier> = Set(given)
        var rest: ArraySlice<ObjectIdentifier> = given[...]
        for item in present where item == rest.first { rest.removeFirst() }
        let isFilter: Bool = rest.isEmpty && !hadDeleted
        for case let snapshot as ElementCache<Element> in snapshots {
            let shown: Set<ObjectIdentifier> = Set(snapshot.items)
            let isCopy: Bool = !elements.isEmpty && snapshot.sharesStorage(with: elements)
            guard isCopy || !isFilter, hadDeleted || !shown.isDisjoint(with: wanted) else { continue }
            if missing == Set(present).subtracting(shown).subtracting(own) { return missing }
        }
        return wanted.isDisjoint(with: latest.items) ? [] : missing.subtracting(latest.items)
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
