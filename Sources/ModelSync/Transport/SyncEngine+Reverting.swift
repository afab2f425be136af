import RowStore
import SwiftData
import SwiftDataSQLite
import SyncMerge

extension SyncEngine {
    /// Gives up the changes of a record that cannot be sent, such as a read-only member's edit, and takes the server's values.
    ///
    /// ```swift
    /// for problem in engine.status.problems { try engine.revert(problem) }
    /// ```
    ///
    /// A model that the server never had is deleted, and is then among ``recentlyDeleted()``. Its relationships' delete rules
    /// do not run. It does nothing to a record that has no change waiting, and it does not contact the server.
    public func revert(_ problem: SyncProblem) throws {
        var unreported = Tally()
        try replica.transaction(&unreported) { session in
            guard let record = try session.records[problem.record],
                record.isUnsent || session.unreadable[record.name] != nil
            else { return }
            try session.giveUpUnreadableValues(of: record)
            if record.isUnsent { try session.revert(record) }
            try Projection(session).run(.local)
            try Projection(session).remove([record.name])
        }
        try showBacklog()
    }
}

extension Session {
    /// An edit whose file is missing is still in the log, and not in the record.
    fileprivate func giveUpUnreadableValues(of record: LocalRecord) throws {
        guard let row = record.row, let type = types.models[record.type] else { return }
        for (attribute, _) in unreadable.removeValue(forKey: record.name) ?? [] {
            try log.forget(
                reader.view.storedName(of: attribute.name, in: type.name), ofRow: row, in: type.name)
            let column: SQLValue = try attribute.defaultColumn() ?? .null
            try transaction.update(row, in: type.modelClass.table, columns: [attribute.column]) { _ in column
            }
            touch(record.name)
        }
    }

    fileprivate func revert(_ record: LocalRecord) throws {
        if var server = record.serverBody.flatMap({ try? Record(body: $0) }) {
            if !server.hasValues {
                // A deleted model can still be restored.
                server.cells.merge(
                    record.content.cells.filter { record.content.tombstone.cells[$0.key] == nil }
                ) { kept, _ in kept }
                server.hasValues = record.hasValues
            }
            try replace(record, with: server)
        } else {
            var gone: Record = record.content
            gone.setDeleted(true, .weak())
            try replace(record, with: gone)
            record.flags.insert(.isOnlyHere)
            record.formerBody = nil
            // The server has a copy that this device did not keep. A whole download brings it, and it takes this one's place.
            if record.revision.take() != nil { try state.set(.token, to: nil) }
        }
        record.flags.subtract([.hasLocalChanges, .serverLacksValues, .isUnseen, .serverHasDamage])
        record.ownDeletion = nil
        record.serverBody = nil
        records.save(record)
        try backlog.clear(record.name, .transfer)
    }
}
