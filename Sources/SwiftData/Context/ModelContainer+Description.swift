import RowStore
import StoreContract

// What code that works on rows, such as sync, needs to know of a container's models.
extension ModelContainer {
    /// The stores, each with its configuration and its classes.
    package var storeParts: [(configuration: ModelConfiguration, store: Store, classes: [_ModelClass])] {
        zip(database.configurations, database.stores).map { configuration, store in
            (configuration, store, database.classes.filter { (try? database.store(of: $0)) === store })
        }
    }

    /// The classes of each version in the migration plan, newest first.
    package var plannedVersions: [[_ModelClass]] {
        (migrationPlan?.schemas ?? []).map(Schema.init(versionedSchema:)).sorted { $0.version > $1.version }
            .map(\.classes)
    }
}

extension _ModelClass {
    package var modelType: Any.Type { type }

    /// The attribute or to-one at a key path, if it has a column.
    package func columnProperty(at keyPath: AnyKeyPath) -> ModelProperty? {
        columnProperties.first { $0.keyPath == keyPath }
    }

    /// Each to-one, after the attributes that the rules of its inverse tie to it.
    package var tiedProperties: [[ModelProperty]] {
        toOnes.compactMap { toOne in
            let tied: [ModelProperty] = toOne.inverse?.rules?.tiedAttributes.compactMap(columnProperty) ?? []
            return tied.isEmpty ? nil : tied + [toOne]
        }
    }

    /// The relationships whose inverses are holders by some ``RelationshipRules``, each with its holder's anchor.
    package var heldEnds: [(end: RelationshipProperty, anchor: RelationshipProperty?)] {
        relationships.compactMap { end in
            guard let holder = end.inverse else { return nil }
            // The rules are on the holder itself, or on the inverse of its anchor.
            let declaring: [RelationshipProperty] = [holder] + holder.owner.toOnes.compactMap(\.inverse)
            return declaring.compactMap(\.rules).first { $0.holder == holder.keyPath }.map {
                (end, $0.anchor.flatMap(holder.owner.columnProperty) as? RelationshipProperty)
            }
        }
    }

    package func identifier(ofRow row: Int64, in store: Store) -> PersistentIdentifier {
        PersistentIdentifier(entityName: name, store: store.identity.text, key: row)
    }
}

extension ModelProperty {
    /// The name that the property had before its last rename, or the empty string.
    package var originalName: String {
        (self as? AttributeProperty)?.options.originalName
            ?? (self as? RelationshipProperty)?.options.originalName ?? ""
    }
}

extension RelationshipProperty {
    package var cascades: Bool { options.deleteRule == .cascade }
}
