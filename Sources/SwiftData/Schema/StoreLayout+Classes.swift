import RowStore

extension StoreLayout {
    init(_ classes: [_ModelClass]) {
        self.init(entities: classes.map(\.layout))
    }
}

extension _ModelClass {
    fileprivate var layout: StoreLayout.Entity {
        // A layout cannot say that inherited columns are unique in only a subclass's rows, so those get just their index.
        let isRecorded: (UniqueKey) -> Bool = { key in
            key.properties.contains { $0.declaringType == key.declaringClass.type }
        }
        let indexed: [[ModelProperty]] = indexes + uniques.filter { !isRecorded($0) }.map(\.properties)
        return StoreLayout.Entity(
            name: name, attributes: attributes.map(\.layout), relationships: relationships.map(\.layout),
            uniques: uniques.filter(isRecorded).map { $0.properties.map(\.name) },
            indexes: indexed.map { $0.map(\.name) },
            subclasses: Dictionary(
                concreteClasses.compactMap { own in own.superclass.map { (own.name, $0.name) } }
            ) { $1 })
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
            originalName: originalName, isExternal: isExternal)
    }
}

extension RelationshipProperty {
    var layout: StoreLayout.Relationship {
        StoreLayout.Relationship(
            name: name, destination: destination.name, inverse: inverse?.name, isToMany: isToMany,
            isOptional: isOptional, hashModifier: options.hashModifier, originalName: originalName)
    }

    /// Whether this to-one can name a row that was deleted. A required one never does: that save fails.
    var mayDangle: Bool { isOptional && inverse?.options.deleteRule == .noAction }
}
