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
    init?(_ commit: Commit, _ types: RecordTypes, _ store: Store) {
        for changes in commit.tables {
            guard let modelClass = types.models[changes.table.name]?.modelClass else { continue }
            inserted.formUnion(changes.inserted.map { modelClass.identifier(ofRow: $0, in: store) })
            updated.formUnion(changes.updated.map { modelClass.identifier(ofRow: $0.row, in: store) })
            deleted.formUnion(changes.deleted.map { modelClass.identifier(ofRow: $0, in: store) })
            for target in changes.linkTargets {
                guard let toOne = modelClass.property(inColumn: target.column) as? RelationshipProperty else {
                    continue
                }
                updated.insert(toOne.destination.identifier(ofRow: target.row, in: store))
            }
        }
        for pair in commit.pairs {
            guard let toMany = types.pairs.values.map(\.toMany).first(where: { $0.edges == pair.edges })
            else { continue }
            updated.insert(toMany.owner.identifier(ofRow: pair.owner, in: store))
            updated.insert(toMany.destination.identifier(ofRow: pair.target, in: store))
        }
        updated.subtract(inserted.union(deleted))
        inserted.subtract(deleted)
        if inserted.isEmpty && updated.isEmpty && deleted.isEmpty { return nil }
    }
}
