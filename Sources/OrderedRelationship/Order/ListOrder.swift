import OrderingCore
import SwiftData

/// A list's rows, sorted. A session may keep it, and edits then bring it up to date in place.
final class ListOrder {
    /// How a kept order learns that the models no longer agree with it.
    enum Check {
        /// It is not kept: it serves one call.
        case none
        /// The store reports every change.
        case watch(OrderWatch)
        /// Each use compares the models with these rows, which are keyed by holder.
        case comparison
    }

    let list: ListReference
    let rows: RowTree
    /// The holders that are not shown: deleted ones, and entries whose item is absent.
    let unshown: [Row]
    /// The newcomers, which are the last of `rows`, as their models describe them.
    let newcomers: [Row]
    /// The highest position of a hidden entry.
    let lastHidden: Position?
    /// Whether some row's place rests on its being unsaved or held, which no change to a property will tell of.
    private(set) var isProvisional: Bool = false
    /// Where items cannot repeat, the later rows of an item that two devices both added. They follow its first.
    private(set) var duplicates: [ObjectIdentifier: [Row]] = [:]
    /// While an edit is using the order, any other call makes its own.
    var isInUse: Bool = false
    /// When it was last used, if a view may depend on it.
    var lastRead: ContinuousClock.Instant?
    /// Names the list to a ``PositionMemory``. If a first save makes it out of date, that finds the list by its keys.
    private(set) lazy var memoryKey: PositionMemory.ListID = list.form.memoryKey(of: list.owner)
    /// Whether a key that is written here could be carried to another list, so that its origin must be known.
    let notesWrites: Bool
    /// Names the list to ``KeyOrigins``.
    private(set) lazy var home = KeyOrigins.Home(list)
    /// The typed array of the items, until the next change.
    var elements: AnyObject?
    /// This order with some deleted rows put back, until the next change.
    var withHeldRows: (holders: Set<ObjectIdentifier>, order: ListOrder)?
    private(set) var check: Check = .none
    private var rowsByHolder: [ObjectIdentifier: Row] = [:]
    /// For a provisional order, some of whose rows cannot be found by their keys.
    private var offsetsByHolder: [ObjectIdentifier: Int]?

    init(
        _ list: ListReference, _ contents: consuming [Row], in session: ListSession?,
        hasHeldRows: Bool = false
    ) {
        var contents: [Row] = consume contents
        let form: any ListForm = list.form
        let joined: [Int] =
            session?.noteReading(contents, of: list)
            ?? contents.indices.filter { form.isUnsavedAndKeyless(contents[$0]) }
        newcomers = joined.map { contents[$0] }
        for offset in joined { contents[offset] = contents[offset].asNewcomer }
        // Only numbers are sorted, which spares a retain and a release at each step.
        var keys: [(order: Int64, offset: Int)] = []
        var unshown: [Row] = []
        keys.reserveCapacity(contents.count)
        for offset in contents.indices {
            switch contents[offset].kind {
            case .keyed, .legacy, .unplaced: keys.append((contents[offset].order, offset))
            case .hidden, .deleted: unshown.append(contents[offset])
            case .newcomer: break
            }
        }
        isProvisional = hasHeldRows || !joined.isEmpty
        keys.sort {
            $0.order != $1.order
                ? $0.order < $1.order : form.precedes(contents[$0.offset], contents[$1.offset])
        }
        for (left, right) in zip(keys, keys.dropFirst()) where left.order == right.order {
            if form.isUnsavedTie(contents[left.offset], contents[right.offset]) { isProvisional = true }
        }
        var offsets: [Int] = keys.map(\.offset) + joined
        if form.repetition == .oncePerList {
            var seen: Set<ObjectIdentifier> = []
            var duplicates: [ObjectIdentifier: [Row]] = [:]
            offsets = offsets.filter { offset in
                if seen.insert(contents[offset].itemID).inserted { return true }
                duplicates[contents[offset].itemID, default: []].append(contents[offset])
                return false
            }
            self.duplicates = duplicates
        }
        self.list = list
        self.notesWrites = form.isJoinable && form.owned != nil
        self.rows = RowTree(taking: &contents, at: offsets)
        self.unshown = unshown
        self.lastHidden = unshown.lazy.filter { $0.kind == .hidden }.compactMap(\.position).max()
    }

    var watch: OrderWatch? {
        if case .watch(let watch) = check { watch } else { nil }
    }

    var isKept: Bool {
        if case .none = check { false } else { true }
    }

    /// The rows that would make this order again.
    var contents: [Row] { allRows.joined().filter { $0.kind != .newcomer } + newcomers }

    /// Every row that the order was made from, in groups.
    private var allRows: [[Row]] { rows.leaves + [unshown] + duplicates.values }

    func keep(watch: OrderWatch?) {
        assert(!isKept)
        if let watch {
            watch.start(list.owner, allRows)
            check = .watch(watch)
        } else {
            rowsByHolder = Dictionary(allRows.joined().lazy.map { ($0.holderID, $0) }) { first, _ in first }
            check = .comparison
        }
    }

    /// Stops keeping the order, and returns its watch for another to use.
    @discardableResult
    func stopKeeping() -> OrderWatch? {
        defer { check = .none }
        guard let watch else { return nil }
        watch.stop(list.owner, allRows)
        return watch
    }

    /// Whether the models still say what a kept order was made from.
    ///
    /// A compared order takes one pass. A watched one has no table of its rows, so it sorts the others, and counts
    /// ties and unshown rows as a difference.
    func agrees(with contents: [Row]) -> Bool {
        guard watch != nil else {
            return contents.count == rowsByHolder.count
                && contents.allSatisfy { rowsByHolder[$0.holderID]?.isUnchanged(in: $0) ?? false }
        }
        guard contents.count == rows.count, unshown.isEmpty, duplicates.isEmpty else { return false }
        var keys: [(order: Int64, offset: Int)] = contents.indices.map { (contents[$0].order, $0) }
        keys.sort { $0.order < $1.order }
        var start: Int = 0
        return rows.leaves.allSatisfy { leaf in
            defer { start += leaf.count }
            return leaf.indices.allSatisfy { leaf[$0].isUnchanged(in: contents[keys[start + $0].offset]) }
        }
    }

    /// The same for a compared order, straight from the holders. It reads only those that it knows, which are loaded.
    func agrees<Holder: PersistentModel>(with holders: [Holder], row: (Holder) -> Row) -> Bool {
        holders.count == rowsByHolder.count
            && holders.allSatisfy { holder in
                guard let index = rowsByHolder.index(forKey: ObjectIdentifier(holder)),
                    holder.modelContext != nil
                else { return false }
                return rowsByHolder.values[index].isUnchanged(in: row(holder))
            }
    }

    /// A holder's row, in an order that is kept with no watch.
    func knownRow(of holder: AnyObject) -> Row? {
        rowsByHolder[ObjectIdentifier(holder)]
    }

    /// The offset of the first row that does not come before this one.
    func offset(reaching row: Row) -> Int {
        let start: Int = rows.firstOffset(reaching: row.order)
        guard start < rows.count, rows[start].order == row.order, rows[start].holder !== row.holder else {
            return start
        }
        let end: Int = row.order == .max ? rows.count : rows.firstOffset(reaching: row.order + 1)
        return (start..<end).partitionPoint { !list.form.precedes(rows[$0], row) }
    }

    /// The offset of a holder's row, if it is one of these.
    func offset(ofHolder holder: AnyObject) -> Int? {
        if isProvisional {
            let offsets: [ObjectIdentifier: Int] =
                offsetsByHolder ?? Dictionary(zip(rows.mapAll { $0.holderID }, 0...)) { first, _ in first }
            offsetsByHolder = offsets
            return offsets[ObjectIdentifier(holder)]
        }
        let row: Row = list.form.row(of: holder)
        // A new item has no key yet, and mostly no row here is without one.
        guard !rows.isEmpty, row.kind != .unplaced || rows.order(at: 0) == row.order else { return nil }
        let offset: Int = offset(reaching: row)
        return offset < rows.count && rows[offset].holder === holder ? offset : nil
    }

    /// The ascending offsets of an item's rows.
    func offsets(ofItem item: AnyObject) -> [Int] {
        search(for: item)
            ?? rows.mapAll { $0.itemID }.enumerated().filter { $1 == ObjectIdentifier(item) }.map(\.offset)
    }

    /// The same for several items.
    func offsets(of items: [AnyObject]) -> [ObjectIdentifier: [Int]] {
        var found: [ObjectIdentifier: [Int]] = [:]
        let searched: [[Int]] = items.count < rows.count / 8 ? items.compactMap(search) : []
        if searched.count == items.count {
            for (item, offsets) in zip(items, searched) where !offsets.isEmpty {
                found[ObjectIdentifier(item)] = offsets
            }
            return found
        }
        guard !rows.isEmpty else { return found }
        let wanted = Set<ObjectIdentifier>(items.lazy.map(ObjectIdentifier.init))
        for (offset, item) in rows.mapAll({ $0.itemID }).enumerated() where wanted.contains(item) {
            found[item, default: []].append(offset)
        }
        return found
    }

    /// Follows an edit that has been made to the models: takes out rows, and then puts in others.
    ///
    /// - Parameters:
    ///   - offsets: The rows that have moved or left, ascending.
    ///   - new: The rows that have moved or joined, which are adjacent.
    ///   - offset: Where those go, among the rows that are left.
    func replace(_ offsets: [Int], with new: [Row] = [], at offset: Int = 0) {
        guard isKept else { return }
        forgetDerived()
        let watch: OrderWatch? = watch
        for old in offsets.reversed().map(rows.remove) {
            if let watch { watch.remove(old) } else { rowsByHolder[old.holderID] = nil }
            noteDuplicates(of: old)
        }
        for (step, row) in new.enumerated() { insert(row, at: offset + step) }
    }

    /// Follows the joining of one row, in a kept order.
    func insert(_ row: consuming Row, at offset: Int) {
        assert(isKept)
        forgetDerived()
        if let watch { watch.add(row) } else { rowsByHolder[row.holderID] = row }
        rows.insert(row, at: offset)
    }

    /// Gives one row of a kept order a new place. It stays watched throughout.
    ///
    /// - Parameters:
    ///   - offset: Where the row is.
    ///   - gap: Where it goes, counting the row itself.
    ///   - position: Its new position.
    ///   - write: Makes the same edit to the models.
    func move(_ offset: Int, to gap: Int, at position: Position, write: (borrowing Row) -> Void) {
        assert(isKept && !isProvisional)
        forgetDerived()
        var row: Row = rows.remove(at: offset)
        write(row)
        row.place(at: position)
        if case .comparison = check { rowsByHolder[row.holderID] = row }
        noteDuplicates(of: row)
        rows.insert(row, at: gap > offset ? gap - 1 : gap)
    }

    private func forgetDerived() {
        elements = nil
        if isProvisional { offsetsByHolder = nil }
        if !unshown.isEmpty { withHeldRows = nil }
    }

    /// A row's duplicates have been written with it. The next call reads them again.
    private func noteDuplicates(of row: borrowing Row) {
        if !duplicates.isEmpty && duplicates[row.itemID] != nil { isProvisional = true }
    }

    /// Finds an item's rows by their keys, unless a pass is quicker or the item's links may be out of date.
    private func search(for item: AnyObject) -> [Int]? {
        guard watch != nil || (isKept && list.form.owned == nil),
            let holders = list.form.holders(ofItem: item, atMost: rows.count / 8)
        else {
            return nil
        }
        let offsets: [Int] = holders.compactMap(offset(ofHolder:))
        return offsets.count > 1 ? offsets.sorted() : offsets
    }
}
