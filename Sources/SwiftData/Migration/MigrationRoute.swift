import RowStore

/// Finds the steps from a store's version to a container's.
struct MigrationRoute {
    /// A version of the schema, cut down to the classes of one store.
    struct Version {
        let schema: Schema
        let classes: [_ModelClass]
        let layout: StoreLayout
        var number: Schema.Version

        init(_ schema: Schema, classes: [_ModelClass]) {
            (self.schema, self.classes, layout, number) = (
                schema, classes, StoreLayout(classes), schema.version
            )
        }
    }

    struct Step {
        /// `nil` if there is no plan.
        let from: Version?
        let to: Version
        let stage: MigrationStage?
    }

    private(set) var target: Version
    private let versions: [Version]
    private let stages: [MigrationStage]

    init(schema: Schema, classes: [_ModelClass], plan: (any SchemaMigrationPlan.Type)?) throws {
        let elsewhere: Set<String> = Set(schema.classes.map(\.name)).subtracting(classes.map(\.name))
        target = Version(schema, classes: classes)
        stages = plan?.stages ?? []
        versions = (plan?.schemas ?? []).map(Schema.init(versionedSchema:)).sorted { $0.version < $1.version }
            .map { Version($0, classes: $0.classes.filter { !elsewhere.contains($0.name) }) }
        guard !versions.isEmpty else { return }
        try StoreAssignment.refuse(versions.flatMap { SchemaRules.problems(in: $0.classes) } + planProblems())
        // A schema made from bare types has the default number, so its models say which version it is.
        let alike: [Version] = versions.filter { $0.layout.withoutHints == target.layout.withoutHints }
        let same: [Version] = alike.filter { $0.classes.elementsEqual(classes, by: ===) }
        guard let match = same.first(where: { $0.number == schema.version }) ?? same.last ?? alike.last else {
            throw SwiftDataError.unknownSchema.because(
                "The container's models match no version of the migration plan: "
                    + "\(Self.difference(versions[versions.count - 1].layout, target.layout)). Add a version for them."
            )
        }
        target.number = match.number
    }

    func steps(from layout: StoreLayout, at number: Schema.Version) throws -> [Step] {
        guard !versions.isEmpty else {
            if number > target.number && layout.withoutHints != target.layout.withoutHints {
                throw backward(from: layout, at: number)
            }
            var last: Version = target
            last.number = max(number, target.number)
            return [Step(from: nil, to: last, stage: nil)]
        }
        let alike: [Version] = versions.filter { $0.layout.withoutHints == layout.withoutHints }
        guard var current = alike.last(where: { $0.number <= number }) ?? alike.first else {
            if number > target.number { throw backward(from: layout, at: number) }
            throw SwiftDataError.unknownSchema.because(
                "The store matches no version of the migration plan. Against the first, "
                    + "\(Self.difference(layout, versions[0].layout)). Add the store's version to the plan.")
        }
        guard current.number <= target.number else { throw backward(from: layout, at: current.number) }
        var steps: [Step] = []
        while let next = versions.first(where: { $0.number > current.number && $0.number <= target.number }) {
            let stage: MigrationStage? = stages.first {
                $0.versions.from == current.number && $0.versions.to <= target.number
            }
            let to: Version = versions.first { $0.number == stage?.versions.to } ?? next
            steps.append(Step(from: current, to: to, stage: stage))
            current = to
        }
        // The container's own models may differ from the plan's copy in their indexes and hints.
        return steps + [Step(from: current, to: target, stage: nil)]
    }

    private func planProblems() -> [String] {
        let numbers: [Schema.Version] = versions.map(\.number)
        let repeats: [String] = zip(numbers, numbers.dropFirst()).filter { $0 == $1 }
            .map { "Two schemas of the migration plan are version \($0.0). Give each its own number." }
        return repeats
            + stages.map(\.versions).filter {
                $0.from >= $0.to || !numbers.contains($0.from) || !numbers.contains($0.to)
            }
            .map {
                "The stage from \($0.from) to \($0.to) must go forward, between two of the plan's schemas."
            }
    }

    private func backward(from layout: StoreLayout, at number: Schema.Version) -> SwiftDataError {
        .backwardMigration.because(
            "The store is at version \(number), later than the schema's \(target.number), and "
                + "\(Self.difference(layout, target.layout)). Open it with the later models.")
    }

    /// Names what differs between two layouts.
    private static func difference(_ lhs: StoreLayout, _ rhs: StoreLayout) -> String {
        func unmatched(in one: StoreLayout, _ other: StoreLayout) -> [String] {
            one.entities.flatMap { entity -> [String] in
                guard let match = other[entity.name] else { return [entity.name] }
                let names: [String] =
                    entity.attributes.filter { !match.attributes.contains($0) }.map(\.name)
                    + entity.relationships.filter { !match.relationships.contains($0) }.map(\.name)
                    + entity.uniques.filter { !match.uniques.contains($0) }.joined()
                return names.map { "\(entity.name).\($0)" }
            }
        }
        let names: Set<String> = Set(
            unmatched(in: lhs.withoutHints, rhs.withoutHints)
                + unmatched(in: rhs.withoutHints, lhs.withoutHints))
        return "these differ: " + names.sorted().joined(separator: ", ")
    }
}
