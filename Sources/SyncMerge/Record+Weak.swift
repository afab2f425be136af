// Two devices can each make a model with one identity. Its first values are weak, and have the same stamps on both.
extension Record {
    /// Leaves out the first values that tie with another record's. Call it only while they are unsent.
    ///
    /// The join would settle each tie by its value, and so mix two devices' positions in one default list. This way the
    /// first to reach the server keeps all its values.
    package func yielding(to first: Record) -> Record {
        var result: Record = self
        for (name, own) in cells where own.stamp.step > 0 && own.stamp.salt == 0 {
            guard let theirs = first.cells[name], theirs.tie == own.tie,
                (theirs.stamp.time, theirs.stamp.step) == (own.stamp.time, own.stamp.step),
                theirs.value != own.value
            else { continue }
            result.cells[name] = nil
        }
        return result
    }

    /// Makes a new record the successor of a dead one that had its name. Its first values then beat the dead one's, which
    /// other devices still have, and lose to any edit since the deletion.
    ///
    /// - Parameters:
    ///   - dead: The dead record.
    ///   - ties: By link, the fields that are tied to it.
    package func succeeding(_ dead: Record, ties: [Field: [Field]]) -> Record {
        var result: Record = self
        let deletion: Stamp = dead.latestExistenceStamp
        for (name, own) in cells where own.stamp.time == 0 {
            let old: Cell? = dead.cells[name]
            // An empty link only clears the old one. It must not beat a move that would have saved the dead record.
            let isCleared: Bool = own.value == .null && old?.value.link != nil
            var stamp: Stamp = max(old?.stamp ?? .zero, isCleared ? .zero : deletion)
            stamp.step += own.stamp.step
            stamp.version = own.stamp.version
            result.cells[name] = Cell(own.value, stamp, tie: old?.tie ?? .zero, mark: old?.mark)
        }
        for (link, tied) in ties where cells[link.name]?.stamp.time == 0 {
            let stamp: Stamp = result.cells[link.name]?.stamp ?? .zero
            for name in tied.flatMap(\.names) { result.cells[name]?.tie = stamp }
        }
        return result
    }
}
