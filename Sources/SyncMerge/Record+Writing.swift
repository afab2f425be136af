// What a device does to its own copy of a record. Each write is above all that it replaces.
extension Record {
    /// The field for the mark of a cascade that came through no link of the record's own.
    package static let ownerField = Field("$owner")

    /// Sets some fields with one stamp, so that they win or lose together.
    ///
    /// - Parameters:
    ///   - values: The fields and their values.
    ///   - edit: When they were saved.
    ///   - salt: A hash of the values, if there are several or others are tied to them.
    ///   - tied: The fields whose values mean something only with these.
    package mutating func write(
        _ values: [(field: Field, value: Value)], _ edit: Edit, salt: Int64 = 0, tying tied: [Field] = []
    ) {
        let replaced: [Stamp] =
            values.compactMap { self[$0.field]?.stamp } + tied.compactMap { self[$0]?.tie }
        let stamp: Stamp = edit.stamp(after: replaced.max() ?? .zero, salt: salt)
        for (field, value) in values {
            // Moving a record that was kept is no escape, or what the cascade took below it would come back.
            let overruled: CascadeMark? = self[field]?.mark.flatMap { $0.stamp < existence.floor ? $0 : nil }
            set(field, to: Cell(value, stamp, tie: self[field]?.tie ?? .zero, mark: overruled))
        }
        for field in tied {
            if let cell = self[field] { set(field, to: Cell(cell.value, cell.stamp, tie: stamp)) }
        }
    }

    /// Readies a field that is tied to a link for an edit. It lags behind the link if a move came in a tombstone.
    package mutating func tie(_ field: Field, to link: Field) {
        guard let move = self[link]?.stamp, move.salt != 0, let cell = self[field], cell.tie < move else {
            return
        }
        set(field, to: Cell(cell.value, cell.stamp, tie: move))
    }

    /// Deletes the record itself, which beats any edit of its fields. Or brings it back, against every earlier deletion.
    package mutating func setDeleted(_ isDeleted: Bool, _ edit: Edit) {
        existence.stamp = edit.stamp(after: latestExistenceStamp)
        existence.isDeleted = isDeleted
    }

    /// Brings the record back for a user, against every earlier cascade. If only a cascade had taken it, another device's
    /// deletion of the record itself stands.
    package mutating func restore(_ edit: Edit) {
        guard !existence.isDeleted else { return setDeleted(false, edit) }
        existence.spared = edit.stamp(after: latestExistenceStamp)
    }

    /// Takes back the deletions that this copy shows. Any other deletion of the record itself stands, if it is later than those.
    package mutating func keep() {
        if existence.isDeleted {
            existence.stamp = Edit.weak().stamp(after: existence.stamp)
            existence.isDeleted = false
        }
        let latest: Stamp = latestExistenceStamp
        if latest > existence.floor { existence.spared = Edit.weak().stamp(after: latest) }
    }

    /// Notes that a cascade took the record through a link.
    package mutating func mark(_ link: Field, with mark: CascadeMark) {
        var cell: Cell = self[link] ?? Cell(.null, .zero)
        if link == Self.ownerField {
            cell = Cell(.null, max(mark.stamp, Edit.weak().stamp(after: cell.stamp)))
        }
        cell.mark = mark
        cells[link.name] = cell
    }

    /// Clears a marked link, which takes the record and all below it out of the cascade. It is weak, so it beats no move.
    package mutating func cut(_ link: String) {
        cells[link] = cells[link].map {
            Cell(.null, Edit.weak(version: $0.stamp.version).stamp(after: $0.stamp))
        }
    }

    private mutating func set(_ field: Field, to cell: Cell) {
        cells[field.name] = cell
        for name in field.laterNames { cells[name] = Cell(cell.value, cell.stamp, tie: cell.tie) }
    }
}
