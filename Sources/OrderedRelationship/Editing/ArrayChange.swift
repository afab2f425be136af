import OrderingCore

/// Works out what an edit of the generated array meant.
enum ArrayChange {
    /// Turns each overwriting of one row by another into a swap, for a list whose items cannot repeat.
    ///
    /// After `songs[0] = songs[2]`, `A B C` reads `C B C`. C cannot be in both places, and A was not asked to leave,
    /// so A takes the place that C had: `C B A`. The `songs[2] = a` that follows then changes nothing.
    static func swappingOverwritten(_ edited: [AnyObject], was old: [AnyObject]) -> [AnyObject] {
        guard edited.count == old.count else { return edited }
        let changed: [Int] = old.indices.filter { old[$0] !== edited[$0] }
        let written: [ObjectIdentifier: Int] = Dictionary(changed.map { (ObjectIdentifier(edited[$0]), $0) })
        { first, _ in first }
        var overwritten: [Int] = changed.filter { written[ObjectIdentifier(old[$0])] == nil }
        guard !overwritten.isEmpty else { return edited }
        var unplaced = Set<Int>(overwritten)
        var result: [AnyObject] = edited
        for place in old.indices where old[place] === edited[place] {
            guard let target = written[ObjectIdentifier(old[place])] else { continue }
            // If the row at the target was itself written elsewhere, the end of that chain is what has no place.
            var displaced: Int? = unplaced.remove(target)
            while displaced == nil, let next = overwritten.popLast() { displaced = unplaced.remove(next) }
            if let displaced { result[place] = old[displaced] }
        }
        return result
    }

    /// The items that a list should hold, given an edit of rows that it has since moved on from.
    ///
    /// The edit moves, adds and removes only what it did in the rows that it was shown. Rows that joined or moved
    /// in the meantime stay where they are, and rows that left stay out.
    static func rebasing(_ edited: [AnyObject], from shown: [Row], onto current: [Row]) -> [AnyObject] {
        guard !shown.elementsEqual(current, by: { $0.holder === $1.holder }) else { return edited }
        let matches: [Int?] = Occurrences.match(edited.map(ObjectIdentifier.init), in: shown.map(\.itemID))
        let paired: [Int] = matches.compactMap { $0 }
        let unmoved = Set<Int>(
            ReorderPlan.longestIncreasing(paired, below: shown.count).map { paired[$0] })
        let offsets: [ObjectIdentifier: Int] = Dictionary(zip(current.map(\.holderID), 0...)) { first, _ in
            first
        }
        var stays: [Bool] = Array(repeating: true, count: current.count)
        for (offset, row) in shown.enumerated() where !unmoved.contains(offset) {
            if let now = offsets[row.holderID] { stays[now] = false }
        }
        var blocks: [Int: [AnyObject]] = [:]
        var gap: Int = 0
        for (item, match) in zip(edited, matches) {
            if let match {
                guard let now = offsets[shown[match].holderID] else { continue }
                if stays[now] {
                    gap = now + 1
                    continue
                }
            }
            blocks[gap, default: []].append(item)
        }
        return (0...current.count).flatMap {
            (blocks[$0] ?? []) + ($0 < current.count && stays[$0] ? [current[$0].item] : [])
        }
    }
}
