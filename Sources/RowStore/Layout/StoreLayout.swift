import Foundation

/// What a store records of its schema. Its JSON is part of the store's format.
package struct StoreLayout: Codable, Equatable {
    package struct Attribute: Codable, Equatable {
        package let name: String
        let kind: ColumnKind
        let isOptional: Bool
        let hashModifier: String?
        var originalName: String
        var isExternal: Bool

        package init(
            name: String, kind: ColumnKind, isOptional: Bool, hashModifier: String?, originalName: String,
            isExternal: Bool
        ) {
            (self.name, self.kind, self.isOptional) = (name, kind, isOptional)
            (self.hashModifier, self.originalName, self.isExternal) = (hashModifier, originalName, isExternal)
        }
    }

    package struct Relationship: Codable, Equatable {
        package let name: String
        let destination: String
        let inverse: String?
        let isToMany: Bool
        let isOptional: Bool
        let hashModifier: String?
        var originalName: String

        package init(
            name: String, destination: String, inverse: String?, isToMany: Bool, isOptional: Bool,
            hashModifier: String?, originalName: String
        ) {
            (self.name, self.destination, self.inverse) = (name, destination, inverse)
            (self.isToMany, self.isOptional) = (isToMany, isOptional)
            (self.hashModifier, self.originalName) = (hashModifier, originalName)
        }
    }

    package struct Entity: Codable, Equatable {
        package let name: String
        package fileprivate(set) var attributes: [Attribute]
        package fileprivate(set) var relationships: [Relationship]
        package let uniques: [[String]]
        fileprivate(set) var indexes: [[String]]

        package init(
            name: String, attributes: [Attribute], relationships: [Relationship], uniques: [[String]],
            indexes: [[String]]
        ) {
            self.name = name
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

    package init(text: String) throws {
        guard let layout = try? JSONDecoder().decode(StoreLayout.self, from: Data(text.utf8)) else {
            throw LayoutError("The store's record of its schema is damaged.")
        }
        self = layout
    }

    func text() throws -> String {
        let encoder: JSONEncoder = JSONEncoder()
        encoder.outputFormatting = .sortedKeys
        return String(decoding: try encoder.encode(self), as: UTF8.self)
    }

    /// The layout less its indexes, original names and external storage, which make no other version of a schema.
    package var withoutHints: StoreLayout {
        var copy: StoreLayout = self
        for index in entities.indices {
            copy.entities[index].indexes = []
            for offset in entities[index].attributes.indices {
                copy.entities[index].attributes[offset].originalName = ""
                copy.entities[index].attributes[offset].isExternal = false
            }
            for offset in entities[index].relationships.indices {
                copy.entities[index].relationships[offset].originalName = ""
            }
        }
        return copy
    }

    package subscript(name: String) -> Entity? { entities.first { $0.name == name } }

    func edges(of relationship: Relationship, in entity: String) -> Edges {
        let inverse: Relationship? = self[relationship.destination]?.relationships.first {
            $0.name == relationship.inverse
        }
        return Edges(relationship, of: entity, inverse: inverse)
    }
}

/// Why a store cannot take a layout, in whole sentences that name the fix.
package struct LayoutError: Error, CustomStringConvertible {
    package let description: String

    init(_ description: String) {
        self.description = description
    }
}
