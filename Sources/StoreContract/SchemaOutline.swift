/// The facts about a schema that Apple's rules turn on, whichever store describes it.
package struct SchemaOutline {
    package struct Relationship {
        package let entity: String
        package let name: String
        let destination: String
        let isToMany: Bool
        let isOptional: Bool
        let deniesDeletion: Bool
        /// The inverse, if this end is known to have one.
        let inverse: String?

        package init(
            entity: String, name: String, destination: String, isToMany: Bool, isOptional: Bool,
            deniesDeletion: Bool, inverse: String?
        ) {
            self.entity = entity
            self.name = name
            self.destination = destination
            self.inverse = inverse
            self.isToMany = isToMany
            self.isOptional = isOptional
            self.deniesDeletion = deniesDeletion
        }
    }

    /// One way in which a schema breaks CloudKit's rules.
    package struct Violation {
        package let entity: String
        package let property: String
        package let problem: String
        package let fix: String

        package var sentences: String { "\(entity).\(property) \(problem). \(fix)" }
    }

    private let relationships: [Relationship]

    package init(_ relationships: [Relationship]) {
        self.relationships = relationships
    }

    /// The name of a relationship's inverse: the one that either end declares, or else the one that Apple infers.
    ///
    /// An inverse is inferred when each end is the other's only candidate, and then only if every to-one end
    /// is optional. Of two to-many ends, one must be.
    package func inverse(of near: Relationship) -> String? {
        if let declared = declaredInverse(of: near) { return declared }
        guard let far = onlyCandidate(for: near), onlyCandidate(for: far)?.name == near.name else {
            return nil
        }
        let ends: [Relationship] = [near, far]
        let isInferred: Bool =
            ends.allSatisfy(\.isToMany)
            ? ends.contains(where: \.isOptional) : ends.allSatisfy { $0.isToMany || $0.isOptional }
        return isInferred ? far.name : nil
    }

    /// Every breach of CloudKit's rules by one entity.
    ///
    /// - Parameters:
    ///   - entity: The entity's name.
    ///   - required: Its attributes that are neither optional nor have a default.
    ///   - uniques: The names of the properties in each of its uniqueness constraints.
    package func cloudKitViolations(of entity: String, required: [String], uniques: Set<[String]>)
        -> [Violation]
    {
        var found: [Violation] = []
        func report(_ property: String, _ problem: String, fix: String) {
            found.append(Violation(entity: entity, property: property, problem: problem, fix: fix))
        }
        for name in required {
            report(
                name, "is required and has no default", fix: "Give it a default value, or make it optional.")
        }
        for names in uniques {
            report(
                names.joined(separator: ", "), "is unique",
                fix: "Remove the constraint, and remove duplicates in code.")
        }
        for relationship in relationships where relationship.entity == entity {
            if !relationship.isOptional {
                report(relationship.name, "is a required relationship", fix: "Make it optional.")
            }
            if relationship.deniesDeletion {
                report(relationship.name, "has the delete rule .deny", fix: "Use .nullify or .cascade.")
            }
            if inverse(of: relationship) == nil {
                report(
                    relationship.name, "has no inverse",
                    fix:
                        "Give \(relationship.destination) a relationship to \(entity), and name it with inverse:."
                )
            }
        }
        return found.sorted { $0.sentences < $1.sentences }
    }

    private func opposites(of near: Relationship) -> [Relationship] {
        relationships.filter { $0.entity == near.destination && $0.destination == near.entity }
    }

    private func declaredInverse(of near: Relationship) -> String? {
        near.inverse ?? opposites(of: near).first { $0.inverse == near.name }?.name
    }

    private func onlyCandidate(for near: Relationship) -> Relationship? {
        let candidates: [Relationship] = opposites(of: near).filter {
            ($0.entity, $0.name) != (near.entity, near.name) && declaredInverse(of: $0) == nil
        }
        return candidates.count == 1 ? candidates[0] : nil
    }
}
