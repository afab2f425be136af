/// A persisted property, and the to-ones that lead to it from a fetched model.
struct PropertyPath {
    /// The most to-ones that a key path can follow.
    static let depthLimit: Int = 3

    let toOnes: [RelationshipProperty]
    let property: ModelProperty

    /// A key path cannot be taken apart, so this builds those that the schema allows until one is equal.
    static func find<Model>(_ keyPath: PartialKeyPath<Model>, in modelClass: _ModelClass) -> PropertyPath? {
        find(keyPath, in: modelClass.concreteClass(of: Model.self), after: nil, through: [])
    }

    private static func find(
        _ keyPath: AnyKeyPath, in concrete: ConcreteClass, after prefix: AnyKeyPath?,
        through toOnes: [RelationshipProperty]
    ) -> PropertyPath? {
        func extended(by member: ConcreteClass.Member) -> AnyKeyPath? {
            guard let prefix else { return member.keyPath }
            return prefix.appending(path: member.keyPath) ?? prefix.appending(path: member.chainedKeyPath)
        }
        for member in concrete.members {
            if let whole = extended(by: member), Introspection.isSame(whole, as: keyPath) {
                return PropertyPath(toOnes: toOnes, property: member.property)
            }
        }
        guard toOnes.count < depthLimit else { return nil }
        for member in concrete.members {
            guard let toOne = member.property as? RelationshipProperty, !toOne.isToMany,
                let next = extended(by: member)
            else { continue }
            let target: ConcreteClass = toOne.destinationSubclass ?? toOne.destination.root
            if let found = find(keyPath, in: target, after: next, through: toOnes + [toOne]) { return found }
        }
        return nil
    }
}
