import Foundation
import SwiftData
import TestSupport
import Testing

@Suite struct SchemaTests {
    @Model final class Left {
        var optionalOne: OptionalOne?
        var requiredOnes: [RequiredOne] = []
        var optionalManys: [OptionalMany] = []
        var requiredManys: [RequiredMany] = []
        init() {}
    }
    @Model final class OptionalOne {
        var left: Left?
        init() {}
    }
    @Model final class RequiredOne {
        var left: Left
        init(_ left: Left) { self.left = left }
    }
    @Model final class OptionalMany {
        var lefts: [Left]?
        init() {}
    }
    @Model final class RequiredMany {
        var lefts: [Left] = []
        init() {}
    }

    @Test func inversesAreInferredByApplesRules() throws {
        let schema = Schema([Left.self])
        #expect(schema.entities.count == 5)
        let inverses = schema.entity(for: Left.self)?.relationshipsByName.compactMapValues(\.inverseName)
        #expect(inverses == ["optionalOne": "left", "optionalManys": "lefts"])
    }

    enum Other {
        @Model final class Toy {
            init() {}
        }
    }

    @Model final class Faulty {
        var description: String = ""
        var url = ""
        var uRL = ""
        var gift: Toy? = Toy("default")
        @Relationship(inverse: \Pet.owner) var pets: [Pet] = []
        @Attribute(.unique) var tags: [String] = []
        init() {}
    }

    @Test func aSchemaThatAppleWouldRejectIsRefusedWithTheFix() {
        let text = message { try ModelContext.inMemory(Faulty.self, Other.Toy.self) }
        for part in [
            "are both the entity 'Toy'", "Faulty.description has a reserved name. Rename it.",
            "differ only in case",
            "Faulty.gift has a model as its default value", "The inverse of Faulty.pets is wrong",
            "Faulty.tags cannot be unique",
        ] {
            #expect(text.contains(part))
        }
    }

    @Test func cloudKitsRulesApplyOnlyToAPrivateDatabase() throws {
        let schema = Schema([UniquenessTests.Author.self, RelationshipTests.Team.self, Person.self])
        _ = try ModelContainer(for: schema, configurations: ModelConfiguration(isStoredInMemoryOnly: true))
        let text = message {
            try ModelContainer(
                for: schema,
                configurations: ModelConfiguration(
                    isStoredInMemoryOnly: true, cloudKitDatabase: .private("x")))
        }
        for part in [
            "Author.handle is unique", "Author.bio is required and has no default",
            "Shirt.team is a required relationship",
            "Person.favorite has no inverse", "Team.players has the delete rule .deny",
        ] {
            #expect(text.contains(part))
        }
    }

    @Test func eachConfigurationHoldsItsOwnModels() throws {
        let stores = [try TemporaryStore(), try TemporaryStore()]
        let configurations = zip(stores, [Schema([Toy.self]), Schema([Sample.self])]).map {
            ModelConfiguration(schema: $1, url: $0.url)
        }
        let context = ModelContext(
            try ModelContainer(for: Schema([Toy.self, Sample.self]), configurations: configurations))
        context.insert(Toy("Top"))
        try context.saved(Sample())
        #expect(try stores[0].open(Toy.self).all(Toy.self).count == 1)
        #expect(try stores[1].open(Sample.self).all(Sample.self).count == 1)
        #expect(throws: SwiftDataError.configurationSchemaNotFoundInContainerSchema) {
            try ModelContainer(for: Schema([Toy.self]), configurations: configurations)
        }
        #expect(throws: SwiftDataError.duplicateConfiguration) {
            try ModelContainer(for: Toy.self, configurations: configurations[0], configurations[0])
        }
        #expect(throws: SwiftDataError.configurationFileNameContainsInvalidCharacters) {
            try ModelConfiguration("../x").validate()
        }
        #expect(throws: SwiftDataError.unknownSchema) { try context.saved(Club("Chess")) }
    }
}
