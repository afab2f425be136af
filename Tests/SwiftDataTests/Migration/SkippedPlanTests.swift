import Foundation
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing

private enum First: VersionedSchema {
    static let versionIdentifier = Schema.Version(1, 0, 0)
    static var models: [any PersistentModel.Type] { [Sheet.self] }

    @Model final class Sheet {
        var name = "n"
        var stages = ""
        init() {}
    }
}

private enum Second: VersionedSchema {
    static let versionIdentifier = Schema.Version(2, 0, 0)
    static var models: [any PersistentModel.Type] { [Sheet.self] }

    @Model final class Sheet {
        @Attribute(originalName: "name") var title = ""
        var stages = ""
        init() {}
    }
}

private enum Third: VersionedSchema {
    static let versionIdentifier = Schema.Version(3, 0, 0)
    static var models: [any PersistentModel.Type] { [Sheet.self] }

    @Model final class Sheet {
        @Attribute(originalName: "title") var heading = ""
        var stages = ""
        var rank = 0
        init() {}
    }
}

/// It differs from the third only in its stage.
private enum Fourth: VersionedSchema {
    static let versionIdentifier = Schema.Version(4, 0, 0)
    static var models: [any PersistentModel.Type] { Third.models }
}

private enum Plan: SchemaMigrationPlan {
    static var schemas: [any VersionedSchema.Type] { [First.self, Second.self, Third.self, Fourth.self] }
    static var stages: [MigrationStage] {
        let third = MigrationStage.custom(fromVersion: Second.self, toVersion: Third.self) { context in
            for sheet in try context.all(Second.Sheet.self) { sheet.stages += "will(\(sheet.title)) " }
        } didMigrate: { context in
            for sheet in try context.all(Third.Sheet.self) { sheet.stages += "did " }
        }
        let fourth = MigrationStage.custom(fromVersion: Third.self, toVersion: Fourth.self, willMigrate: nil)
        {
            for sheet in try $0.all(Third.Sheet.self) { sheet.stages += "fourth" }
        }
        return [third, fourth]
    }
}

/// A widget opens a later version without the plan, before the app opens it with the plan.
@Suite struct SkippedPlanTests {
    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    private func open(_ version: any VersionedSchema.Type, hasPlan: Bool) throws -> ModelContext {
        try store.open(Schema(versionedSchema: version), plan: hasPlan ? Plan.self : nil)
    }

    @Test(arguments: [true, false]) func aCustomStageStillRunsOnce(wasMigrated: Bool) throws {
        try open(First.self, hasPlan: false).saved(First.Sheet())
        _ = try open(Second.self, hasPlan: wasMigrated)
        let widget = try open(Third.self, hasPlan: false)
        try widget.only(Third.Sheet.self).rank = 7
        try widget.save()
        for _ in 0..<2 {
            for context in [
                try open(Third.self, hasPlan: true), widget, try open(Third.self, hasPlan: false),
            ] {
                let sheet = try context.only(Third.Sheet.self)
                #expect(sheet.stages == "will(n) did ")
                #expect(sheet.heading == "n")
                #expect(sheet.rank == 7)
            }
        }
    }

    @Test func aStageStillRunsAfterSchemasWithNoVersion() throws {
        try store.open(Second.Sheet.self).saved(Second.Sheet())
        _ = try store.open(Third.Sheet.self)
        #expect(try open(Third.self, hasPlan: true).only(Third.Sheet.self).stages == "will() did ")
    }

    @Test func aStageBetweenVersionsWithTheSameModelsStillRunsOnce() throws {
        try open(Third.self, hasPlan: true).saved(Third.Sheet())
        for _ in 0..<2 {
            _ = try open(Fourth.self, hasPlan: false)
            #expect(try open(Fourth.self, hasPlan: true).only(Third.Sheet.self).stages == "fourth")
        }
    }

    @Test func anOlderBuildDoesNotTakeTheStoreBack() throws {
        try store.open(Third.Sheet.self).saved(Third.Sheet())
        _ = try store.open(Second.Sheet.self)
        #expect(try open(Third.self, hasPlan: true).only(Third.Sheet.self).stages == "")
    }

    @Test func aWidgetThatSkipsTwoRenamesMakesThePlanDropNeitherName() throws {
        try open(First.self, hasPlan: false).saved(First.Sheet())
        let widget = try open(Third.self, hasPlan: false)
        try widget.only(Third.Sheet.self).heading = "h"
        try widget.save()
        #expect(try open(Third.self, hasPlan: true).only(Third.Sheet.self).heading == "h")
        #expect(try widget.connection.value("SELECT name FROM Sheet") == .text("n"))
    }
}
