/// One model, or one pair of a many-to-many, as a map of cells.
///
/// The later edit of a field wins, in whatever order devices upload, because ``joined(with:)`` is commutative,
/// associative and idempotent. A device uploads whenever the join differs from the server's copy.
package struct Record: Equatable, Sendable {
    /// The entity's name, or `Entity.property` for a pair.
    package let type: String
    package var cells: [String: Cell]
    package var existence: Existence
    /// False in a ``tombstone``. No row can be made of such a record, until a device that has the values sends them.
    package var hasValues: Bool

    package init(
        type: String, cells: [String: Cell] = [:], existence: Existence = Existence(), hasValues: Bool = true
    ) {
        self.type = type
        self.cells = cells
        self.existence = existence
        self.hasValues = hasValues
    }

    /// What the server gets of a dead record: enough to tell whether it lives again, and no attribute's value.
    package var tombstone: Record {
        let links: [String: Cell] = cells.filter { if case .data = $1.value { false } else { true } }
        return Record(type: type, cells: links, existence: existence, hasValues: false)
    }

    /// The greatest stamp that says anything about whether the record exists.
    package var latestExistenceStamp: Stamp {
        cells.values.reduce(existence.floor) { max($0, $1.mark?.stamp ?? .zero) }
    }

    /// The greater of each cell. Both records have one type.
    package func joined(with other: Record) -> Record {
        assert(type == other.type, "Only copies of one record can be joined.")
        var result: Record = self
        result.cells.merge(other.cells) { $0.joined(with: $1) }
        result.hasValues = hasValues || other.hasValues
        result.existence = existence.joined(with: other.existence)
        return result
    }

    /// Whether joining this record would change another.
    package func adds(to other: Record) -> Bool {
        other.joined(with: self) != other
    }

    /// The cell that was written last under any of a field's names.
    package subscript(field: Field) -> Cell? {
        guard !field.laterNames.isEmpty else { return cells[field.name] }
        return field.names.compactMap { cells[$0] }.reduce(nil) { $0?.joined(with: $1) ?? $1 }
    }
}

/// Where a property is in a record.
package struct Field: Hashable, Sendable {
    /// The property's oldest name, which every version of the models can know.
    package let name: String
    /// A write goes under these too, for a new device that has not been told of the oldest.
    package let laterNames: [String]

    package var names: [String] { [name] + laterNames }

    package init(_ name: String, laterNames: [String] = []) {
        self.name = name
        self.laterNames = laterNames
    }
}
