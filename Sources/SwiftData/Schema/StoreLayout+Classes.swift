import RowStore

extension StoreLayout {
    init(_ classes: [_ModelClass]) {
        self.init(
            entities: classes.map { modelClass in
                Entity(
                    name: modelClass.name, attributes: modelClass.attributes.map(\.layout),
                    relationships: modelClass.relationships.map(\.layout),
                    uniques: modelClass.uniques.map { $0.map(\.name) },
                    indexes: modelClass.indexes.map { $0.map(\.name) })
            })
    }
}

extension AttributeProperty {
    fileprivate var layout: StoreLayout.Attribute {
        StoreLayout.Attribute(
            name: name, kind: kind, isOptional: isOptional, hashModifier: options.hashModifier,
            originalName: options.originalName, isExternal: isExternal)
    }
}

extension RelationshipProperty {
    var layout: StoreLayout.Relationship {
        StoreLayout.Relationship(
            name: name, destination: destination.name, inverse: inverse?.name, isToMany: isToMany,
            isOptional: isOptional, hashModifier: options.hashModifier, originalName: options.originalName)
    }

    /// Whether this to-one can name a row that was deleted. A required one never does: that save fails.
    var mayDangle: Bool { isOptional && inverse?.options.deleteRule == .noAction }
}
