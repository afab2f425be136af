import SwiftData

// Apple does not document whether a subclass's entity lists what it inherits. These give the same answers either way.
extension Schema {
    /// An entity, and then those of its superclasses.
    func lineage(of name: String) -> [Entity] {
        guard let entity = entitiesByName[name] else { return [] }
        return Array(sequence(first: entity) { $0.superentityName.flatMap { self.entitiesByName[$0] } })
    }

    /// Whether an entity is another, or inherits from it.
    func isEntity(_ name: String, kindOf ancestor: String) -> Bool {
        name == ancestor || lineage(of: name).contains { $0.name == ancestor }
    }

    /// The relationships that an entity's own class declares.
    func ownRelationships(of entity: Entity) -> [Relationship] {
        let ancestors: ArraySlice<Entity> = lineage(of: entity.name).dropFirst()
        return entity.relationships.filter { own in
            !ancestors.contains { $0.relationshipsByName[own.name] != nil }
        }
    }

    /// The attributes that an entity's own class declares.
    func ownAttributes(of entity: Entity) -> [Attribute] {
        let ancestors: ArraySlice<Entity> = lineage(of: entity.name).dropFirst()
        return entity.attributes.filter { own in !ancestors.contains { $0.attributesByName[own.name] != nil }
        }
    }

    /// An entity's relationships, inherited ones too, in the order of their names.
    func allRelationships(ofEntity name: String) -> [Relationship] {
        lineage(of: name).flatMap(ownRelationships).sorted { $0.name < $1.name }
    }
}

extension PersistentModel {
    /// Whether a type is this class, or inherits from it.
    static func includes(_ type: Any.Type) -> Bool {
        type is Self.Type
    }
}

extension Mirror {
    /// The mirrors of a model's class, and then of its superclasses.
    static func lineage(of model: AnyObject) -> [Mirror] {
        Array(sequence(first: Mirror(reflecting: model), next: \.superclassMirror))
    }
}

extension AnyKeyPath {
    /// Whether the key path starts at a model class that a type is, or inherits from.
    func applies(to type: Any.Type) -> Bool {
        (Self.rootType as? any PersistentModel.Type)?.includes(type) == true
    }
}
