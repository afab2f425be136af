import Foundation
import SwiftData
import TestSupport
import Testing
import WorkerSupport

/// Builds that name more and less of one store, in turn and at once.
@Suite struct OtherBuildTests {
    typealias Old = OldBuild
    typealias New = NewBuild

    let store: TemporaryStore
    /// The newer build, which stays open. It has saved one memo, with something in all that the older build lacks.
    let newer: ModelContext

    init() throws {
        store = try TemporaryStore()
        newer = try store.open(New.Memo.self)
        let memo = try newer.saved(New.Memo("first"))
        let label = New.Label("work")
        label.icon = Data([7])
        memo.color = "blue"
        memo.size = nil
        memo.scan = Data([1, 2])
        memo.shelf = New.Shelf()
        memo.origin = New.Shelf()
        memo.labels = [label]
        memo.samples = [label]
        try newer.save()
    }

    var fileCount: Int {
        get throws { try FileManager.default.contentsOfDirectory(atPath: store.url.path + "-external").count }
    }

    func openReadOnly(_ type: any PersistentModel.Type) throws -> ModelContext {
        ModelContext(
            try ModelContainer(
                for: type, configurations: ModelConfiguration(url: store.url, allowsSave: false)))
    }

    /// Checks the newer build that was open all along, and one that opens now.
    func inNewerBuilds(_ check: (ModelContext) throws -> Void) throws {
        for context in [newer, try store.open(New.Memo.self)] {
            try check(context)
            #expect(try context.container.checkIntegrity() == [])
        }
    }

    func expectFirstMemoIsWhole(in context: ModelContext) throws {
        let memo = try context.only(New.Memo.self) { $0.color == "blue" }
        #expect(memo.size == nil)
        #expect(memo.scan == Data([1, 2]))
        #expect(memo.origin != nil)
        #expect(memo.labels?.map(\.icon) == [Data([7])])
        #expect(memo.samples?.map(\.name) == ["work"])
    }

    @Test(arguments: [true, false]) func anOlderBuildThatOnlyReadsDropsNothing(isReadOnly: Bool) throws {
        let older = try isReadOnly ? openReadOnly(Old.Memo.self) : store.open(Old.Memo.self)
        #expect(try older.only(Old.Memo.self).title == "first")
        #expect(try older.container.checkIntegrity() == [])
        try inNewerBuilds(expectFirstMemoIsWhole)
    }

    @Test func buildsThatHaveEachOpenedTheStoreWriteNothingWhenTheyOpenItAgain() throws {
        _ = try store.open(Old.Memo.self)
        let before = try newer.connection.value("PRAGMA data_version")
        _ = try store.open(New.Memo.self)
        _ = try store.open(Old.Memo.self)
        #expect(try newer.connection.value("PRAGMA data_version") == before)
    }

    @Test func anOlderBuildsEditKeepsTheRestOfTheRow() throws {
        let older = try store.open(Old.Memo.self)
        try older.only(Old.Memo.self).title = "edited"
        try older.save()
        try inNewerBuilds {
            #expect(try $0.only(New.Memo.self).title == "edited")
            try expectFirstMemoIsWhole(in: $0)
        }
    }

    @Test func aBuildThatRequiresAValueReadsItsDefaultForNil() throws {
        let older = try store.open(Old.Memo.self)
        #expect(try older.fetch(#Predicate<Old.Memo> { $0.size == 1 }).map(\.size) == [1])
        try inNewerBuilds(expectFirstMemoIsWhole)
    }

    /// Inserts go 64 to a statement, and the rest singly.
    @Test func anOlderBuildsRowsGetTheNewerDefaults() throws {
        let older = try store.open(Old.Memo.self)
        for _ in 0..<66 { older.insert(Old.Memo("added")) }
        try older.save()
        try inNewerBuilds { (context) throws in
            let added = try context.fetch(#Predicate<New.Memo> { $0.color == "red" && $0.rank == 5 })
            #expect(Set(added.map(\.token)).count == 66)
        }
    }

    @Test func aStoreWithNoRecordOfDefaultsStillTakesAnOlderBuildsRows() throws {
        // Earlier releases recorded only the entities.
        try newer.connection.run(
            #"UPDATE "$metadata" SET value = json_remove(value, '$.attributes') WHERE key = 'layout'"#)
        let older = try store.open(Old.Memo.self)
        for _ in 0..<2 { try older.saved(Old.Memo("added")) }
        let reopened = try store.open(New.Memo.self)
        #expect(Set(try reopened.fetch(#Predicate<New.Memo> { $0.color == "red" }).map(\.token)).count == 2)
        #expect(try reopened.container.checkIntegrity() == [])
    }

    @Test func anOlderBuildsDeletionLeavesNoLinkPairOrFile() throws {
        let label = try newer.only(New.Label.self)
        #expect(label.memos?.count == 1)
        let older = try store.open(Old.Memo.self)
        try older.delete(#require(try older.only(Old.Memo.self).shelf))
        try older.save()
        #expect(try fileCount == 1)
        try inNewerBuilds { (context) throws in
            #expect(try context.all(New.Memo.self).isEmpty)
            #expect(try context.only(New.Label.self).memos == [])
            #expect(try context.only(New.Label.self).sample == nil)
        }
    }

    /// Deletes the memo's shelf and so the memo, and undoes that. Both are saved.
    @MainActor func deleteAndUndoInAnOlderBuild(meanwhile: () throws -> Void = {}) throws {
        let older = try store.open(Old.Memo.self)
        let manager = UndoManager()
        manager.groupsByEvent = false
        older.undoManager = manager
        manager.beginUndoGrouping()
        try older.delete(#require(try older.only(Old.Memo.self).shelf))
        try older.save()
        manager.endUndoGrouping()
        #expect(try newer.all(New.Memo.self).isEmpty)
        try meanwhile()
        manager.undo()
        try older.save()
    }

    @MainActor @Test func undoingAnOlderBuildsDeletionBringsBackWhatItDoesNotName() throws {
        let token = try newer.only(New.Memo.self).token
        try deleteAndUndoInAnOlderBuild()
        try inNewerBuilds { (context) throws in
            let memo = try context.only(New.Memo.self)
            #expect(memo.token == token)
            try expectFirstMemoIsWhole(in: context)
        }
    }

    @MainActor @Test func anOlderBuildsUndoLeavesUnnamedLinksThatHaveChangedSince() throws {
        let origin = try #require(try newer.only(New.Memo.self).origin)
        try deleteAndUndoInAnOlderBuild {
            newer.delete(origin)
            try newer.saved(New.Memo("second")).samples = [try newer.only(New.Label.self)]
            try newer.save()
        }
        try inNewerBuilds { (context) throws in
            #expect(try context.only(New.Memo.self) { $0.color == "blue" }.origin == nil)
            #expect(try context.only(New.Label.self).sample?.title == "second")
        }
    }

    enum UnnamedEdit: CaseIterable {
        case nothing, attribute, file, toOne, pair, referrer
    }

    @Test(arguments: UnnamedEdit.allCases, [false, true])
    func anOlderBuildsUndoAndRedoKeepAModelWhoseUnnamedPartWasEdited(edit: UnnamedEdit, isRedo: Bool) throws {
        let older = try store.open(Old.Memo.self)
        let manager = UndoManager.stepwise
        older.undoManager = manager
        if isRedo {
            older.delete(try older.only(Old.Memo.self))
            try older.save()
            manager.undo()
        } else {
            older.insert(Old.Memo("second"))
        }
        try older.save()
        let title = isRedo ? "first" : "second"
        let memo = try newer.only(New.Memo.self) { $0.title == title }
        switch edit {
        case .nothing: break
        case .attribute: memo.color = "green"
        case .file: memo.scan = Data([3])
        case .toOne: memo.origin = New.Shelf()
        case .pair: memo.labels?.append(New.Label("home"))
        case .referrer: memo.samples?.append(New.Label("home"))
        }
        try newer.save()
        if isRedo { manager.redo() } else { manager.undo() }
        try older.save()
        try inNewerBuilds { (context) throws in
            #expect(try context.all(New.Memo.self).contains { $0.title == title } == (edit != .nothing))
        }
    }

    @Test func anOlderBuildsDeletionClearsAnUnnamedLinkOfARowThatItNames() throws {
        let memo = try newer.only(New.Memo.self)
        let older = try store.open(Old.Memo.self)
        older.delete(try older.only(Old.Shelf.self) { $0.memos == [] })
        try older.save()
        try inNewerBuilds { (context) throws in #expect(try context.only(New.Memo.self).origin == nil) }
        #expect(memo.color == "blue")
    }

    @Test func theNewerBuildsHistoryHasAllThatAnOlderDeletionDid() throws {
        let older = try store.open(Old.Memo.self)
        older.delete(try older.only(Old.Memo.self))
        try older.save()
        let changes = try #require(
            try newer.fetchHistory(HistoryDescriptor<DefaultHistoryTransaction>()).last
        ).changes
        let colors = changes.compactMap { change -> String? in
            guard case .delete(let deletion as DefaultHistoryDelete<New.Memo>) = change else { return nil }
            return deletion.tombstone[\.color] as? String
        }
        #expect(colors == ["blue"])
        #expect(changes.map(\.changedPersistentIdentifier.entityName).contains("Label"))
        let own = try #require(try older.fetchHistory(HistoryDescriptor<DefaultHistoryTransaction>()).last)
            .changes
        #expect(!own.map(\.changedPersistentIdentifier.entityName).contains("Label"))
    }

    @Test func anOpenOlderBuildGoesOnWhenANewerOneMigrates() throws {
        let store = try TemporaryStore()
        let older = try store.open(Old.Memo.self)
        try older.saved(Old.Memo("before"))
        let newer = try store.open(New.Memo.self)
        try newer.only(New.Memo.self).scan = Data([1])
        try newer.save()
        older.delete(try older.only(Old.Memo.self))
        try older.saved(Old.Memo("after"))
        #expect(try newer.all(New.Memo.self).map { "\($0.title) \($0.color)" } == ["after red"])
        #expect(try FileManager.default.contentsOfDirectory(atPath: store.url.path + "-external") == [])
    }

    @Test func anExtensionReadsAndWritesSomeOfTheModels() throws {
        try store.open(Schema([New.Memo.self, Toy.self], version: Schema.Version(2, 0, 0))).saved(Toy("Top"))
        #expect(try openReadOnly(Toy.self).only(Toy.self).name == "Top")
        try store.open(Toy.self).saved(Toy("Kite"))
        let app = try store.open(Schema([New.Memo.self, Toy.self], version: Schema.Version(2, 0, 0)))
        #expect(try app.all(Toy.self).map(\.name) == ["Top", "Kite"])
        try expectFirstMemoIsWhole(in: app)
    }

    @Model final class Receipt {
        var toy: Toy
        init(_ toy: Toy) { self.toy = toy }
    }

    @Test func aRowThatAnUnnamedEntityRequiresIsNotDeleted() throws {
        try store.open(Receipt.self).saved(Receipt(Toy("Top")))
        let toys = try store.open(Toy.self)
        toys.delete(try toys.only(Toy.self))
        #expect(message { try toys.save() }.contains("the stored Receipt.toy requires it"))
        #expect(try store.open(Receipt.self).only(Receipt.self).toy.name == "Top")
    }

    enum Bare {
        @Model final class Invoice {
            init() {}
        }
    }

    enum Required {
        @Model final class Invoice {
            var payer: String
            var toy: Toy
            init(_ payer: String) {
                self.payer = payer
                toy = Toy("Top")
            }
        }
    }

    @Test func rowsThatLackRequiredValuesLockNoBuildOut() throws {
        let store = try TemporaryStore()
        let first = try store.open(Required.Invoice.self)
        try first.saved(Required.Invoice("Ada"))
        try first.connection.run(
            #"UPDATE "$metadata" SET value = json_remove(value, '$.attributes') WHERE key = 'layout'"#)
        try store.open(Bare.Invoice.self).saved(Bare.Invoice())
        for schema in [Schema([Required.Invoice.self]), Schema([Required.Invoice.self, Sample.self])] {
            let invoices = try store.open(schema).all(Required.Invoice.self)
            #expect(invoices.map(\.payer) == ["Ada", ""])
            #expect(invoices.map(\.toy.name) == ["Top", ""])
        }
    }

    @Test func erasingEmptiesWhatTheSchemaDoesNotName() throws {
        try store.open(Old.Memo.self).container.erase()
        #expect(try fileCount == 0)
        try inNewerBuilds { (context) throws in #expect(try context.all(New.Label.self).isEmpty) }
    }
}
