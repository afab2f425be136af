import RowStore

/// Finds the steps from a store's version to a container's.
struct MigrationRoute {
    /// A version of the schema, cut down to the classes of one store.
    struct Version {
        let schema: Schema
        let classes: [_ModelClass]
        let stored: StoreSchema
        var number: Schema.Version

        var layout: StoreLayout { stored.layout }

        init(_ schema: Schema, classes: [_ModelClass]) {
            self.schema = schema
            self.classes = classes
            stored = StoreSchema(classes)
            number = schema.version
        }
    }

    struct Step {
        /// `nil` if the step is not one of a plan's.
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
        let alike: [Version] = versions(withEntitiesOf: target.layout)
        let same: [Version] = alike.filter { version in
            classes.allSatisfy { own in version.classes.contains { $0 === own } }
        }
        guard let match = same.first(where: { $0.number == schema.version }) ?? same.last ?? alike.last else {
            throw SwiftDataError.unknownSchema.because(
                "The container's models match no version of the migration plan. "
                    + "\(comparisonWithClosest(to: target.layout)). Add a version for them.")
        }
        target.number = match.number
    }

    /// The version that a store counts as for the plan, although later schemas may have opened it without the plan.
    func startingVersion(of recorded: RecordedLayout) throws -> Version? {
        guard !versions.isEmpty else { return nil }
        let base = try Schema.Version(recorded: recorded.baseVersion ?? recorded.version)
        let candidates: [Version] = versions.filter { $0.number >= base }
        guard let first = try recorded.firstToOpen(among: candidates.map(\.layout)) else { return nil }
        return candidates[first].number <= target.number ? candidates[first] : nil
    }

    func steps(from recorded: RecordedLayout, at number: Schema.Version) throws -> [Step] {
        let layout: StoreLayout = recorded.layout
        guard !versions.isEmpty else {
            if number > target.number && !recorded.includes(target.stored) {
                throw backward(from: layout, at: number)
            }
            var last: Version = target
            last.number = max(number, target.number)
            return [Step(from: nil, to: last, stage: nil)]
        }
        // A store that has kept what some schema dropped is the same as no version, but knows those that opened it.
        let candidates: [[Version]] = [
            versions.filter { $0.layout.withoutHints == layout.withoutHints },
            try versions.filter { try recorded.knows($0.layout) }, versions(withEntitiesOf: layout),
        ]
        let alike: [Version] = candidates.first { !$0.isEmpty } ?? []
        guard
            var current = try startingVersion(of: recorded) ?? alike.last(where: { $0.number <= number })
                ?? alike.first
        else {
            if number > target.number { throw backward(from: layout, at: number) }
            throw SwiftDataError.unknownSchema.because(
                "The store matches no version of the migration plan. \(comparisonWithClosest(to: layout)). "
                    + "Add the store's version to the plan.")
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
        return steps + [Step(from: nil, to: target, stage: nil)]
    }

    /// The classes of each version up to one.
    func history(of last: Version) -> [[_ModelClass]] {
        versions.filter { $0.number < last.number }.map(\.classes) + [last.classes]
    }

    /// The versions that are the same as a layout, or else those that only have more entities.
    private func versions(withEntitiesOf layout: StoreLayout) -> [Version] {
        let entities: [StoreLayout.Entity] = layout.withoutHints.entities
        let including: [Version] = versions.filter {
            entities.allSatisfy($0.layout.withoutHints.entities.contains)
        }
        let same: [Version] = including.filter { $0.layout.entities.count == entities.count }
        return same.isEmpty ? including : same
    }

    private func comparisonWithClosest(to layout: StoreLayout) -> String {
        let comparisons: [(number: Schema.Version, names: [String])] = versions.map {
            ($0.number, Self.differences(layout, $0.layout))
        }
        return comparisons.min { $0.names.count < $1.names.count }.map {
            "Against the closest, \($0), these differ: \($1.joined(separator: ", "))"
        } ?? ""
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
                + "these differ: \(Self.differences(layout, target.layout).joined(separator: ", ")). Open it with the later models."
        )
    }

    /// Names what differs between two layouts.
    private static func differences(_ lhs: StoreLayout, _ rhs: StoreLayout) -> [String] {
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
        let names = Set<String>(
            unmatched(in: lhs.withoutHints, rhs.withoutHints)
                + unmatched(in: rhs.withoutHints, lhs.withoutHints))
        return names.sorted()
    }
}

extension Schema.Version {
    /// Reads a version as a store records it.
    init(recorded text: String?) throws {
        let numbers: [Int] = text?.split(separator: ".").compactMap { Int($0) } ?? []
        guard numbers.count == 3 else {
            throw SwiftDataError.loadIssueModelContainer.because(
                "The store's record of its version is damaged.")
        }
        self.init(numbers[0], numbers[1], numbers[2])
    }
}
