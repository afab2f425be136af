import SwiftData

// What an assigned array lacks, or has too much, only because the list has changed since it was read.
extension OrderedList {
    /// An array less the rows that have been deleted, or moved away by others, since it was read.
    ///
    /// An item that is new to the list is wanted even if it is deleted. So is one that the caller took out, or that
    /// others moved away, if the array is just the present rows and that item.
    func withoutLeavers(_ elements: [Element], from order: ListOrder, _ session: ListSession) -> [Element] {
        let snapshots: [ShownArrays.Snapshot] = session.shown.snapshots(of: list)
        let isUnchanged: Bool = snapshots.count == 1 && snapshots[0] === order.elements
        guard
            !isUnchanged || elements.contains(where: { $0.isDeleted || $0.modelContext !== session.context })
        else { return elements }
        let present: [ObjectIdentifier] = order.rows.mapAll { $0.itemID }
        let given: [ObjectIdentifier] = elements.identities
        let absent: Set<ObjectIdentifier> = Set(given).subtracting(present)
        guard !absent.isEmpty else { return elements }
        var former: Set<ObjectIdentifier> = absent.intersection(snapshots.lazy.flatMap(\.items))
        former.formUnion(order.unshown.lazy.map(\.itemID))
        let deleted: Set<ObjectIdentifier> = absent.intersection(session.shown.deletedItems(of: list))
        former.formUnion(deleted)
        let isCopy: Bool = snapshots.contains {
            ($0 as? ElementCache<Element>)?.elements.sharesStorage(with: elements) == true
        }
        let asksForLeavers: Bool =
            !isCopy && given.filter { !absent.contains($0) || !former.contains($0) } == present
        if asksForLeavers { former.subtract(deleted) }
        let placed: Set<ObjectIdentifier> = session.shown.placedItems(of: list)
        // In any other array such an item may have been written over a row, which leaving it out would remove.
        let dropped: Set<ObjectIdentifier> = Set(present).subtracting(given)
        let isStaleCopy: Bool =
            !asksForLeavers
            && snapshots.contains { !absent.isDisjoint(with: $0.items) && dropped.isDisjoint(with: $0.items) }
        return elements.filter { element in
            guard absent.contains(ObjectIdentifier(element)) else { return true }
            guard former.contains(ObjectIdentifier(element)) else {
                return !local(element, session).wasRemoved(from: session.context)
            }
            guard exists(element, session) else { return false }
            return !isStaleCopy || placed.contains(ObjectIdentifier(element)) || !wasMovedAway(element)
        }
    }

    /// The items that an array lacks only because they joined the list after it was read, other than by its own edits.
    ///
    /// That is certain of a row that no array has had. One that was handed out, to a view perhaps, counts only if the
    /// array lacks exactly what has joined since an earlier one, and cannot have been made by filtering the present rows.
    func itemsUnseen(
        by elements: [Element], hadLeavers: Bool, in order: ListOrder, _ session: ListSession
    )
        -> Set<ObjectIdentifier>
    {
        let snapshots: [ShownArrays.Snapshot] = session.shown.snapshots(of: list)
        guard let latest = snapshots.first, snapshots.count > 1 || latest !== order.elements else {
            return []
        }
        let present: [ObjectIdentifier] = order.rows.mapAll { $0.itemID }
        let given: [ObjectIdentifier] = elements.identities
        let missing: Set<ObjectIdentifier> = Set(present).subtracting(given)
        guard !missing.isEmpty else { return [] }
        let wanted = Set<ObjectIdentifier>(given)
        let placed: Set<ObjectIdentifier> = session.shown.placedItems(of: list)
        var rest: ArraySlice<ObjectIdentifier> = given[...]
        for item in present where item == rest.first { rest.removeFirst() }
        let isFilter: Bool = rest.isEmpty && !hadLeavers
        for case let snapshot as ElementCache<Element> in snapshots {
            let shown = Set<ObjectIdentifier>(snapshot.items)
            let isCopy: Bool = !elements.isEmpty && snapshot.elements.sharesStorage(with: elements)
            guard isCopy || !isFilter, hadLeavers || !shown.isDisjoint(with: wanted) else { continue }
            if missing == Set(present).subtracting(shown) { return missing.subtracting(placed) }
        }
        return wanted.isDisjoint(with: latest.items)
            ? [] : missing.subtracting(latest.items).subtracting(placed)
    }

    private func exists(_ element: Element, _ session: ListSession) -> Bool {
        guard !element.isDeleted, element.modelContext != nil else { return false }
        // Apple's model does not show that another context has deleted it.
        return session.traits.keepsModelsCurrent || !element.persistentModelID.wasSaved
            || list.form.owned?.refresh(item: element, in: session) == true
    }

    /// Whether an item that has one place is saved in a list, which is not this one since it has no row here.
    private func wasMovedAway(_ element: Element) -> Bool {
        guard let form = list.form.owned, form.repetition == .once,
            let holder = form.holders(ofItem: element, atMost: 1)?.first as? any PersistentModel,
            let owner = form.owner(of: holder)
        else { return false }
        return !holder.hasChanges && !form.isDeleted(owner: owner)
    }
}
