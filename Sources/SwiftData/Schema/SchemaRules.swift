import StoreContract

/// Finds what Apple's SwiftData, or CloudKit, would reject in a schema. Each sentence has the fix.
package enum SchemaRules {
    private static let reservedNames: Set<String> = [
        "description", "entity", "entityName", "isDeleted", "hashValue",
    ]

    static func problems(in classes: [_ModelClass]) -> [String] {
        let clashes: [String] = caseClashes(classes.flatMap(\.concreteClasses), name: \.name).map {
            let names: String = $0.map { String(reflecting: $0.type) }.joined(separator: " and ")
            return "\(names) are both the entity '\($0[0].name)', which is the bare class name. Rename one."
        }
        return clashes + classes.flatMap(problems)
    }

    package static func cloudKitProblems(in classes: [_ModelClass]) -> [String] {
        let outline = SchemaOutline(classes.flatMap(\.relationships).map(\.outline))
        return classes.flatMap(\.concreteClasses).flatMap { concrete -> [SchemaOutline.Violation] in
            let attributes: [AttributeProperty] = concrete.attributes.filter {
                $0.declaringType == concrete.type
            }
            return outline.cloudKitViolations(
                of: concrete.name,
                required: attributes.filter { !$0.isOptional && !$0.hasDefault }.map(\.declaredName),
                uniques: Set(concrete.names(in: concrete.uniques)))
        }
        .map { "CloudKit's rules: \($0.sentences)" }
    }

    private static func problems(in modelClass: _ModelClass) -> [String] {
        var problems: [String] = modelClass.problems
        if modelClass.name.lowercased().hasPrefix("sqlite_") {
            problems.append("\(modelClass.name) has a name that SQLite reserves. Rename it.")
        }
        problems += modelClass.properties.filter { reservedNames.contains($0.declaredName) }
            .map { "\($0.path) has a reserved name. Rename it." }
        problems += caseClashes(modelClass.properties, name: \.name)
            .map { "\($0.map(\.path).joined(separator: " and ")) differ only in case. Rename one." }
        problems += modelClass.relationships.filter { $0.makeDefault()?._holdsModels == true }
            .map { "\($0.path) has a model as its default value. Make that model in the initializer." }
        problems += modelClass.properties.compactMap { $0 as? AttributeProperty }
            .filter { !$0.isStored && !$0.hasDefault }
            .map { "\($0.path) is ephemeral and has no default. Give it one, or make it optional." }
        return problems
    }

    /// SQLite does not tell names apart by case.
    private static func caseClashes<Element>(_ elements: [Element], name: (Element) -> String) -> [[Element]]
    {
        Dictionary(grouping: elements) { name($0).lowercased() }.sorted { $0.key < $1.key }.map(\.value)
            .filter { $0.count > 1 }
    }
}
