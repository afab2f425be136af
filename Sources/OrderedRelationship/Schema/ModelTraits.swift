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
    /// Whether a model has a to-many of its own type.
    private(set) var isRecursive: Bool = false
    /// The key paths of each uniqueness constraint.
    private(set) var uniqueKeys: [[AnyKeyPath]] = []
    private(set) var relationships: [AnyKeyPath] = []
    /// A property whose reading loads a model.
    private(set) var firstAttribute: AnyKeyPath?

    init(_ type: Any.Type, _ entity: Schema.Entity?, in schema: Schema) {
        guard let entity, let type = type as? any PersistentModel.Type else { return }
        for end in entity.relationships.sorted(by: { $0.name < $1.name }) {
            guard let keyPath = end.keypath else { continue }
            relationships.append(keyPath)
            if !end.isToOneRelationship && end.destination == entity.name { isRecursive = true }
            guard !(end.valueType is any _EntryValue.Type), !(type is any _OrderedEntry.Type) else {
                continue
            }
            let inverse: Schema.Relationship? = schema.inverse(of: end.name, inEntity: entity.name)
            if end.isToOneRelationship, let inverse, !inverse.isToOneRelationship {
                joiningEnds.append(
                    JoiningEnd(keyPath: keyPath, isOnOwner: false, listName: inverse.name))
            } else if !end.isToOneRelationship && inverse?.isToOneRelationship != true {
                joiningEnds.append(
                    JoiningEnd(keyPath: keyPath, isOnOwner: true, listName: end.name))
            }
        }
        let constraints: Set<[String]> = Set(
            entity.uniquenessConstraints + entity.attributes.filter(\.isUnique).map { [$0.name] })
        guard !constraints.isEmpty || relationships.isEmpty else { return }
        let keyPaths: [String: AnyKeyPath] = Self.keyPaths(of: type)
        uniqueKeys = constraints.sorted { $0.lexicographicallyPrecedes($1) }.compactMap { names in
            let found: [AnyKeyPath] = names.compactMap { keyPaths[$0] }
            return found.count == names.count ? found : nil
        }
        firstAttribute = entity.attributes.filter { $0.options.isEmpty }.map(\.name).min().flatMap {
            keyPaths[$0]
        }
    }

    /// A schema gives no key paths for attributes, and the members of `schemaMetadata` are open only to `Mirror`.
    private static func keyPaths(of type: any PersistentModel.Type) -> [String: AnyKeyPath] {
        var keyPaths: [String: AnyKeyPath] = [:]
        for mirror in type.schemaMetadata.map({ Mirror(reflecting: $0) }) {
            guard let name = mirror.descendant("name") as? String else { continue }
            keyPaths[name] = mirror.descendant("keypath") as? AnyKeyPath
        }
        return keyPaths
    }
}
