import StoreContract

// The properties that `RelationshipRules` name by key path.
extension _ModelClass {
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
}
