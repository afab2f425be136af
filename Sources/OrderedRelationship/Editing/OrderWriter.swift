import OrderingCore

/// Writes a list's new order to its models, with the fewest writes.
///
/// An edit at one place has the kept order follow it, in O(log n) for each row. Any other leaves the order to find
/// out that it is old, as it would after a change by anyone else.
struct OrderWriter {
    let order: ListOrder
    let session: ListSession?

    private var list: ListReference { order.list }

    /// Moves one row into a gap that is not beside it. It does what ``write(_:at:)`` would, in fewer steps.
    func move(_ offset: Int, to gap: Int) {
        assert(gap != offset && gap != offset + 1, "A move that changes nothing must write nothing.")
        guard let position = position(inKeptGap: gap) else { return write([.moved(offset)], at: gap) }
        following([]) { order.move(offset, to: gap, at: position) { write(position, to: $0) } }
    }

    /// The same for one row that joins the list.
    func add(_ holder: AnyObject, item: AnyObject, at gap: Int) {
        guard let position = position(inKeptGap: gap) else {
            return write([.added(holder, item: item)], at: gap)
        }
        following(releaseFromOtherLists(CollectionOfOne(.added(holder, item: item)))) {
            write(position, toHolder: holder, of: item)
            attach([holder])
            order.insert(Row(holder, item: item, at: position), at: gap)
        }
    }

    /// Puts moved and added rows into one gap.
    func write(_ block: [Slot], at gap: Int) {
        let rows: RowTree = order.rows
        let moved: [Int] = block.compactMap(\.movedOffset).sorted()
        func staying(from start: Int, by step: Int) -> Int? {
            var offset: Int = start
            var index: Int = moved.indices.partitionPoint { moved[$0] >= start }
            while moved.indices.contains(index) && moved[index] == offset {
                offset += step
                index += step
            }
            return rows.indices.contains(offset) ? offset : nil
        }
        let bounds: (Int?, Int?) = (staying(from: gap - 1, by: -1), staying(from: gap, by: 1))
        let lower: Position? = bounds.0.flatMap(rows.position)
        let upper: Position? = bounds.1.flatMap(rows.position)
        guard bounds.1 == nil || Self.hasRoom(lower, upper), !order.isProvisional else {
            let isMoved = Set<Int>(moved)
            func kept(_ range: Range<Int>) -> [Slot] { range.filter { !isMoved.contains($0) }.map(Slot.kept) }
            return write(kept(0..<gap) + block + kept(gap..<rows.count), over: rows.mapAll { copy $0 })
        }
        let sources: [ListOrder] = releaseFromOtherLists(block)
        following(sources) {
            var added: [AnyObject] = []
            var new: [Row] = []
            for (slot, position) in zip(block, positions(block.count, between: lower, and: upper)) {
                switch slot {
                case .kept(let offset), .moved(let offset):
                    let row: Row = rows[offset]
                    write(position, to: row)
                    if order.isKept { new.append(Row(row.holder, item: row.item, at: position)) }
                case .added(let holder, let item):
                    write(position, toHolder: holder, of: item)
                    added.append(holder)
                    if order.isKept { new.append(Row(holder, item: item, at: position)) }
                }
            }
            attach(added)
            order.replace(moved, with: new, at: gap - moved.indices.partitionPoint { moved[$0] >= gap })
        }
    }

    /// Gives the list any order.
    func write(_ slots: [Slot], over rows: [Row]) {
        // A newcomer's record is still to be written, so its key costs nothing.
        let hasNewcomers: Bool = !order.newcomers.isEmpty
        let sources: [Int?] = slots.map {
            guard case .kept(let offset) = $0 else { return nil }
            return hasNewcomers && rows[offset].kind == .newcomer ? nil : offset
        }
        var added: [AnyObject] = []
        var moved: [(offset: Int, position: Position)] = []
        for run in ReorderPlan(orders: rows.map(\.order), to: sources, position: { rows[$0].position }).runs {
            for (slot, position) in zip(
                slots[run.offsets], positions(run.offsets.count, between: run.lower, and: run.upper))
            {
                switch slot {
                case .kept(let offset) where hasNewcomers && rows[offset].kind == .newcomer:
                    session?.newcomers.noteKeyInPassing(position, of: rows[offset].holder, in: list.form)
                    moved.append((offset, position))
                case .kept(let offset), .moved(let offset):
                    moved.append((offset, position))
                case .added(let holder, let item):
                    write(position, toHolder: holder, of: item)
                    added.append(holder)
                }
            }
        }
        // Rows tend to lie in memory, and in the store, in their old order.
        moved.sort { $0.offset < $1.offset }
        for (offset, position) in moved { write(position, to: rows[offset]) }
        attach(added)
    }

    /// A row's duplicates move with it. Deleting them could lose the row: another device may keep a different one.
    func write(_ position: Position, to row: borrowing Row) {
        session?.hasWritten = true
        write(position, toHolder: row.holder, of: row.item)
        guard !order.duplicates.isEmpty else { return }
        for duplicate in order.duplicates[row.itemID] ?? [] {
            list.form.write(position, to: duplicate.holder)
        }
    }

    func write(_ positions: [Position], to rows: [Row]) {
        for (position, row) in zip(positions, rows) { write(position, to: row) }
    }

    /// Brings in rows of another list with the positions that they have.
    func take(_ rows: [Row]) {
        attach(rows.map(\.holder))
        guard list.form.isJoinable else { return }
        for row in rows { session?.origins.note(row, at: order.home) }
    }

    /// Takes out the rows at some ascending offsets.
    func remove(_ offsets: [Int]) {
        assert(zip(offsets, offsets.dropFirst()).allSatisfy(<), "The offsets are not ascending.")
        guard !offsets.isEmpty else { return }
        following([]) {
            detach(offsets.map { order.rows[$0] })
            order.replace(offsets)
        }
    }

    /// Takes rows out of the models' list, and leaves the order as it is.
    func detach(_ rows: [Row]) {
        guard !rows.isEmpty else { return }
        let duplicates: [Row] =
            order.duplicates.isEmpty ? [] : rows.flatMap { order.duplicates[$0.itemID] ?? [] }
        session?.hasWritten = true
        list.form.detach((rows + duplicates).map(\.holder), from: list.owner, session)
        guard let session, !session.expectsWillSave, list.form.isJoinable else { return }
        for row in rows { session.origins.forget(row.holder, in: list.form) }
    }

    /// A position for one row between two that stay, if the order is kept and they leave room.
    private func position(inKeptGap gap: Int) -> Position? {
        guard order.isKept, !order.isProvisional else { return nil }
        let (lower, upper): (Position?, Position?) = order.rows.positions(around: gap)
        guard gap == order.rows.count || Self.hasRoom(lower, upper) else { return nil }
        return positions(1, between: lower, and: upper)[0]
    }

    /// Whether a key fits before a row. It does not if the row has no position.
    static func hasRoom(_ lower: Position?, _ upper: Position?) -> Bool {
        guard let upper else { return false }
        return lower.map { $0 < upper } ?? !upper.isLowest
    }

    private func write(_ position: Position, toHolder holder: AnyObject, of item: AnyObject) {
        list.form.write(position, to: holder)
        guard let origins = session?.origins, origins.notesReads || order.notesWrites else { return }
        origins.note(position, of: holder, item: item, at: order.home)
    }

    private func attach(_ holders: [AnyObject]) {
        guard !holders.isEmpty else { return }
        session?.hasWritten = true
        session?.shown.notePlacing(of: holders, in: list)
        list.form.attach(holders, to: list.owner, session)
    }

    /// Runs writes that this order, and some others, are brought up to date with.
    private func following(_ others: [ListOrder], _ body: () -> Void) {
        let watches: [OrderWatch] = others.compactMap(\.watch)
        let own: OrderWatch? = order.watch
        own?.setPaused(true)
        for watch in watches { watch.setPaused(true) }
        body()
        own?.setPaused(false)
        for watch in watches { watch.setPaused(false) }
    }

    /// Takes holders that are about to join out of the kept orders of the lists that they leave, and returns those.
    private func releaseFromOtherLists(_ block: some Sequence<Slot>) -> [ListOrder] {
        guard let session, session.orders.hasAny(besides: order), let form = list.form.owned else {
            return []
        }
        var sources: [ListOrder] = []
        var isWhole: Bool = true
        for case .added(let holder, _) in block {
            guard let owner = form.owner(of: holder), owner !== list.owner,
                let source = session.orders.trusted(ListReference(form: form, owner: owner))
            else { continue }
            guard let offset = source.offset(ofHolder: holder) else {
                isWhole = false
                continue
            }
            source.replace([offset])
            if !sources.contains(where: { $0 === source }) { sources.append(source) }
        }
        // A list that also loses a row that it did not show must hear of it.
        return isWhole ? sources : []
    }

    private func positions(_ count: Int, between lower: Position?, and upper: Position?) -> [Position] {
        // The end of the list is after the entries whose items are still to arrive.
        let hidden: Position? = upper == nil ? order.lastHidden : nil
        return Placer(list: list, memoryKey: order.memoryKey, session: session)
            .positions(count, between: hidden.map { max($0, lower ?? $0) } ?? lower, and: upper)
    }
}
