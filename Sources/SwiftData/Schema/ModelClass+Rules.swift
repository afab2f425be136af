import StoreContract

// The properties that `RelationshipRules` name by key path.
extension _ModelClass {
    /// The attribute or to-one at a key path, if it has a column.
    package func columnProperty(at keyPath: AnyKeyPath) -> ModelProperty? {
        property(at: keyPath).flatMap { $0.column == 0 ? nil : $0 }
    }

    /// The to-ones to which the rules of their inverses tie some attributes.
    package var ties: [(link: RelationshipProperty, attributes: [ModelProperty])] {
        toOnes.compactMap { toOne in
            let tied: [ModelProperty] = toOne.inverse?.rules?.tiedAttributes.compactMap(columnProperty) ?? []
            return tied.isEmpty ? nil : (toOne, tied)
        }
    }

    /// The properties that mean something only together.
    package var groups: [[ModelProperty]] {
        concreteClasses.flatMap { ($0.type as? any _GroupedModel.Type)?._groups ?? [] }
            .map { $0.compactMap(columnProperty) }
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
}

/// A model some of whose properties mean something only together. `SyncedModel` declares them.
public protocol _GroupedModel {
    static var _groups: [[AnyKeyPath]] { get }
}
