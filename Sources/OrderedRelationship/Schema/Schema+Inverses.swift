import StoreContract
import SwiftData

extension Schema {
    var outlinedRelationships: [SchemaOutline.Relationship] {
        entities.flatMap { entity in
            ownRelationships(of: entity).map {
                SchemaOutline.Relationship(
                    entity: entity.name, name: $0.name, destination: $0.destination,
                    isToMany: !$0.isToOneRelationship,
                    isOptional: $0.isOptional, deniesDeletion: $0.deleteRule == .deny, inverse: $0.inverseName
                )
            }
        }
    }

    /// Apple does not document whether `inverseName` is set on the side that declares no inverse, or where one is
    /// inferred. So this works those two cases out.
    func inverse(of name: String, inEntity entity: String) -> Relationship? {
        guard let declaring = lineage(of: entity).last(where: { $0.relationshipsByName[name] != nil }),
            let near = declaring.relationshipsByName[name]
        else { return nil }
        var inverseName: String? = near.inverseName
        if inverseName == nil {
            let all: [SchemaOutline.Relationship] = outlinedRelationships
            inverseName = all.first { $0.entity == declaring.name && $0.name == name }.flatMap(
                SchemaOutline(all).inverse)
        }
        return allRelationships(ofEntity: near.destination).first { $0.name == inverseName }
    }
}
