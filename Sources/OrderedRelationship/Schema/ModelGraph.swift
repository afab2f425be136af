import SwiftData

/// Follows the relationships of any model, through its schema.
final class ModelGraph {
    /// An item's place in one list.
    struct Membership {
        let form: any OwnedForm
        let holder: AnyObject
        let owner: AnyObject
    }

    let lists: SchemaLists
    private let schema: Schema
    private var entities: [ObjectIdentifier: Schema.Entity?] = [:]
    private var cascadeEnds: [String: [Schema.Relationship]] = [:]
    private var listEnds: [String: [Schema.Relationship]] = [:]
    private var traitsByType: [ObjectIdentifier: ModelTraits] = [:]
    private var shapes: [ObjectIdentifier: [TreeShape]] = [:]
    private var outlineShapes: [AnyKeyPath: TreeShape] = [:]
    private var typesWithAllFormsKnown: Set<ObjectIdentifier> = []

    init(_ schema: Schema) {
        self.schema = schema
        lists = SchemaLists(schema)
    }

    /// Whether a model of some type may be in the lists of two properties.
    private(set) lazy var hasSharedItems: Bool = schema.entities.contains { listEnds(of: $0).count > 1 }

    func entity(of type: Any.Type) -> Schema.Entity? {
        if let known = entities[ObjectIdentifier(type)] { return known }
        let entity: Schema.Entity? = schema.entitiesByName[String(describing: type)]
        entities[ObjectIdentifier(type)] = .some(entity)
        return entity
    }

    func traits(of type: Any.Type) -> ModelTraits {
        if let known = traitsByType[ObjectIdentifier(type)] { return known }
        let traits = ModelTraits(type, entity(of: type), in: schema)
        traitsByType[ObjectIdentifier(type)] = traits
        return traits
    }

    /// Whether a model of a type can be in a list that has an owner.
    func mayBeListed(_ type: Any.Type) -> Bool {
        entity(of: type).map(listEnds)?.isEmpty == false
    }

    /// The trees that a model is a node of: by a direct list of its own type, or by an outline that has been made.
    func treeShapes(of model: AnyObject) -> [TreeShape] {
        let type: Any.Type = Swift.type(of: model)
        if let known = shapes[ObjectIdentifier(type)] { return known }
        let found: [TreeShape] =
            lists.forms(ofOwner: model).compactMap(\.treeShape)
            + outlineShapes.filter { Swift.type(of: $0.key).rootType == type }.values
        shapes[ObjectIdentifier(type)] = found
        return found
    }

    func addOutline(parent: AnyKeyPath, shape: () -> TreeShape) {
        guard outlineShapes[parent] == nil else { return }
        outlineShapes[parent] = shape()
        shapes = [:]
    }

    /// Loads all that deleting some models reaches. With an undo manager, Apple's store traps on a cascade that finds
    /// a model unloaded.
    func load(cascadeFrom roots: [any PersistentModel]) {
        _ = cascade(from: roots) { model in
            let traits: ModelTraits = traits(of: type(of: model))
            if let keyPath = traits.relationships.first ?? traits.firstAttribute {
                _ = (model as Any)[keyPath: keyPath]
            }
            return true
        }
    }

    /// The forms of all the lists that an item is in, and perhaps others.
    func forms(ofItem item: any PersistentModel) -> [any OwnedForm] {
        guard !typesWithAllFormsKnown.contains(ObjectIdentifier(type(of: item))) else {
            return lists.forms(ofItem: item)
        }
        var knowsAll: Bool = true
        for end in entity(of: type(of: item)).map(listEnds) ?? []
        where !(end.valueType is any _EntryValue.Type) && !lists.hasMetOwner(named: end.destination) {
            if let owner = targets(of: item, through: end).first {
                _ = lists.forms(ofOwner: owner)
            } else {
                knowsAll = false
            }
        }
        if knowsAll { typesWithAllFormsKnown.insert(ObjectIdentifier(type(of: item))) }
        return lists.forms(ofItem: item)
    }

    /// An item's places in the lists of other properties than one. Their owners may be deleted.
    func memberships(of item: any PersistentModel, besides excluded: (any ListForm)? = nil) -> [Membership] {
        if excluded != nil && entity(of: type(of: item)).map(listEnds)?.count ?? 0 < 2 { return [] }
        return forms(ofItem: item).filter { $0 !== excluded }.flatMap { form in
            (form.holders(ofItem: item, atMost: .max) ?? []).compactMap { holder in
                form.owner(of: holder).map { Membership(form: form, holder: holder, owner: $0) }
            }
        }
    }

    /// Whether deleting an owner deletes the items of its list.
    func ownerTakesItems(in form: any OwnedForm) -> Bool {
        form.holderTakesItem
            && entity(of: form.ownerType)?.relationshipsByName[form.name]?.deleteRule == .cascade
    }

    /// Some models, and all that deleting them would delete. Each comes once.
    func cascade(
        from roots: [any PersistentModel], through isFollowed: (any PersistentModel) -> Bool = { _ in true }
    )
        -> [any PersistentModel]
    {
        var seen: Set<ObjectIdentifier> = []
        var reached: [any PersistentModel] = roots.filter { seen.insert(ObjectIdentifier($0)).inserted }
        var next: Int = 0
        while next < reached.count {
            let model: any PersistentModel = reached[next]
            let relationships: [String: Schema.Relationship] =
                entity(of: type(of: model))?.relationshipsByName ?? [:]
            for relationship in relationships.values where relationship.deleteRule == .cascade {
                reached += targets(of: model, through: relationship).filter {
                    isFollowed($0) && seen.insert(ObjectIdentifier($0)).inserted
                }
            }
            next += 1
        }
        return reached
    }

    /// The models whose deletion would cascade to one, as far as its to-ones tell.
    func cascadeSources(of model: any PersistentModel) -> [any PersistentModel] {
        guard let entity = entity(of: type(of: model)) else { return [] }
        let ends: [Schema.Relationship] =
            cascadeEnds[entity.name]
            ?? entity.relationships.filter {
                $0.isToOneRelationship
                    && schema.inverse(of: $0.name, inEntity: entity.name)?.deleteRule == .cascade
            }
        cascadeEnds[entity.name] = ends
        return ends.flatMap { targets(of: model, through: $0) }
    }

    private func targets(of model: any PersistentModel, through relationship: Schema.Relationship)
        -> [any PersistentModel]
    {
        guard let keyPath = relationship.keypath, let value = (model as Any)[keyPath: keyPath] else {
            return []
        }
        return relationship.isToOneRelationship
            ? (value as? any PersistentModel).map { [$0] } ?? [] : value as? [any PersistentModel] ?? []
    }

    /// The relationships through which an entity may be in a list: those to entries, and to-ones of to-manys.
    private func listEnds(of entity: Schema.Entity) -> [Schema.Relationship] {
        if let known = listEnds[entity.name] { return known }
        let ends: [Schema.Relationship] = entity.relationships.filter { end in
            if let entries = end.valueType as? any _EntryValue.Type {
                return String(describing: entries.form.itemType) == entity.name
            }
            return end.isToOneRelationship
                && schema.inverse(of: end.name, inEntity: entity.name)?.isToOneRelationship == false
        }
        listEnds[entity.name] = ends
        return ends
    }
}
