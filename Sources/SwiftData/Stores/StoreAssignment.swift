import Foundation

/// A configuration, and the classes whose rows its store holds.
struct StoreAssignment {
    let configuration: ModelConfiguration
    let classes: [_ModelClass]

    /// Checks a schema and its configurations, and gives each class to exactly one of them.
    static func make(_ schema: Schema, _ given: [ModelConfiguration]) throws -> [StoreAssignment] {
        guard !([schema] + given.compactMap(\.givenSchema)).contains(where: \.isDecoded) else {
            throw SwiftDataError.loadIssueModelContainer.because(
                "A schema that was decoded describes models, and has no classes. Make one from the model types."
            )
        }
        try refuse(SchemaRules.problems(in: schema.classes))
        let configurations: [ModelConfiguration] = given.isEmpty ? [ModelConfiguration()] : given
        for configuration in configurations { try configuration.validate() }
        let files: [URL] = configurations.filter { !$0.isStoredInMemoryOnly }.map(\.url.standardizedFileURL)
        guard Set(files).count == files.count else {
            throw SwiftDataError.duplicateConfiguration.because(
                "Two configurations use one file. Give each its own.")
        }
        // A configuration's own schema describes its classes apart from the container's, which may have more subclasses.
        func listed(in configuration: ModelConfiguration) -> [_ModelClass]? {
            configuration.givenSchema.map { own in
                schema.classes.filter { own.classes.map(\.ordinal).contains($0.ordinal) }
            }
        }
        let known: [ConcreteClass] = schema.classes.flatMap(\.concreteClasses)
        for stranger in configurations.flatMap({ $0.givenSchema?.classes ?? [] }).flatMap(\.concreteClasses)
        where !known.contains(where: { $0.type == stranger.type }) {
            throw SwiftDataError.configurationSchemaNotFoundInContainerSchema.because(
                "A configuration has \(stranger.name), which the container's schema lacks. Add it there.")
        }
        let assigned: [_ModelClass] = configurations.flatMap { listed(in: $0) ?? [] }
        let unlisted: [_ModelClass] = schema.classes.filter { candidate in
            !assigned.contains { $0 === candidate }
        }
        let assignments: [StoreAssignment] = configurations.map { given in
            let classes: [_ModelClass] =
                configurations.count == 1 ? schema.classes : listed(in: given) ?? unlisted
            var configuration: ModelConfiguration = given
            configuration.assignedSchema =
                classes.count == schema.classes.count
                ? schema : Schema(reaching: classes, version: schema.version)
            return StoreAssignment(configuration: configuration, classes: classes)
        }
        for modelClass in schema.classes { try check(modelClass, in: assignments) }
        try refuse(
            assignments.filter { $0.configuration.cloudKitContainerIdentifier != nil }
                .flatMap { SchemaRules.cloudKitProblems(in: $0.classes) })
        return assignments
    }

    private static func check(_ modelClass: _ModelClass, in assignments: [StoreAssignment]) throws {
        let homes: [StoreAssignment] = assignments.filter { $0.holds(modelClass) }
        guard homes.count <= 1 else {
            throw SwiftDataError.duplicateConfiguration.because(
                "\(modelClass.name) is in several configurations. Give each a schema of its own models.")
        }
        guard let home = homes.first else {
            return try refuse(["\(modelClass.name) is in no configuration. Add it to the schema of one."])
        }
        try refuse(
            modelClass.relationships.filter { !home.holds($0.destination) }
                .map { "\($0.path) points into another store. Put both models in one configuration." })
    }

    private func holds(_ modelClass: _ModelClass) -> Bool {
        classes.contains { $0 === modelClass }
    }

    static func refuse(_ problems: [String]) throws {
        guard problems.isEmpty else {
            throw SwiftDataError.loadIssueModelContainer.because(problems.joined(separator: "\n"))
        }
    }
}
