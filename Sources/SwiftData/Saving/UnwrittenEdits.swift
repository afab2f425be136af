import RowStore
import SwiftDataSQLite

/// Tells the edit log of a store that syncs what a save meant, where the rows that it leaves cannot show that.
///
/// Say that a song is moved to another playlist, and sync deletes its row with the old playlist before the save. The save
/// has no row to write, so it notes the move. Sync then finds that the song escaped the deletion, and brings it back.
struct UnwrittenEdits {
    private let save: SaveTransaction
    private let deletions: Deletions

    init(_ save: SaveTransaction, _ deletions: Deletions) {
        self.save = save
        self.deletions = deletions
    }

    /// Call it once the rows are written.
    func note(inserted: [Node], updated: [Node]) throws {
        for node in deletions.nodes where node.record.life.isSaved {
            if let transaction = try loggingTransaction(of: node) {
                try noteDeletion(of: node, in: transaction)
            }
        }
        for node in updated where node.record.life.isGone || deletions.contains(node) {
            if let transaction = try loggingTransaction(of: node) {
                try noteChanges(of: node, in: transaction)
            }
        }
        for node in updated where !node.record.modelClass.ties.isEmpty { try noteLists(draggedIn: node) }
        for (owner, relationship, target) in save.linksToGoneModels where !owner.record.life.isGone {
            guard let transaction = try loggingTransaction(of: owner) else { continue }
            if owner.record.isRestored && !relationship.isToMany
                && !wasEdited(relationship, sinceRestoring: owner)
            {
                try transaction.noteTarget(
                    target.record.key, of: relationship.name, row: owner.record.key,
                    in: relationship.owner.table)
            } else {
                try note(relationship, of: owner, to: target, in: transaction)
            }
        }
        for node in inserted where node.record.isRestored { try noteFiles(setIn: node) }
    }

    /// Whether a model has had a row, or gets one in this save.
    private func hasRow(_ node: Node) -> Bool {
        node.record.life.isSaved || (node.record.life == .inserted && !deletions.contains(node))
    }

    private func wasEdited(_ property: ModelProperty, sinceRestoring node: Node) -> Bool {
        node.record.workspace?.journal?.editsOfRestored[node]?.contains(property.index) == true
    }

    /// Sync finds a restored row's edits by comparing it with its record, which it cannot do once the old file has gone.
    private func noteFiles(setIn node: Node) throws {
        let modelClass: _ModelClass = node.record.modelClass
        for attribute in modelClass.attributes
        where attribute.isExternal && wasEdited(attribute, sinceRestoring: node) {
            try loggingTransaction(of: node)?.noteEdit(
                of: attribute.name, row: node.record.key, in: modelClass.table, value: .null)
        }
    }

    private func loggingTransaction(of node: Node) throws -> Transaction? {
        let transaction: Transaction = try save.of(node.record.modelClass)
        return try transaction.logsEdits ? transaction : nil
    }

    /// A drag counts only in the list that it was made in, which the row cannot show if it or that list's owner is gone.
    private func noteLists(draggedIn node: Node) throws {
        let record: _ModelRecord = node.record
        for (link, tied) in record.modelClass.ties
        where !record.changed.contains(link.index)
            && tied.contains(where: { record.changed.contains($0.index) })
        {
            guard case let owner = record.targetRowID(link), owner != 0,
                record.life.isGone || record.workspace?.changes.isContested == true,
                let transaction = try loggingTransaction(of: node)
            else { continue }
            try transaction.noteTarget(owner, of: link.name, row: record.key, in: record.modelClass.table)
        }
    }

    private func noteDeletion(of node: Node, in transaction: Transaction) throws {
        let record: _ModelRecord = node.record
        let table: Table = record.modelClass.table
        if record.life.isGone {
            try transaction.noteEdit(of: EditLog.Note.existence, row: record.key, in: table, value: .null)
        }
        guard let (parent, relationship) = deletions.causes[node.identity] else { return }
        try transaction.noteCascade(
            to: record.key, in: table, from: parent.record.rowID, through: relationship.path)
    }

    /// A deleted model keeps a link that was cleared on its way out, and what is tied to it, so that it can be restored to its place.
    private func noteChanges(of node: Node, in transaction: Transaction) throws {
        let record: _ModelRecord = node.record
        let modelClass: _ModelClass = record.modelClass
        var kept: [ModelProperty] = []
        for (link, tied) in modelClass.ties where deletions.contains(node) {
            if !(record.cachedTarget(link).map(hasRow) ?? (record.targetRowID(link) != 0)) { kept += tied }
        }
        for attribute in modelClass.attributes
        where record.changed.contains(attribute.index) && !kept.contains(attribute) {
            guard let value = try? attribute.stored(in: node.model) else { continue }
            try transaction.noteEdit(of: attribute.name, row: record.key, in: modelClass.table, value: value)
        }
        for toOne in modelClass.toOnes where record.changed.contains(toOne.index) {
            let link: Link = record.link(at: toOne.linkIndex)
            if let target = record.cachedTarget(toOne) {
                try note(toOne, of: node, to: target, in: transaction)
            } else if link.rowID != 0 || !deletions.contains(node) {
                try transaction.noteEdit(
                    of: toOne.name, row: record.key, in: modelClass.table,
                    value: link.rowID == 0 ? .null : .integer(link.rowID))
            }
        }
    }

    private func note(
        _ end: RelationshipProperty, of owner: Node, to target: Node, in transaction: Transaction
    )
        throws
    {
        guard hasRow(target) else { return }
        let row: Int64 = target.record.rowAfterSave
        let isRemoved: Bool =
            end.isToMany && owner.record.existingToMany(end)?.pairChanges[target.identity]?.isAdded == false
        try transaction.noteEdit(
            of: end.name, row: owner.record.rowAfterSave, in: end.owner.table, other: end.isToMany ? row : 0,
            value: .integer(end.isToMany ? (isRemoved ? 0 : 1) : row))
    }
}
