import OrderingCore

/// A row of the order that an edit asks for.
enum Slot {
    /// The row at an offset, which keeps its position if it can.
    case kept(Int)
    /// The row at an offset, which gets a new position.
    case moved(Int)
    /// A holder that joins the list, and its item.
    case added(AnyObject, item: AnyObject)

    var movedOffset: Int? {
        if case .moved(let offset) = self { offset } else { nil }
    }
}

/// Makes one edit of a list: works out the order that it asks for, and has that written.
struct ListEditor {
    let order: ListOrder
    let shown: ShownRows
    let session: ListSession?

    /// Lends an editor of an order. Until that is done, any other call makes an order of its own.
    static func lend(
        _ order: ListOrder, shown: ShownRows, session: ListSession?, to body: (ListEditor) -> Void
    ) {
        order.isInUse = true
        defer { order.isInUse = false }
        body(ListEditor(order: order, shown: shown, session: session))
    }

    var rows: RowTree { order.rows }

    var form: any ListForm { order.list.form }

    var writer: OrderWriter { OrderWriter(order: order, session: session) }

    /// Adds items before a shown index. Where they cannot repeat, those that the list has are moved.
    func insert(_ items: [AnyObject], at index: Int) {
        let block: [Slot] = slots(adding: items)
        // The caller does not count an item that is in the list only because it names its owner.
        let unplaced: Set<Int> = unplaced(in: block)
        place(block, at: shown.gap(before: index, ignoring: unplaced), among: shown)
    }

    func slots(adding items: [AnyObject]) -> [Slot] {
        form.repetition == .any
            ? slots(items, items.map { _ in nil }, existing: Slot.moved, taking: false)
            : slots(moving: items, taking: false)
    }

    /// Slots that move the items that the list has, and add the others.
    func slots(moving wanted: [AnyObject], taking: Bool) -> [Slot] {
        guard wanted.count != 1 else {
            if let offset = order.offsets(ofItem: wanted[0]).first { return [.moved(offset)] }
            let holders: [AnyObject] = form.makeHolders(
                for: wanted, in: order.list.owner, taking: taking, session)
            return [.added(holders[0], item: wanted[0])]
        }
        var seen = Set<ObjectIdentifier>(minimumCapacity: wanted.count)
        let items: [AnyObject] =
            form.repetition == .any
            ? wanted : wanted.reversed().filter { seen.insert(ObjectIdentifier($0)).inserted }.reversed()
        var present: [ObjectIdentifier: ArraySlice<Int>] = order.offsets(of: items).mapValues { $0[...] }
        return slots(
            items, items.map { present[ObjectIdentifier($0)]?.popFirst() }, existing: Slot.moved,
            taking: taking)
    }

    /// A slot for each item: its matching row, or else a new holder.
    ///
    /// - Parameters:
    ///   - items: The items.
    ///   - matches: For each, the offset of its row.
    ///   - existing: Makes the slot of a row.
    ///   - taking: Whether an item that can be in many lists leaves the one other that has it.
    func slots(_ items: [AnyObject], _ matches: [Int?], existing: (Int) -> Slot, taking: Bool) -> [Slot] {
        let new: [AnyObject] = items.indices.filter { matches[$0] == nil }.map { items[$0] }
        var holders: ArraySlice<AnyObject> =
            new.isEmpty ? [] : form.makeHolders(for: new, in: order.list.owner, taking: taking, session)[...]
        return zip(items, matches).map { $1.map(existing) ?? .added(holders.removeFirst(), item: $0) }
    }

    /// Puts a block into a gap, unless that leaves the compared rows, by default all, as they are.
    func place(_ block: [Slot], at gap: Int, among compared: ShownRows? = nil) {
        switch block.count == 1 ? block[0] : nil {
        case .added(let holder, let item):
            return writer.add(holder, item: item, at: gap)
        case .moved(let offset) where passesRow(from: offset, to: gap, among: compared):
            return writer.move(offset, to: gap)
        default:
            break
        }
        let moved: [Int] = block.compactMap(\.movedOffset)
        if moved.count == block.count && unplaced(in: block).isEmpty {
            let compared: ShownRows = compared ?? Selection().shown(in: order)
            guard let first = moved.first else { return }
            let start: Int = compared.count(before: first)
            let isInPlace: Bool =
                compared[start...].starts(with: moved)
                && (start...start + moved.count).contains(compared.count(before: gap))
            if isInPlace { return }
        }
        writer.write(block, at: gap)
    }

    /// Puts some of the shown items in an order, and writes none of the others.
    func reorder(_ items: [AnyObject]) {
        let present: [ObjectIdentifier] = rows.mapAll { $0.itemID }
        let matches: [Int?] = Occurrences.match(
            items.map(ObjectIdentifier.init), in: shown.map { present[$0] })
        reorder(offsets: matches.compactMap { $0.map { shown[$0] } })
    }

    /// The same for the rows at some offsets, each of which is given once.
    func reorder(offsets wanted: [Int]) {
        let all: [Row] = rows.mapAll { copy $0 }
        let sources: [Int?] = wanted.map { all[$0].kind == .newcomer ? nil : $0 }
        // Rows that stay anchor the others, so rows that were not mentioned are never written.
        var isMoved: [Bool] = Array(repeating: false, count: all.count)
        var blocks: [Int: [Slot]] = [:]
        for run in ReorderPlan(orders: all.map(\.order), to: sources, position: { all[$0].position }).runs {
            let gap: Int =
                run.offsets.lowerBound > 0
                ? wanted[run.offsets.lowerBound - 1] + 1
                : run.offsets.upperBound < wanted.count ? wanted[run.offsets.upperBound] : wanted.min() ?? 0
            blocks[gap, default: []] += wanted[run.offsets].map(Slot.moved)
            for offset in wanted[run.offsets] { isMoved[offset] = true }
        }
        var slots: [Slot] = []
        for offset in 0...all.count {
            if let block = blocks[offset] { slots += block }
            if offset < all.count && !isMoved[offset] { slots.append(.kept(offset)) }
        }
        writer.write(slots, over: all)
    }

    /// Gives the newcomers keys where they show.
    func placeNewcomers() {
        guard !order.newcomers.isEmpty, !newcomersFitLegacyOrder else { return }
        let all: [Row] = rows.mapAll { copy $0 }
        writer.write(all.indices.map(Slot.kept), over: all)
    }

    /// Whether the list has only legacy values, and the newcomers were given ones that put them where they show.
    private var newcomersFitLegacyOrder: Bool {
        let others: Range<Int> = 0..<rows.count - order.newcomers.count
        let values: [Int64] = others.suffix(1).map(rows.order) + order.newcomers.map(\.order)
        // A zero is what the attribute has if nothing sets it.
        return order.newcomers.allSatisfy { $0.kind == .legacy } && values.last != 0
            && zip(values, values.dropFirst()).allSatisfy(<)
            && !others.contains { rows.kind(at: $0) == .keyed }
    }

    func backfill() {
        let all: [Row] = rows.mapAll { copy $0 }
        let slots: [Slot] = all.indices.map { offset in
            guard let position = all[offset].position, offset == 0 || position != all[offset - 1].position
            else {
                return .moved(offset)
            }
            // The key of a legacy value is the same place, so a device that has only some of them shows the same order.
            if !form.stores(position, in: all[offset].holder) { writer.write(position, to: all[offset]) }
            return .kept(offset)
        }
        writer.write(slots, over: all)
    }

    /// Whether a row that goes to a gap passes another of the compared rows.
    private func passesRow(from offset: Int, to gap: Int, among compared: ShownRows?) -> Bool {
        let between: Range<Int> = gap > offset ? offset + 1..<gap : gap..<offset
        guard let compared else { return !between.isEmpty }
        return compared.count(before: between.lowerBound) < compared.count(before: between.upperBound)
    }

    private func unplaced(in block: [Slot]) -> Set<Int> {
        var offsets: Set<Int> = []
        for case .moved(let offset) in block
        where rows.kind(at: offset).isUnplaced {
            offsets.insert(offset)
        }
        return offsets
    }
}
