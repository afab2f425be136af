import Foundation
import SwiftData
import TestSupport
import Testing

private enum First: VersionedSchema {
    static let versionIdentifier = Schema.Version(1, 0, 0)
    static var models: [any PersistentModel.Type] { [Card.self, Stamp.self] }

    @Model final class Card {
        @Attribute(.preserveValueOnDeletion) var text = "text"
        @Attribute(.preserveValueOnDeletion) var title = "title"
        var parent: Card?
        @Relationship(inverse: \Card.parent) var children: [Card] = []
        @Relationship(inverse: \Card.needs) var blocks: [Card] = []
        var needs: [Card] = []
        init() {}
    }

    @Model final class Stamp {
        @Attribute(.preserveValueOnDeletion) var mark = "mark"
        init() {}
    }
}

/// `text` and `Stamp` go, `title` takes the name `text`, and the table of pairs is named for its other end.
private enum Second: VersionedSchema {
    static let versionIdentifier = Schema.Version(2, 0, 0)
    static var models: [any PersistentModel.Type] { [Card.self] }

    @Model final class Card {
        @Attribute(.preserveValueOnDeletion, originalName: "title") var text = "title"
        @Relationship(originalName: "parent") var owner: Card?
        @Relationship(inverse: \Card.owner) var children: [Card] = []
        @Relationship(originalName: "blocks", inverse: \Card.needs) var stops: [Card] = []
        var needs: [Card] = []
        init() {}
    }
}

private enum Plan: SchemaMigrationPlan {
    static var schemas: [any VersionedSchema.Type] { [First.self, Second.self] }
    static var stages: [MigrationStage] { [.lightweight(fromVersion: First.self, toVersion: Second.self)] }
}

private enum Renamed {
    @Model final class Toy {
        @Attribute(originalName: "name") var title = ""
        init() {}
    }
}

private enum Single {
    @Model final class Box {
        var toy: Toy?
        init() {}
    }
}

private enum Several {
    @Model final class Box {
        var toy: [Toy] = []
        init() {}
    }
}

private enum Owning {
    @Model final class Box {
        @Relationship(inverse: \Toy.box) var toy: [Toy] = []
        init() {}
    }
    @Model final class Toy {
        var box: Box?
        init() {}
    }
}

@Suite struct MigratedHistoryTests {
    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    /// Saves two cards and then an edit of them. Returns that edit as the second version reads it.
    private func migrated(_ edit: (First.Card, First.Card, ModelContext) throws -> Void) throws
        -> DefaultHistoryTransaction
    {
        let context = try store.open(Schema(versionedSchema: First.self))
        try edit(context.saved(First.Card()), context.saved(First.Card()), context)
        try context.save()
        return try #require(
            try store.open(Schema(versionedSchema: Second.self), plan: Plan.self).history().last)
    }

    @Test func bothBuildsSeeAnEditFromBeforeARename() throws {
        let old = try store.open(Toy.self)
        try old.saved(Toy("a")).name = "b"
        try old.save()
        let history = try store.open(Renamed.Toy.self).history()
        #expect(history.map(\.summary) == ["+Toy", "~Toy"])
        #expect(history.last?.updated(Renamed.Toy.self) == [[\.title]])
        #expect(try store.open(Toy.self).history().last?.updated(Toy.self) == [[\.name]])
    }

    @Test func anEditOfADroppedAttributeIsNotTakenForOneOfItsNamesake() throws {
        #expect(try migrated { card, _, _ in card.text = "new" }.changes.isEmpty)
    }

    @Test func aTombstoneFollowsARename() throws {
        let changes = try migrated { card, _, context in context.delete(card) }.changes
        guard case .delete(let deletion as DefaultHistoryDelete<Second.Card>) = try #require(changes.first)
        else { throw CocoaError(.coderValueNotFound) }
        #expect(deletion.tombstone[\.text] as? String == "title")
    }

    @Test func bothEndsOfARenamedToOneAreUpdated() throws {
        let edit = try migrated { card, other, _ in card.parent = other }
        #expect(edit.updated(Second.Card.self) == [[\.owner], [\.children]])
    }

    @Test func eachEndOfARenamedManyToManyKeepsItsSide() throws {
        var blocker: PersistentIdentifier?
        let edit = try migrated { card, other, _ in
            card.blocks = [other]
            blocker = card.persistentModelID
        }
        #expect(edit.summary == "~Card ~Card")
        for (change, updated) in zip(edit.changes, edit.updated(Second.Card.self)) {
            #expect(updated == [change.changedPersistentIdentifier == blocker ? \.stops : \.needs])
        }
    }

    @Test func anEditOutlastsChangesBetweenToOneAndToManyAndANewInverse() throws {
        let context = try store.open(Single.Box.self)
        try context.saved(Single.Box())
        let toy = try context.saved(Toy("a"))
        let box = try context.saved(Single.Box())
        box.toy = toy
        try context.save()
        let id = box.persistentModelID
        for _ in 0..<2 {
            let several = try #require(try store.open(Several.Box.self).history().last)
            #expect(several.updated(Several.Box.self) == [[\.toy]])
            #expect(several.changes.map(\.changedPersistentIdentifier) == [id])
            #expect(try store.open(Single.Box.self).history().last?.updated(Single.Box.self) == [[\.toy]])
        }
        let owning = try #require(try store.open(Owning.Box.self).history().last)
        #expect(owning.updated(Owning.Box.self) == [[\.toy]])
        #expect(owning.updated(Owning.Toy.self) == [[\.box]])
    }

    @Test func aBuildWithoutAToOneInverseSeesEarlierChangesOfItsEnd() throws {
        let context = try store.open(Owning.Box.self)
        try context.saved(Owning.Box()).toy = [Owning.Toy()]
        try context.save()
        let edit = try #require(try store.open(Several.Box.self).history().last)
        #expect(edit.summary == "+Toy ~Box")
        #expect(edit.updated(Several.Box.self) == [[\.toy]])
    }

    @Test func aDroppedEntityLeavesNoTombstone() throws {
        _ = try migrated { _, _, context in context.delete(try context.saved(First.Stamp())) }
        let entries = try store.open(Schema(versionedSchema: Second.self)).connection.integers(
            #"SELECT instr(entry, CAST('mark' AS BLOB)) FROM "$history""#)
        #expect(entries == [0, 0, 0, 0])
    }
}
