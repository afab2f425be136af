import RowStore
import SwiftData

/// Brings a store's records and rows into line around a custom stage. A container finds this class by its name.
package final class StageSync: StageObserver {
    private let stage: Stage
    private var hasStarted: Bool = false

    package init?(_ reader: RowReader, from start: Schema.Version, to target: Schema.Version) throws {
        guard try reader.connection.has("$sync.state") else { return nil }
        stage = Stage(version: target.stamped, earlierVersion: start.stamped)
    }

    package func catchUp(in transaction: Transaction, versions: [[_ModelClass]]) throws {
        let memory = try SchemaAdoption.KnownSchemas(in: transaction.reader.connection)
        let types = try RecordTypes(versions: versions, stored: memory.formerNames, rules: LaterEditWins())
        // What users saved before the stage was in the version that the store had then.
        let isBeforeStage: Bool = !hasStarted
        hasStarted = true
        let session = Session(
            transaction, types: types, rules: LaterEditWins(), inlineLimit: memory.inlineLimit,
            stage: isBeforeStage ? Stage(of: transaction.reader.view) : stage, tally: Tally())
        try session.run(isFirst: true) { _ in }
    }
}
