/// The entities of a schema, or of a store. Its JSON is part of the store's format.
package struct StoreLayout: Codable, Equatable, Sendable {
    package struct Attribute: Codable, Equatable, Sendable {
        package var name: String
        let kind: ColumnKind
        var isOptional: Bool
        var hashModifier: String?
        var originalName: String
        var isExternal: Bool

        package init(
            name: String, kind: ColumnKind, isOptional: Bool, hashModifier: String?, originalName: String,
            isExternal: Bool
        ) {
            self.name = name
            self.kind = kind
            self.isOptional = isOptional
            self.hashModifier = hashModifier
            self.originalName = originalName
            self.isExternal = isExternal
        }
    }

    package struct Relationship: Codable, Equatable, Sendable {
        package var name: String
        let destination: String
        /// In a store's layout a to-many can lack it although a to-one names the to-many: see ``HalfNamedInverse``.
        var inverse: String?
        let isToMany: Bool
        var isOptional: Bool
        var hashModifier: String?
        var originalName: String

        package init(
            name: String, destination: String, inverse: String?, isToMany: Bool, isOptional: Bool,
            hashModifier: String?, originalName: String
        ) {
            self.name = name
            self.destination = destination
            self.inverse = inverse
            self.isToMany = isToMany
            self.isOptional = isOptional
            self.hashModifier = hashModifier
            self.originalName = originalName
        }
    }

    package struct Entity: Codable, Equatable, Sendable {
        package let name: String
        package internal(set) var attributes: [Attribute]
        package internal(set) var relationships: [Relationship]
        package internal(set) var uniques: [[String]]
        var indexes: [[String]]
        /// Each subclass, with the name of its superclass. It is `nil` if there are none.
        let subclasses: [String: String]?

        package init(
            name: String, attributes: [Attribute], relationships: [Relationship], uniques: [[String]],
            indexes: [[String]], subclasses: [String: String] = [:]
        ) {
            self.name = name
            self.subclasses = subclasses.isEmpty ? nil : subclasses
            self.attributes = attributes.sorted { $0.name < $1.name }
            self.relationships = relationships.sorted { $0.name < $1.name }
            self.uniques = uniques.sorted { $0.lexicographicallyPrecedes($1) }
            self.indexes = indexes.sorted { $0.lexicographicallyPrecedes($1) }
        }
    }

    package private(set) var entities: [Entity]

    package init(entities: [Entity]) {
        self.entities = entities.sorted { $0.name < $1.name }
    }

    /// The layout less its indexes, original names and external storage, which make no other version of a schema.
    package var withoutHints: StoreLayout {
        mappingEntities { entity in
            entity.indexes = []
            for offset in entity.attributes.indices {
                entity.attributes[offset].originalName = ""
                entity.attributes[offset].isExternal = false
            }
            for offset in entity.relationships.indices { entity.relationships[offset].originalName = "" }
        }
    }

    package subscript(name: String) -> Entity? { entities.first { $0.name == name } }

    func mappingEntities(_ change: (inout Entity) -> Void) -> StoreLayout {
        var copy: StoreLayout = self
        for index in entities.indices { change(&copy.entities[index]) }
        return copy
    }

    func inverse(of relationship: Relationship) -> Relationship? {
        self[relationship.destination]?.relationships.first { $0.name == relationship.inverse }
    }

    func edges(of relationship: Relationship, in entity: String) -> Edges {
        Edges(relationship, of: entity, inverse: inverse(of: relationship))
    }
}

/// Why a store cannot take a layout, in whole sentences that name the fix.
package struct LayoutError: Error, CustomStringConvertible {
    package let description: String

    init(_ description: String) {
        self.description = description
    }

    init(cannotInfer entity: String, _ property: String, _ reason: String) {
        self.init(
            "The migration cannot be inferred: \(entity).\(property) \(reason). Add a custom stage to a migration plan."
        )
    }
}
