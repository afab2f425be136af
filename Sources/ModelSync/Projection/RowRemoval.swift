import RowStore
import SwiftData
import SwiftDataSQLite

/// Deletes rows and clears the links to them, with no delete rule.
struct RowRemoval {
    typealias Rows = [(row: Int64, name: String)]

    private let session: Session

    private var transaction: Transaction { session.transaction }

    init(_ session: Session) {
        self.session = session
    }

    /// Returns the names of the records whose links and pairs it cleared.
    func remove(_ all: [(type: ModelType, rows: Rows)]) throws -> [String] {
        var dependents: [String] = []
        for (type, rows) in all where !rows.isEmpty {
            dependents += try pairs(of: rows, type)
            for attribute in type.modelClass.attributes where attribute.isExternal {
                for (row, _) in rows {
                    try session.files.keep(
                        session.columns(ofRow: row, type)?[attribute.column] ?? .null, of: attribute)
                }
            }
        }
        for (type, rows) in all where !rows.isEmpty {
            try transaction.delete(rows.map(\.row), from: type.modelClass.table)
        }
        for (type, rows) in all where !rows.isEmpty {
            let numbers: [Int64] = rows.map(\.row)
            for end in type.modelClass.relationships {
                if end.edges.isPairTable { try transaction.removePairs(end.edges, withOwners: numbers) }
                guard let inverse = end.inverse else { continue }
                if inverse === end && end.isToMany {
                    try transaction.removePairs(end.edges, withTargets: numbers)
                }
                guard !inverse.isToMany else { continue }
                for row in try transaction.redirectLinks(
                    inverse.column, of: inverse.owner.table, from: numbers, to: nil)
                {
                    if let record = try session.record(ofRow: row, in: inverse.owner) {
                        dependents.append(record.name)
                    }
                }
            }
        }
        return dependents
    }

    /// The names of the records of some rows' pairs.
    private func pairs(of rows: Rows, _ type: ModelType) throws -> [String] {
        var names: [String] = []
        for pair in session.types.orderedPairs {
            let end: RelationshipProperty = pair.toMany
            for (row, name) in rows where end.owner === type.modelClass {
                for target in try session.reader.targets(of: [row], by: end.edges, in: end.destination.table)
                {
                    if let far = try session.record(ofRow: target, in: end.destination) {
                        names += pair.names(name, far.name)
                    }
                }
            }
            for (row, name) in rows where end.destination === type.modelClass {
                for owner in try session.reader.owners(of: [row], through: [end.edges]) {
                    if let far = try session.record(ofRow: owner, in: end.owner) {
                        names += pair.names(far.name, name)
                    }
                }
            }
        }
        return names
    }
}
