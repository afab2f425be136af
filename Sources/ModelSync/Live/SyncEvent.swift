import RowStore
import SwiftData

/// What one batch from the server changed in the store.
public struct SyncEvent: Hashable, Sendable {
    /// The models that are new.
    public private(set) var inserted: Set<PersistentIdentifier> = []
    /// The other models that have new attributes or relationships, and still exist.
    public private(set) var updated: Set<PersistentIdentifier> = []
    /// The models that are gone.
    public private(set) var deleted: Set<PersistentIdentifier> = []

    /// Returns `nil` if the commit changed no model.
    init?(_ commit: Commit, _ types: RecordTypes, _ reader: RowReader) throws {
        let classes = RowClasses(reader, tombstones: commit.tombstones)
        func identifiers(_ rows: [Int64], _ modelClass: _ModelClass) throws -> [PersistentIdentifier] {
            try rows.compactMap { try classes.identifier(ofRow: $0, in: modelClass) }
        }
        for changes in commit.tables {
            guard let modelClass = types.models[changes.table.name]?.modelClass else { continue }
            inserted.formUnion(try identifiers(changes.inserted, modelClass))
            updated.formUnion(try identifiers(changes.updated.map(\.row), modelClass))
            deleted.formUnion(try identifiers(changes.deleted, modelClass))
            for target in changes.linkTargets {
                guard let toOne = modelClass.property(inColumn: target.column) as? RelationshipProperty else {
                    continue
                }
                updated.formUnion(try identifiers([target.row], toOne.destination))
            }
        }
        for pair in commit.pairs {
            guard let toMany = types.pairs.values.map(\.toMany).first(where: { $0.edges == pair.edges })
            else { continue }
            updated.formUnion(
                try identifiers([pair.owner], toMany.owner) + identifiers([pair.target], toMany.destination))
        }
        updated.subtract(inserted.union(deleted))
        inserted.subtract(deleted)
        if inserted.isEmpty && updated.isEmpty && deleted.isEmpty { return nil }
    }
}
