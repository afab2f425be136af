/// The identifiers of some rows, grouped by their class.
struct RowsByClass {
    /// In the order of the classes' ordinals. None is empty.
    private(set) var groups: [(modelClass: _ModelClass, rows: [Int64])] = []

    var isEmpty: Bool { groups.isEmpty }

    mutating func append(_ row: Int64, of modelClass: _ModelClass) {
        let index: Int = groups.firstIndex { $0.modelClass.ordinal >= modelClass.ordinal } ?? groups.count
        if index == groups.count || groups[index].modelClass !== modelClass {
            groups.insert((modelClass, []), at: index)
        }
        groups[index].rows.append(row)
    }

    mutating func removeFirstGroup() -> (modelClass: _ModelClass, rows: [Int64])? {
        groups.isEmpty ? nil : groups.removeFirst()
    }
}
