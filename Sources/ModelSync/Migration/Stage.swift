import RowStore
import SwiftData
import SyncMerge

/// What sync knows of the version of a store's models, and of the migration that is bringing it there.
///
/// A migration's writes are *weak*: each has the time of the value that it replaces, and so beats nothing else. Say that a stage
/// fills in `fullName`. The phone upgrades in May, and its user edits that field. The tablet runs the same stage in June, and its
/// value still loses to the edit.
final class Stage {
    /// A field of one record, or with no name that field of a whole type.
    struct Place: Hashable {
        let owner: String
        let field: String
    }

    /// The version that writes are stamped with.
    let version: Int64
    /// The version that the store had before the migration.
    var earlierVersion: Int64?
    /// The fields that are new to the store, and those that now have another type.
    var newFields: Set<Place> = []
    var retypedFields: Set<Place> = []
    /// What the migration has written. It may write that again.
    var written: Set<Place> = []

    /// When the migration began. Of two devices that write the same, the earlier wins everything, so their positions never mix.
    var time: Int64 = 0

    var weakEdit: Edit { .weak(at: time, version: version) }

    init(version: Int64, earlierVersion: Int64? = nil) {
        self.version = version
        self.earlierVersion = earlierVersion
    }

    convenience init(of view: StoreView) {
        let numbers: [Int] = view.version?.split(separator: ".").compactMap { Int($0) } ?? []
        self.init(
            version: numbers.count == 3 ? Schema.Version(numbers[0], numbers[1], numbers[2]).stamped : 0)
    }

    /// Whether a device that had already migrated wrote a cell.
    func isPassed(by cell: Cell) -> Bool {
        cell.stamp.version >= version && cell.stamp.version > earlierVersion ?? version
    }

    /// Whether the migration may replace what a record has in a field. It may not if that is another device's work in
    /// the new version: a user's edit, or the result of the same migration.
    func mayWrite(_ field: Field, of record: LocalRecord) -> Bool {
        guard let cell = record.content[field],
            !written.contains(Place(owner: record.name, field: field.name))
        else { return true }
        return !isPassed(by: cell) && !newFields.contains(Place(owner: record.type, field: field.name))
    }

    /// Whether a field still has a value from before the migration changed its type.
    func isOutdated(_ field: Field, of record: LocalRecord) -> Bool {
        !retypedFields.isEmpty && retypedFields.contains(Place(owner: record.type, field: field.name))
            && !written.contains(Place(owner: record.name, field: field.name)) && mayWrite(field, of: record)
    }

    func didWrite(_ field: Field, of name: String) {
        written.insert(Place(owner: name, field: field.name))
    }
}

extension Schema.Version {
    /// The version as one number, in the same order.
    var stamped: Int64 {
        [minor, patch].reduce(Int64(min(max(0, major), 89_999_999))) {
            $0 * 10_000 + Int64(min(max(0, $1), 9_999))
        }
    }
}
