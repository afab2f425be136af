import SwiftData

/// A relationship whose setting may put a child into a direct list.
struct JoiningEnd {
    let keyPath: AnyKeyPath
    /// Whether it is the owner's array, which has no inverse. If not, it is the child's to-one.
    let isOnOwner: Bool
    /// The name of the owner's array.
    let listName: String

    func owner(of model: AnyObject) -> AnyObject? {
        isOnOwner ? model : (model as Any)[keyPath: keyPath] as? any PersistentModel
    }
}

/// What a schema says of one type of model that bears on lists.
struct ModelTraits {
    private(set) var joiningEnds: [JoiningEnd] = []
    /// Whether a model has a to-many of its own class, of a superclass or of a subclass.
    private(set) var isRecursive: Bool = false
    /// The key paths of each uniqueness constraint.
    private(set) var uniqueKeys: [[AnyKeyPath]] = []
    private(set) var relationships: [AnyKeyPath] = []
    /// A property whose reading loads a model.
    private(set) var firstAttribute: AnyKeyPath?

    init(of model: AnyObject, in schema: Schema) {
        let name = String(describing: type(of: model))
        for end in schema.allRelationships(ofEntity: name) {
            guard let keyPath = end.keypath else { continue }
            relationships.append(keyPath)
            if !end.isToOneRelationship {
                isRecursive =
                    isRecursive || schema.isEntity(name, kindOf: end.destination)
                    || schema.isEntity(end.destination, kindOf: name)
            }
            guard !(end.valueType is any _EntryValue.Type), !(model is any _OrderedEntry) else { continue }
            let inverse: Schema.Relationship? = schema.inverse(of: end.name, inEntity: name)
            if end.isToOneRelationship, let inverse, !inverse.isToOneRelationship {
                joiningEnds.append(
                    JoiningEnd(keyPath: keyPath, isOnOwner: false, listName: inverse.name))
            } else if !end.isToOneRelationship && inverse?.isToOneRelationship != true {
                joiningEnds.append(
                    JoiningEnd(keyPath: keyPath, isOnOwner: true, listName: end.name))
            }
        }
        let lineage: [Schema.Entity] = schema.lineage(of: name)
        let attributes: [Schema.Attribute] = lineage.flatMap(\.attributes)
        let constraints = Set(
            lineage.flatMap(\.uniquenessConstraints) + attributes.filter(\.isUnique).map { [$0.name] })
        guard !constraints.isEmpty || relationships.isEmpty else { return }
        let keyPaths: [String: AnyKeyPath] = Self.keyPaths(of: model)
        uniqueKeys = constraints.sorted { $0.lexicographicallyPrecedes($1) }.compactMap { names in
            let found: [AnyKeyPath] = names.compactMap { keyPaths[$0] }
            return found.count == names.count ? found : nil
        }
        firstAttribute = attributes.filter { $0.options.isEmpty }.map(\.name).min().flatMap {
            keyPaths[$0]
        }
    }

    /// A schema gives no key paths for attributes, and the members of `schemaMetadata` are open only to `Mirror`.
    /// A subclass's has only its own properties.
    private static func keyPaths(of model: AnyObject) -> [String: AnyKeyPath] {
        let types: [any PersistentModel.Type] = Mirror.lineage(of: model).compactMap {
            $0.subjectType as? any PersistentModel.Type
        }
        var keyPaths: [String: AnyKeyPath] = [:]
        for mirror in types.flatMap({ $0.schemaMetadata }).map({ Mirror(reflecting: $0) }) {
            guard let name = mirror.descendant("name") as? String else { continue }
            keyPaths[name] = mirror.descendant("keypath") as? AnyKeyPath
        }
        return keyPaths
    }
}
