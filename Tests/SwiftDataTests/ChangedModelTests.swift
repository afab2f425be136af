import Foundation
import SwiftData
import TestSupport
import Testing

/// What happens to stored rows when an app's types change under them.
@Suite struct ChangedModelTests {
    enum Old: VersionedSchema {
        static let versionIdentifier = Schema.Version(1, 0, 0)
        static var models: [any PersistentModel.Type] { [Desk.self] }

        struct Size: Codable { var width: Int }

        @Model final class Room {
            @Relationship(deleteRule: .cascade) var desks: [Desk] = []
            init() {}
        }

        @Model final class Desk {
            var name: String
            var size: Size
            var room: Room?
            init(_ name: String) {
                self.name = name
                size = Size(width: 1)
            }
        }
    }

    enum Grown {
        struct Size: Codable {
            var width: Int
            var depth = 0
        }

        @Model final class Room {
            @Relationship(deleteRule: .cascade) var desks: [Desk] = []
            init() {}
        }

        @Model final class Desk {
            var name: String
            var size: Size
            var room: Room?
            init() {
                name = ""
                size = Size(width: 0)
            }
        }
    }

    enum Tokened: VersionedSchema {
        static let versionIdentifier = Schema.Version(2, 0, 0)
        static var models: [any PersistentModel.Type] { [Desk.self] }

        @Model final class Desk {
            var name = ""
            @Attribute(.unique) var token = UUID()
            var room: Room?
            init() {}
        }

        @Model final class Room {
            var desks: [Desk] = []
            init() {}
        }
    }

    enum TokenPlan: SchemaMigrationPlan {
        @TaskLocal static var followsAdvice = true
        static var schemas: [any VersionedSchema.Type] { [Old.self, Tokened.self] }
        static var stages: [MigrationStage] {
            let stage = MigrationStage.custom(
                fromVersion: Old.self, toVersion: Tokened.self, willMigrate: nil
            ) {
                for desk in try $0.all(Tokened.Desk.self) where followsAdvice { desk.token = UUID() }
            }
            return [stage]
        }
    }

    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
        let context = try store.open(Old.Desk.self)
        try context.saved(Old.Room()).desks = [Old.Desk("Oak"), Old.Desk("Pine")]
        try context.save()
    }

    func desk(_ name: String, in context: ModelContext) throws -> Grown.Desk {
        let named = FetchDescriptor<Grown.Desk>(predicate: #Predicate { $0.name == name })
        return try #require(context.model(for: try context.fetchIdentifiers(named)[0]) as? Grown.Desk)
    }

    @Test func aValueThatLacksANewMemberNamesItsRowTheMemberAndTheFix() throws {
        let context = try store.open(Grown.Desk.self)
        let error = message { try context.fetch(#Predicate<Grown.Desk> { $0.name == "Pine" }) }
        for part in ["Desk.size", "row 2", "'depth' optional", "decodeIfPresent", "model(for:)"] {
            #expect(error.contains(part))
        }
    }

    @Test func aRowThatCannotBeReadCanBeOverwrittenOrDeleted() throws {
        let context = try store.open(Grown.Desk.self)
        let oak = try desk("Oak", in: context)
        #expect(throws: SwiftDataError.storeFailure) {
            try context.fetch(#Predicate<Grown.Desk> { $0.name == "Oak" })
        }
        oak.size = Grown.Size(width: 2, depth: 3)
        context.delete(try desk("Pine", in: context))
        try context.save()
        #expect(oak.name == "Oak")
        #expect(
            try store.open(Grown.Desk.self).all(Grown.Desk.self).map { "\($0.name) \($0.size.depth)" } == [
                "Oak 3"
            ])
    }

    @Test func aRowThatCannotBeReadIsDeletedByAPredicateOrACascade() throws {
        let context = try store.open(Grown.Desk.self)
        func count() throws -> Int {
            try store.open(Grown.Desk.self).fetchCount(FetchDescriptor<Grown.Desk>())
        }
        try context.delete(model: Grown.Desk.self, where: #Predicate { $0.name == "Oak" })
        try context.save()
        #expect(try count() == 1)
        context.delete(try context.only(Grown.Room.self))
        try context.save()
        #expect(try count() == 0)
    }

    @Test func aSaveLeavesAValueThatCannotBeReadAsItWas() throws {
        let context = try store.open(Grown.Desk.self)
        try desk("Oak", in: context).name = "Ash"
        #expect(throws: SwiftDataError.storeFailure) { try context.save() }
        #expect(try store.open(Old.Desk.self).all(Old.Desk.self).map(\.size.width) == [1, 1])
    }

    @Test func aUniqueUUIDIsAddedWithNoPlan() throws {
        #expect(Set(try store.open(Tokened.Desk.self).all(Tokened.Desk.self).map(\.token)).count == 2)
    }

    @Test func aUniqueAttributeWhoseRowsShareADefaultGetsAdviceThatWorks() throws {
        func open(plan: (any SchemaMigrationPlan.Type)?) throws -> ModelContext {
            try Imitation.$override.withValue(.sharedDefaults) {
                try store.open(Tokened.Desk.self, plan: plan)
            }
        }
        let inferred = message { try open(plan: nil) }
        let planned = TokenPlan.$followsAdvice.withValue(false) { message { try open(plan: TokenPlan.self) } }
        for error in [inferred, planned] {
            #expect(error.contains("Desk.token is new"))
            #expect(error.hasSuffix("in a custom stage's didMigrate."))
        }
        let desks = try open(plan: TokenPlan.self).all(Tokened.Desk.self)
        #expect(desks.map(\.name) == ["Oak", "Pine"])
        #expect(desks[0].token != desks[1].token)
    }
}
