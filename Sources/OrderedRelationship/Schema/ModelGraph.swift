import SwiftData

/// Follows the relationships of any model, through its schema.
final class ModelGraph {
    /// An item's place in one list.
    struct Membership {
        let form: any OwnedForm
        let holder: AnyObject
        let owner: AnyObject
    }

    /// The relationships of one class, inherited ones too, by what they mean for lists.
    private struct Ends {
        let entity: String
        /// Those that delete their targets.
        let cascading: [Schema.Relationship]
        /// The to-ones whose targets delete the model.
        let cascadeSources: [Schema.Relationship]
        /// Those through which the model may be in a list: the ones to entries, and to-ones of to-manys.
        let lists: [Schema.Relationship]

        init(ofEntity name: String, in schema: Schema) {
            let all: [Schema.Relationship] = schema.allRelationships(ofEntity: name)
            func inverse(ofToOne end: Schema.Relationship) -> Schema.Relationship? {
                end.isToOneRelationship ? schema.inverse(of: end.name, inEntity: name) : nil
            }
            entity = name
            cascading = all.filter { $0.deleteRule == .cascade }
            cascadeSources = all.filter { inverse(ofToOne: $0)?.deleteRule == .cascade }
            lists = all.filter { end in
                guard let entries = end.valueType as? any _EntryValue.Type else {
                    return inverse(ofToOne: end)?.isToOneRelationship == false
                }
                return schema.isEntity(name, kindOf: String(describing: entries.form.itemType))
            }
        }
    }

    let lists: SchemaLists
    private let schema: Schema
    private var endsByType: [ObjectIdentifier: Ends] = [:]
    private var traitsByType: [ObjectIdentifier: ModelTraits] = [:]
    private var shapes: [ObjectIdentifier: [TreeShape]] = [:]
    private var outlineShapes: [AnyKeyPath: TreeShape] = [:]
    private var typesWithAllFormsKnown: Set<ObjectIdentifier> = []

    init(_ schema: Schema) {
        self.schema = schema
        lists = SchemaLists(schema)
    }

    /// Whether a model of some type may be in the lists of two properties.
    private(set) lazy var hasSharedItems: Bool = schema.entities.contains {
        Ends(ofEntity: $0.name, in: schema).lists.count > 1
    }

    func traits(of model: AnyObject) -> ModelTraits {
        if let known = traitsByType[ObjectIdentifier(type(of: model))] { return known }
        let traits = ModelTraits(of: model, in: schema)
        traitsByType[ObjectIdentifier(type(of: model))] = traits
        return traits
    }

    /// Whether an entity is that of a class, or of one of its subclasses.
    func isEntity(_ name: String, kindOf type: Any.Type) -> Bool {
        schema.isEntity(name, kindOf: ends(of: type).entity)
    }

    /// Whether a model of a type can be in a list that has an owner.
    func mayBeListed(_ type: Any.Type) -> Bool {
        !ends(of: type).lists.isEmpty
    }

    /// The trees that a model is a node of: by a direct list of its own type, or by an outline that has been made.
    func treeShapes(of model: AnyObject) -> [TreeShape] {
        let type: Any.Type = Swift.type(of: model)
        if let known = shapes[ObjectIdentifier(type)] { return known }
        let found: [TreeShape] =
            lists.forms(ofOwner: model).compactMap(\.treeShape)
            + outlineShapes.filter { $0.key.applies(to: type) }.values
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
            let traits: ModelTraits = traits(of: model)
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
        for end in ends(of: type(of: item)).lists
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
        if excluded != nil && ends(of: type(of: item)).lists.count < 2 { return [] }
        return forms(ofItem: item).filter { $0 !== excluded }.flatMap { form in
            (form.holders(ofItem: item, atMost: .max) ?? []).compactMap { holder in
                form.owner(of: holder).map { Membership(form: form, holder: holder, owner: $0) }
            }
        }
    }

    /// Whether deleting an owner deletes the items of its list.
    func ownerTakesItems(in form: any OwnedForm) -> Bool {
        form.holderTakesItem
            && ends(of: form.ownerType).cascading.contains { $0.name == form.name }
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
            for relationship in ends(of: type(of: model)).cascading {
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
        ends(of: type(of: model)).cascadeSources.flatMap { targets(of: model, through: $0) }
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

    private func ends(of type: Any.Type) -> Ends {
        if let known = endsByType[ObjectIdentifier(type)] { return known }
        let ends = Ends(ofEntity: String(describing: type), in: schema)
        endsByType[ObjectIdentifier(type)] = ends
        return ends
    }
}
