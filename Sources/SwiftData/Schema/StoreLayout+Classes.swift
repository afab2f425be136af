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

extension StoreSchema {
    init(_ classes: [_ModelClass]) {
        let attributes: [(String, Attribute)] = classes.flatMap(\.attributes).map { attribute in
            let isPreserved: Bool = attribute.options.options.contains(.preserveValueOnDeletion)
            let source = Attribute(placeholder: attribute.placeholderColumn, isPreserved: isPreserved) {
                try attribute.defaultColumn()
            }
            return (attribute.path, source)
        }
        self.init(
            layout: StoreLayout(classes), tables: classes.map(\.table),
            attributes: Dictionary(attributes) { $1 })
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
