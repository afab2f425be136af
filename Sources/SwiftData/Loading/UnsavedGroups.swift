import SwiftDataSQLite

/// Keeps a model's unsaved edits from mixing with what another has saved to its row.
///
/// An edit of one property of a group counts for all of it, and so does a move for the position that goes with it.
/// A position in a list that the row has left since means nothing.
struct UnsavedGroups {
    /// The edited attributes that give way.
    private(set) var outdated = PropertySet()
    /// The links to deleted owners, in whose lists the model has an unsaved drag. The owner may yet come back.
    private(set) var keptLinks = PropertySet()

    /// Marks the rest of each edited group as changed.
    init(of node: Node, meeting row: Statement) throws {
        let record: _ModelRecord = node.record
        func markChanged(_ properties: [ModelProperty]) {
            for property in properties where !record.changed.contains(property.index) {
                node.markChanged(property.index)
            }
        }
        func isAnyChanged(_ properties: [ModelProperty]) -> Bool {
            properties.contains { record.changed.contains($0.index) }
        }
        for group in record.modelClass.groups where isAnyChanged(group) { markChanged(group) }
        for (link, tied) in record.modelClass.ties {
            let stored: Int64 = row.integer(at: link.column)
            if record.changed.contains(link.index) {
                // A removal that is undone leaves the row in the same list, so a drag within that list still counts.
                if record.stale.contains(link.mask) || !record.holdsTarget(0, by: link) { markChanged(tied) }
            } else if record.holdsTarget(stored, by: link) {
                continue
            } else if stored == 0, isAnyChanged(tied),
                try record.workspace?.hasRow(record.targetRowID(link), of: link.destination) == false
            {
                keptLinks.insert(link.index)
                record.workspace?.changes.isContested = true
            } else {
                for attribute in tied { outdated.insert(attribute.index) }
            }
        }
    }
}
