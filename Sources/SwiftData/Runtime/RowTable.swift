import SwiftDataShims

/// Models by row, without keeping them alive.
///
/// A `weak` reference gives its object a side table, which is one more allocation and makes every later
/// retain and release several times slower. So this holds pinned pointers.
///
/// Rows are mostly read in order, so neighbours share a page of slots, and only the page is looked up by hash.
final class RowTable {
    private static var pageSize: Int { 32 }

    /// The pages, one after another.
    @exclusivity(unchecked) private var slots: [UnsafeMutableRawPointer?] = []
    /// The first row of each.
    private var firstRows: [Int64] = []
    /// Where each page starts among the slots, by its first row.
    @exclusivity(unchecked) private var starts: [Int64: Int] = [:]
    /// The page that was looked for last, whether it is there or not.
    @exclusivity(unchecked) private var recent: (firstRow: Int64, start: Int?) = (0, nil)
    /// The rows, some of whose models may be gone.
    @exclusivity(unchecked) private(set) var usedCount: Int = 0

    deinit {
        for slot in slots { slot.map(swiftdata_unpin) }
    }

    subscript(rowID: Int64) -> AnyObject? {
        index(of: rowID).flatMap(model)
    }

    func set(_ model: AnyObject, at rowID: Int64) {
        let index: Int = index(of: rowID) ?? addPage(for: rowID)
        let pointer: UnsafeMutableRawPointer = Unmanaged.passUnretained(model).toOpaque()
        swiftdata_pin(pointer)
        if let old = exchange(&slots[index], with: pointer) { swiftdata_unpin(old) } else { usedCount += 1 }
    }

    func remove(at rowID: Int64) {
        index(of: rowID).flatMap { slots[$0].take() }.map(swiftdata_unpin)
    }

    /// Calls `body` with each model that is still alive.
    func forEachModel(_ body: (AnyObject) -> Void) {
        for index in slots.indices { model(at: index).map(body) }
    }

    /// Frees the memory of released models, drops those that fail a test, and returns the others.
    func prune(keeping isKept: (AnyObject) -> Bool = { _ in true }) -> [AnyObject] {
        var live: [AnyObject] = []
        for index in slots.indices {
            if let model = model(at: index), isKept(model) {
                live.append(model)
            } else {
                slots[index].take().map(swiftdata_unpin)
            }
        }
        if live.count < usedCount { dropEmptyPages() }
        usedCount = live.count
        return live
    }

    private func model(at index: Int) -> AnyObject? {
        guard let pointer = slots[index], swiftdata_retain_if_alive(pointer) else { return nil }
        return Unmanaged<AnyObject>.fromOpaque(pointer).takeRetainedValue()
    }

    /// A row's slot, if it has a page.
    private func index(of rowID: Int64) -> Int? {
        let firstRow: Int64 = rowID & -Int64(Self.pageSize)
        if recent.firstRow != firstRow { recent = (firstRow, starts[firstRow]) }
        return recent.start.map { $0 + Int(rowID - firstRow) }
    }

    /// Returns the row's slot.
    private func addPage(for rowID: Int64) -> Int {
        let firstRow: Int64 = rowID & -Int64(Self.pageSize)
        let start: Int = slots.count
        slots += repeatElement(nil, count: Self.pageSize)
        firstRows.append(firstRow)
        starts[firstRow] = start
        recent = (firstRow, start)
        return start + Int(rowID - firstRow)
    }

    private func dropEmptyPages() {
        let old: (slots: [UnsafeMutableRawPointer?], firstRows: [Int64]) = (slots, firstRows)
        slots = []
        firstRows = []
        starts = [:]
        recent = (0, nil)
        for (number, firstRow) in old.firstRows.enumerated() {
            let page: ArraySlice<UnsafeMutableRawPointer?> = old.slots[(number * Self.pageSize)...].prefix(
                Self.pageSize)
            if page.contains(where: { $0 != nil }) {
                slots.replaceSubrange(addPage(for: firstRow)..., with: page)
            }
        }
    }
}
