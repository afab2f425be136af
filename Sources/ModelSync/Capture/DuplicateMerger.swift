import RowStore
import SwiftData
import SwiftDataSQLite

/// Folds each new row into the row that already has its identity. The triggers note what that changes.
struct DuplicateMerger {
    let session: Session

    private var transaction: Transaction { session.rows.transaction }

    func run() throws {
        for type in session.types.models.values where !type.identity.isEmpty {
            var firstRows: [String: Int64] = [:]
            for row in try session.notes.rows(ofType: type.name) {
                guard try session.records.name(ofRow: row, type: type.name) == nil,
                    let values = try session.rows.read(type.modelClass, row),
                    let name = type.identityName({ .value(values[$0]) })
                else { continue }
                guard let first = try firstRows[name] ?? session.records.row(of: name, type: type.name),
                    let kept = try session.rows.read(type.modelClass, first),
                    type.identityName({ .value(kept[$0]) }) == name
                else {
                    firstRows[name] = row
                    continue
                }
                try copy(values, ofRow: row, over: kept, ofRow: first, type)
                try redirect(from: row, to: first, type.modelClass)
                try transaction.handOverUnnamed(from: row, to: first, in: type.modelClass.table)
                try session.rows.delete(type.modelClass, row)
                // One of the two may have been in the other.
                for toOne in type.modelClass.toOnes
                where toOne.destination === type.modelClass
                    && (values[toOne].integer == first || kept[toOne].integer == row)
                {
                    let outside: Int64? = [kept, values].compactMap { $0[toOne].integer }.first {
                        $0 != first && $0 != row
                    }
                    try session.rows.set(toOne, of: first, to: outside)
                }
            }
        }
    }

    /// The duplicate gives what was set in it after its insertion, and what the first lacks.
    private func copy(
        _ values: RowValues, ofRow row: Int64, over kept: RowValues, ofRow first: Int64, _ type: ModelType
    ) throws {
        let edited: [String: Int] = try session.notes.editTimes(ofRow: row, type: type.name)
        var columns: [Int: SQLValue] = [:]
        for property in type.modelClass.syncedProperties where values[property] != kept[property] {
            let attribute: AttributeProperty? = property as? AttributeProperty
            guard try edited[property.name] != nil || kept[property] == (attribute?.defaultColumn() ?? .null)
            else { continue }
            columns[property.column] =
                try (attribute?.isExternal == true ? session.store.file(named: values[property]) : nil)
                .map(transaction.externalValue) ?? values[property]
        }
        try session.rows.update(type.modelClass, first, columns)
    }

    private func redirect(from row: Int64, to first: Int64, _ modelClass: _ModelClass) throws {
        for other in session.types.models.values {
            for toOne in other.modelClass.toOnes where toOne.destination === modelClass {
                // A one-to-one has room for only the partner that the merged row now names.
                let partner: Int64? = try toOne.inverse.flatMap { inverse in
                    try inverse.isToMany ? nil : session.rows.read(modelClass, first)?[inverse].integer
                }
                try transaction.redirectLinks(
                    toOne.column, of: other.modelClass.table, from: [row], to: first)
                guard toOne.isOneToOne else { continue }
                try transaction.redirectLinks(
                    toOne.column, of: other.modelClass.table, from: [first], to: nil, except: partner)
            }
        }
        for toMany in session.types.pairs.values {
            for (end, atTargets) in [(toMany.owner, false), (toMany.destination, true)]
            where end === modelClass {
                try transaction.redirectPairs(toMany.edges, atTargets: atTargets, from: row, to: first)
            }
        }
    }
}
