extension ListEditor {
    /// Moves named rows into a gap, from this list or others.
    func move(_ names: [RowName], to gap: Int) {
        guard names.contains(where: { if case .holder = $0 { true } else { false } }) else {
            return place(slots(moving: names.compactMap(\.item), taking: true), at: gap)
        }
        var seen: Set<ObjectIdentifier> = []
        var block: [Slot] = []
        var items: [AnyObject] = []
        // Where items repeat, each gets a new row. Elsewhere it may have one here, which is looked for below.
        func bring(_ item: AnyObject) {
            if form.repetition == .any { block += slots(adding: [item]) } else { items.append(item) }
        }
        for name in names {
            guard let item = name.item else { continue }
            guard case .holder(let holder, let source?) = name else {
                bring(item)
                continue
            }
            let owner: AnyObject? = source.owner(of: holder)
            // A row that was removed in the meantime stays out.
            guard seen.insert(ObjectIdentifier(holder)).inserted, owner != nil || !source.knowsOwners else {
                continue
            }
            let isHere: Bool = source === form && owner === order.list.owner
            if source === form && form.repetition == .any {
                block += isHere ? order.offsets(named: [name]).map(Slot.moved) : [.added(holder, item: item)]
                continue
            }
            // An item that has one place leaves it by joining this list. Any other row must be taken out.
            if let owner, !isHere, source !== form || form.repetition != .once {
                let duplicateHolders: [AnyObject]? =
                    source.repetition == .any ? nil : source.holders(ofItem: item, atMost: .max)
                source.detach(
                    duplicateHolders?.filter { source.owner(of: $0) === owner } ?? [holder], from: owner,
                    session)
                // A list with no owner holds its items by no link, so nothing else would spare this one.
                if let session, form.owned == nil, !source.isJoinable {
                    source.cutCascade(through: holder, session)
                }
                session?.hasWritten = true
            }
            bring(item)
        }
        place(block + slots(moving: items, taking: false), at: gap)
    }
}
