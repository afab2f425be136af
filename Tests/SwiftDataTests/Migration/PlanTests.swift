import Foundation
import SwiftData
import TestSupport
import Testing
import WorkerSupport

/// What a plan drops, and which of its versions a store is taken for.
@Suite struct PlanTests {
    enum Full: VersionedSchema {
        static let versionIdentifier = Schema.Version(1, 0, 0)
        static var models: [any PersistentModel.Type] { [NewBuild.Memo.self] }
    }

    enum Reduced: VersionedSchema {
        static let versionIdentifier = Schema.Version(2, 0, 0)
        static var models: [any PersistentModel.Type] { [OldBuild.Memo.self, Toy.self] }
    }

    enum Renamed: VersionedSchema {
        static let versionIdentifier = Schema.Version(3, 0, 0)
        static var models: [any PersistentModel.Type] { [RenamingBuild.Memo.self, Toy.self] }
    }

    enum Reducing: SchemaMigrationPlan {
        static var schemas: [any VersionedSchema.Type] { [Full.self, Reduced.self] }
        static var stages: [MigrationStage] { [] }
    }

    enum Renaming: SchemaMigrationPlan {
        static var schemas: [any VersionedSchema.Type] { [Reduced.self, Renamed.self] }
        static var stages: [MigrationStage] { [] }
    }

    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    func writeFullStore() throws {
        let context = try store.open(NewBuild.Memo.self)
        let memo = try context.saved(NewBuild.Memo("first"))
        memo.scan = Data([1])
        memo.labels = [NewBuild.Label("work")]
        try context.save()
    }

    /// The stored scans and labels, as the build that has those finds them.
    func fullContents() throws -> [Int] {
        let context = try store.open(Schema([NewBuild.Memo.self], version: Schema.Version(9, 0, 0)))
        return try [
            context.all(NewBuild.Memo.self).compactMap(\.scan).count, context.all(NewBuild.Label.self).count,
        ]
    }

    @Test func aPlanDropsWhatOneVersionNamesAndTheNextDoesNot() throws {
        try writeFullStore()
        try store.open(Sample.self).saved(Sample())
        #expect(
            try store.open(OldBuild.Memo.self, Toy.self, plan: Reducing.self).only(OldBuild.Memo.self).title
                == "first")
        #expect(try FileManager.default.contentsOfDirectory(atPath: store.url.path + "-external") == [])
        #expect(try store.open(Sample.self).all(Sample.self).count == 1)
        #expect(try fullContents() == [0, 0])
    }

    @Test func aPlanStartsFromAStoreThatKeptMoreThanItsVersion() throws {
        try writeFullStore()
        _ = try store.open(OldBuild.Memo.self, Toy.self)
        let context = try store.open(RenamingBuild.Memo.self, Toy.self, plan: Renaming.self)
        #expect(try context.only(RenamingBuild.Memo.self).heading == "first")
        #expect(try fullContents() == [1, 1])
    }

    @Test(arguments: [true, false]) func anExtensionCanComeFirstWithSomeOfThePlansModels(hasPlan: Bool) throws
    {
        try store.open(Toy.self, plan: hasPlan ? Renaming.self : nil).saved(Toy("Top"))
        let app = try store.open(RenamingBuild.Memo.self, Toy.self, plan: Renaming.self)
        try app.saved(RenamingBuild.Memo("first"))
        #expect(try store.open(Toy.self, plan: hasPlan ? Renaming.self : nil).only(Toy.self).name == "Top")
        #expect(try app.all(RenamingBuild.Memo.self).count == 1)
    }

    @Test func aPlansMigrationStopsTheContainersThatAreOpen() throws {
        let older = try store.open(Schema(versionedSchema: Reduced.self))
        _ = try store.open(RenamingBuild.Memo.self, Toy.self, plan: Renaming.self)
        #expect(message { try older.saved(Toy("Top")) }.contains("was migrated since it was opened"))
    }

    @Test func aStoreThatMatchesNoVersionIsComparedWithTheClosest() throws {
        _ = try store.open(RenamingBuild.Memo.self, Toy.self, Sample.self)
        #expect(
            message { try store.open(RenamingBuild.Memo.self, Toy.self, plan: Renaming.self) }
                .contains("Against the closest, 3.0.0, these differ: Sample."))
    }
}
