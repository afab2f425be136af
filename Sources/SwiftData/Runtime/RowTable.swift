import SwiftDataShims

/// Models by row, without keeping them alive.
///
/// A `weak` reference gives its object a side table, which is one more allocation and makes every later
/// retain and release several times slower. So this is a hash table of pinned pointers.
final class RowTable {
    private struct Slot {
        /// 0 in a slot that was never used.
        var rowID: Int64 = 0
        var pointer: UnsafeMutableRawPointer? = nil

        var model: AnyObject? {
            guard let pointer, swiftdata_retain_if_alive(pointer) else { return nil }
            return Unmanaged<AnyObject>.fromOpaque(pointer).takeRetainedValue()
        }
    }

    /// The count is a power of two, and at least half are unused.
    @exclusivity(unchecked) private var slots: [Slot] = [Slot()]
    /// The rows, some of whose models may be gone.
    @exclusivity(unchecked) private(set) var usedCount: Int = 0

    deinit {
        for slot in slots { slot.pointer.map(swiftdata_unpin) }
    }

    subscript(rowID: Int64) -> AnyObject? {
        slots[index(of: rowID)].model
    }

    func set(_ model: AnyObject?, at rowID: Int64) {
        if 2 * (usedCount + 1) > slots.count { rebuild(roomFor: usedCount + 1) }
        let index: Int = index(of: rowID)
        let pointer: UnsafeMutableRawPointer? = model.map { Unmanaged.passUnretained($0).toOpaque() }
        pointer.map(swiftdata_pin)
        slots[index].pointer.map(swiftdata_unpin)
        if slots[index].rowID == 0 { usedCount += 1 }
        slots[index] = Slot(rowID: rowID, pointer: pointer)
    }

    /// Calls `body` with each model that is still alive.
    func forEachModel(_ body: (AnyObject) -> Void) {
        for slot in slots { slot.model.map(body) }
    }

    /// Frees the memory of released models, drops those that fail a test, and returns the others.
    func prune(keeping isKept: (AnyObject) -> Bool = { _ in true }) -> [AnyObject] {
        var live: [AnyObject] = []
        for index in slots.indices {
            if let model = slots[index].model, isKept(model) {
                live.append(model)
            } else {
                slots[index].pointer.take().map(swiftdata_unpin)
            }
        }
        if live.count < usedCount { rebuild(roomFor: live.count) }
        return live
    }

    private func rebuild(roomFor count: Int) {
        let old: [Slot] = slots
        slots = Array(repeating: Slot(), count: 2 << (Int.bitWidth - count.leadingZeroBitCount))
        usedCount = 0
        for slot in old where slot.pointer != nil {
            slots[index(of: slot.rowID)] = slot
            usedCount += 1
        }
    }

    /// The slot that has a row, or else the unused one that it would get.
    private func index(of rowID: Int64) -> Int {
        func mixed(_ bits: Int64) -> Int {
            Int(truncatingIfNeeded: (UInt64(bitPattern: bits) &* 0x9E37_79B9_7F4A_7C15) >> 32)
        }
        let mask: Int = slots.count - 1
        // Rows are mostly read in order, so neighbours start out as neighbours in memory.
        var index: Int =
            (Int(truncatingIfNeeded: rowID) &+ mixed(rowID >> slots.count.trailingZeroBitCount)) & mask
        while slots[index].rowID != rowID && slots[index].rowID != 0 {
            index = (index &+ (mixed(rowID) | 1)) & mask
        }
        return index
    }
}
