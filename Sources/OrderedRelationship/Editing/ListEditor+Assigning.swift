import OrderingCore

extension ListEditor {
    /// For each item, the offset of the row that stands for it.
    func match(_ items: [AnyObject]) -> [Int?] {
        Occurrences.match(items.map(ObjectIdentifier.init), in: rows.mapAll { $0.itemID })
    }

    /// Makes the list hold exactly these items.
    ///
    /// Each item is paired with a row, so that as many pairs as possible are in order. Rows with no item leave,
    /// items with no row join, and the plan writes the fewest of the rest. Where items cannot repeat, an item that
    /// is given twice is being moved: in `A B C A` the first `A` has the row, so the second is where it goes.
    func assign(_ given: [AnyObject]) {
        var items: [AnyObject] = given
        var matches: [Int?] = match(items)
        let extra = Set<ObjectIdentifier>(
            items.indices.lazy.filter { matches[$0] == nil }.map { ObjectIdentifier(items[$0]) })
        if form.repetition != .any && !extra.isEmpty {
            var chosen: [ObjectIdentifier: Int] = [:]
            for (offset, item) in items.enumerated()
            where matches[offset] == nil || chosen[ObjectIdentifier(item)] == nil {
                chosen[ObjectIdentifier(item)] = offset
            }
            if chosen.count < items.count {
                items = chosen.values.sorted().map { items[$0] }
                matches = match(items)
            }
        }
        let all: [Row] = rows.mapAll { copy $0 }
        detach(all, except: matches.compactMap { $0 })
        func existing(_ offset: Int) -> Slot {
            !extra.isEmpty && extra.contains(all[offset].itemID) && all[offset].kind.isUnplaced
                ? .moved(offset) : .kept(offset)
        }
        writer.write(slots(items, matches, existing: existing, taking: false), over: all)
    }

    /// The same where every item has a row: the list becomes those at some offsets.
    func keep(_ offsets: [Int], of all: [Row]) {
        detach(all, except: offsets)
        writer.write(offsets.map(Slot.kept), over: all)
    }

    private func detach(_ all: [Row], except offsets: [Int]) {
        var isKept: [Bool] = Array(repeating: false, count: all.count)
        for offset in offsets { isKept[offset] = true }
        writer.detach(all.indices.filter { !isKept[$0] }.map { all[$0] })
    }
}
