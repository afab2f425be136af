import SwiftDataSQLite

/// Where a relationship is stored, seen as a table of owners and targets. The names are quoted.
package struct Edges: Equatable, Sendable {
    package enum Storage: Sendable {
        /// A to-one: a column of the owner's table.
        case column
        /// A to-many: the column of its to-one inverse.
        case inverseColumn
        /// A to-many with no to-one inverse: a table of pairs, named for this end.
        case pairs
        /// A many-to-many whose table is named for the other end.
        case inversePairs
    }

    static let ownerColumn: String = #""$owner""#
    static let targetColumn: String = #""$target""#

    package let storage: Storage
    package let table: String
    package let owner: String
    package let target: String

    package init(
        _ relationship: StoreLayout.Relationship, of entity: String, inverse: StoreLayout.Relationship?
    ) {
        if !relationship.isToMany {
            storage = .column
            table = entity.quoted
            owner = Table.id
            target = relationship.name.quoted
        } else if let inverse, !inverse.isToMany {
            storage = .inverseColumn
            table = relationship.destination.quoted
            owner = inverse.name.quoted
            target = Table.id
        } else if let inverse, (relationship.destination, inverse.name) < (entity, relationship.name) {
            storage = .inversePairs
            table = "\(relationship.destination).\(inverse.name)".quoted
            owner = Self.targetColumn
            target = Self.ownerColumn
        } else {
            storage = .pairs
            table = "\(entity).\(relationship.name)".quoted
            owner = Self.ownerColumn
            target = Self.targetColumn
        }
    }

    private init(reversing pairs: Edges) {
        storage = pairs.storage == .pairs ? .inversePairs : .pairs
        table = pairs.table
        owner = pairs.target
        target = pairs.owner
    }

    /// A table of pairs, seen from its other end.
    var reversed: Edges { Edges(reversing: self) }

    /// Whether the pairs have a table of their own.
    package var isPairTable: Bool { storage == .pairs || storage == .inversePairs }

    /// Takes the owner and the target.
    var insertPair: String { "INSERT OR IGNORE INTO \(table) (\(owner), \(target)) VALUES (?1, ?2)" }

    /// Takes the owner and the target.
    var deletePair: String { "DELETE FROM \(table) WHERE \(owner) = ?1 AND \(target) = ?2" }
}
