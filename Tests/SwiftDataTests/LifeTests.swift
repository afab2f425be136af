import TestSupport
import Testing

@testable import SwiftData

@Suite struct LifeTests {
    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(Person.self)
    }

    func lives(of toy: Toy, after steps: () throws -> Void...) throws -> [Life] {
        try steps.map { step in
            try step()
            _ = toy.isDeleted
            return toy._$record.life
        }
    }

    @Test func onlyTheseTransitionsAreAllowed() {
        let allowed: [Life: Set<Life>] = [
            .new: [.inserted, .saved, .placeholder],
            .inserted: [.new, .insertedAndDeleted, .saved, .removed],
            .insertedAndDeleted: [.new, .inserted, .removed],
            .saved: [.deleted, .deletedElsewhere, .removed],
            .deleted: [.saved, .deletedTwice, .removed],
            .deletedElsewhere: [.saved, .deletedTwice, .removed],
            .deletedTwice: [.deleted, .deletedElsewhere, .removed],
            .removed: [.inserted],
            .placeholder: [.inserted],
        ]
        let all = (0...UInt8.max).compactMap(Life.init)
        for life in all { #expect(Set(all.filter(life.canBecome)) == allowed[life], "from \(life)") }
    }

    @Test func anUnsavedModelGoesBackToNewOrOnToRemoved() throws {
        let toy = Toy("Top")
        let insert = { context.insert(toy) }
        let delete = { context.delete(toy) }
        #expect(
            try lives(of: toy, after: insert, delete, insert, context.rollback, insert, delete, context.save)
                == [
                    .inserted, .insertedAndDeleted, .inserted, .new, .inserted, .insertedAndDeleted, .removed,
                ])
    }

    @Test func aSavedModelIsDeletedRestoredRemovedAndInsertedAgain() throws {
        let toy = try context.saved(Toy("Top"))
        let insert = { context.insert(toy) }
        let delete = { context.delete(toy) }
        #expect(
            try lives(of: toy, after: delete, context.rollback, delete, context.save, insert, context.save)
                == [.deleted, .saved, .deleted, .removed, .inserted, .saved])
    }

    @Test func aModelThatAnotherContextDeletedStaysGone() throws {
        let toy = try context.saved(Toy("Top"))
        let other = context.sibling()
        let insert = { context.insert(toy) }
        let delete = { context.delete(toy) }
        let deleteElsewhere = { try other.transaction { try other.delete(model: Toy.self) } }
        #expect(
            try lives(of: toy, after: delete, deleteElsewhere, context.rollback, insert, delete, context.save)
                == [.deleted, .deletedTwice, .deletedElsewhere, .deletedElsewhere, .deletedTwice, .removed])
        #expect((context.model(for: toy.id) as? Toy)?._$record.life == .placeholder)
    }

    #if DEBUG
    @Test func aWrongTransitionStopsADebugBuild() async {
        let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
            Toy("Top")._$record.become(.deleted)
        }
        let text = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
        #expect(text.contains("cannot go from new to deleted"))
    }
    #endif
}
