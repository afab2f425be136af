import RowStore
import StoreContract

/// Pairs relationships with their inverses, by Apple's rules.
enum InverseInference {
    /// Links the relationships of classes that were just described.
    static func link(_ relationships: [RelationshipProperty]) {
        // A class described earlier reaches none of these, so it holds no inverse of theirs.
        for relationship in relationships { linkDeclaredInverse(of: relationship) }
        let described: [SchemaOutline.Relationship] = relationships.map(\.outline)
        let outline = SchemaOutline(described)
        for (relationship, description) in zip(relationships, described) where relationship.inverse == nil {
            let name: String? = outline.inverse(of: description)
            relationship.inverse = relationship.destination.relationships.first {
                $0.declaredName == name && $0.declaringType == relationship.destinationType
            }
        }
        for relationship in relationships {
            relationship.edges = Edges(
                relationship.layout, of: relationship.owner.name,
                inverse: relationship.inverse?.layout)
        }
    }

    private static func linkDeclaredInverse(of relationship: RelationshipProperty) {
        guard let keyPath = relationship.options.inverseKeyPath else { return }
        let owner: _ModelClass = relationship.owner
        guard let inverse = relationship.destination.property(at: keyPath) as? RelationshipProperty,
            inverse.destination === owner
        else {
            return owner.problems.append(
                "The inverse of \(relationship.path) is wrong. "
                    + "Name a relationship of \(relationship.destination.name) that points to \(owner.name).")
        }
        if inverse.declaringType != relationship.destinationType
            || inverse.destinationType != relationship.declaringType
        {
            owner.problems.append(
                "\(relationship.path) and its inverse disagree about their classes. Declare '\(inverse.declaredName)' in "
                    + "\(relationship.destinationType) itself, as a relationship to \(relationship.declaringType)."
            )
        } else if inverse !== relationship && inverse.options.inverseKeyPath != nil {
            owner.problems.append(
                "\(relationship.path) and \(inverse.path) both declare an inverse. Write it on one side only."
            )
        } else if let rival = inverse.inverse {
            owner.problems.append(
                "\(inverse.path) is the inverse of both \(rival.path) and \(relationship.path). Give each its own."
            )
        } else {
            relationship.inverse = inverse
            inverse.inverse = relationship
        }
    }
}

extension RelationshipProperty {
    var outline: SchemaOutline.Relationship {
        SchemaOutline.Relationship(
            entity: "\(declaringType)", name: declaredName, destination: "\(destinationType)",
            isToMany: isToMany,
            isOptional: isOptional, deniesDeletion: options.deleteRule == .deny,
            inverse: inverse?.declaredName)
    }
}
