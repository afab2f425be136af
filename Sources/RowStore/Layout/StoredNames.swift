/// The properties of a schema that a later build has renamed, each with the name that the store now has for it.
///
/// Say that the store has `Item.name`, whose original name is `title`. A schema that has `title`, and does not
/// know of `name`, is the older one. It uses the renamed column, and the store stays as it is.
struct StoredNames: Sendable {
    /// By entity, and then by the schema's name.
    private var names: [String: [String: (name: String, original: String)]] = [:]

    /// The properties of `previous`, the version that a plan is leaving, are taken to be older than the schema's.
    init(of schema: StoreLayout, in stored: StoreLayout, after previous: StoreLayout? = nil) {
        for entity in schema.entities {
            let own: [any StoredProperty] = entity.properties
            let existing: [any StoredProperty] = stored[entity.name]?.properties ?? []
            let older: [String] = previous?[entity.name]?.properties.map(\.name) ?? []
            for later in existing where !later.originalName.isEmpty && !older.contains(later.name) {
                guard own.contains(where: { $0.name == later.originalName }),
                    !own.contains(where: { $0.name == later.name || $0.originalName == later.name }),
                    !existing.contains(where: { $0.name == later.originalName })
                else { continue }
                names[entity.name, default: [:]][later.originalName] = (later.name, later.originalName)
            }
        }
    }

    var isEmpty: Bool { names.isEmpty }

    subscript(entity: String, property: String) -> String { names[entity]?[property]?.name ?? property }

    /// A layout with the store's names in place of the schema's.
    func applied(to schema: StoreLayout) -> StoreLayout {
        guard !isEmpty else { return schema }
        return StoreLayout(
            entities: schema.entities.map { entity in
                func renamed<Property: StoredProperty>(_ property: Property) -> Property {
                    guard let stored = names[entity.name]?[property.name] else { return property }
                    var copy: Property = property
                    copy.name = stored.name
                    copy.originalName = stored.original
                    return copy
                }
                let relationships: [StoreLayout.Relationship] = entity.relationships.map { relationship in
                    var copy: StoreLayout.Relationship = renamed(relationship)
                    copy.inverse = copy.inverse.map { self[relationship.destination, $0] }
                    return copy
                }
                return StoreLayout.Entity(
                    name: entity.name, attributes: entity.attributes.map(renamed),
                    relationships: relationships,
                    uniques: entity.uniques.map { $0.map { self[entity.name, $0] } },
                    indexes: entity.indexes.map { $0.map { self[entity.name, $0] } },
                    subclasses: entity.subclasses ?? [:])
            })
    }
}
