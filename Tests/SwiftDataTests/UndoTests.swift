import Foundation
import OrderingCore
import SwiftData
import TestSupport
import Testing
import WorkerSupport

@Model private final class Account {
    @Attribute(.unique) var login: String
    var credit: Int
    var note: String = ""
    @Attribute(.externalStorage) var photo: Data?
    var roles: Set<String> = []
    init(_ login: String, credit: Int) {
        self.login = login
        self.credit = credit
    }
}

@Model private final class Shelf {
    @Relationship(deleteRule: .cascade, inverse: \Book.shelf) var books: [Book] = []
    @Relationship(deleteRule: .noAction, inverse: \Book.lastShelf) var formerBooks: [Book] = []
    init() {}
}

@Model private final class Book {
    var shelf: Shelf
    var lastShelf: Shelf?
    init(on shelf: Shelf) { self.shelf = shelf }
}

@Model private final class Bookmark {
    var shelf: Shelf?
    var books: [Book] = []
    init() {}
}

private enum Before {
    struct Address: Codable { var city = "Oslo" }

    @Model final class Site {
        var name: String = "old"
        var address = Address()
        init() {}
    }
}

private enum After {
    struct Address: Codable { var city = "", zip = 0 }

    @Model final class Site {
        var name: String = ""
        var address = Address()
        init() {}
    }
}

@Suite struct UndoTests {
    let store: TemporaryStore
    let context: ModelContext
    let manager = UndoManager.stepwise

    init() throws {
        store = try TemporaryStore()
        context = try store.open(Person.self, Ledger.self, Account.self)
        context.undoManager = manager
    }

    private func reopened() throws -> ModelContext {
        try context.save()
        return try store.open(Person.self, Ledger.self, Account.self)
    }

    @Test func anUndoTellsObserversAndIsAnUnsavedChange() throws {
        let ada = try context.saved(Person("Ada"))
        ada.age = 36
        try context.save()
        let flag = Flag { ada.age }
        manager.undo()
        #expect(flag.isSet)
        #expect(context.hasChanges)
        #expect(try reopened().only(Person.self).age == 0)
    }

    @Test func aSavedDeletionComesBackWithItsCascadeAndItsFile() throws {
        let first = try store.open(Person.self, Ledger.self, Account.self)
        try first.saved(Ledger("a")).post()
        try first.save()
        let ledger = try context.only(Ledger.self)
        let identifier = ledger.persistentModelID
        context.delete(ledger)
        #expect(try reopened().all(Posting.self).isEmpty)
        manager.undo()
        let restored = try reopened().only(Ledger.self)
        #expect(restored.receipt == Data("1".utf8))
        #expect(restored.postings?.count == 3)
        #expect(try context.only(Ledger.self) === ledger)
        #expect(ledger.persistentModelID == identifier)
        #expect(restored.persistentModelID == identifier)
    }

    @Test func aRestoredModelHasItsIdentifierBeforeTheSave() throws {
        let ada = try context.saved(Person("Ada", pets: [Pet("Rex")]))
        let identifiers = [ada.persistentModelID, ada.pets[0].persistentModelID]
        context.delete(ada)
        try context.save()
        try context.saved(Toy("Top"))
        for _ in 0..<2 { manager.undo() }
        #expect([ada.persistentModelID, ada.pets[0].persistentModelID] == identifiers)
        #expect(context.model(for: identifiers[0]) === ada)
        #expect(try context.fetchIdentifiers(FetchDescriptor<Pet>()) == [identifiers[1]])
        let identifier = identifiers[0]
        #expect(try context.fetch(#Predicate<Pet> { $0.owner?.persistentModelID == identifier }) == ada.pets)
        #expect(try (reopened().model(for: identifiers[1]) as? Pet)?.owner?.persistentModelID == identifier)
    }

    @Test(arguments: [true, false]) func anotherContextsInstanceLivesAgainAfterAnUndo(isSameContainer: Bool)
        throws
    {
        let ada = try context.saved(Person("Ada", pets: [Pet("Rex")]))
        let other = try isSameContainer ? context.sibling() : reopened()
        let theirs = try other.only(Person.self)
        context.delete(ada)
        try context.save()
        other.processPendingChanges()
        #expect(theirs.isDeleted)
        manager.undo()
        try context.save()
        other.processPendingChanges()
        #expect(!theirs.isDeleted)
        #expect(theirs.pets.map(\.name) == ["Rex"])
        #expect(try other.only(Person.self) === theirs)
    }

    @Test(arguments: ["Ada", "Bob"], [true, false])
    func redoingADeletionKeepsWhatOthersAdded(owner: String, wasSaved: Bool) throws {
        let ada = try context.saved(Person("Ada", pets: [Pet("Rex")]))
        ada.reports = [Person("Bob")]
        try context.save()
        context.delete(ada)
        if wasSaved { try context.save() }
        manager.undo()
        try context.save()
        let other = context.sibling()
        try other.saved(Pet("Theirs", owner: other.only(Person.self) { $0.name == owner }))
        manager.redo()
        #expect(try reopened().only(Pet.self) { $0.name == "Theirs" }.owner?.name == owner)
    }

    @Test func redoingAnEditThatAddedBackManyModelsRestoresTheirRows() throws {
        let ada = try context.saved(Person("Ada", pets: (0..<50).map { Pet("\($0)") }))
        let pets = ada.pets
        manager.step { pets.forEach(context.delete) }
        try context.save()
        manager.step {
            pets.forEach(context.insert)
            ada.pets = pets
        }
        try context.save()
        let identifiers = Set(pets.map(\.persistentModelID))
        manager.undo()
        #expect(try reopened().all(Pet.self).isEmpty)
        manager.redo()
        #expect(try Set(reopened().only(Person.self).pets.map(\.persistentModelID)) == identifiers)
    }

    @Test func noStepReachesBackBeyondAnErasure() throws {
        context.delete(try context.saved(Person("Ada")))
        try context.save()
        try context.container.erase()
        manager.undo()
        #expect(try reopened().all(Person.self).isEmpty)
        #expect(!manager.canUndo)
    }

    @Test func noStepReachesBackBeyondAnotherContainersErasure() throws {
        context.delete(try context.saved(Person("Ada")))
        try context.save()
        try reopened().container.erase()
        manager.undo()
        try context.save()
        #expect(try reopened().all(Person.self).isEmpty)
        #expect(!manager.canUndo)

        try reopened().container.erase()
        try context.saved(Person("Bea"))
        manager.undo()
        try context.save()
        #expect(try reopened().all(Person.self).isEmpty)
    }

    @Test func aDeletionIsRedoneAfterItsLinksWithNoInverseCameBack() throws {
        let context = try ModelContext.inMemory(Bookmark.self)
        let shelf = Shelf()
        let bookmark = try context.saved(Bookmark())
        bookmark.shelf = shelf
        bookmark.books = [Book(on: shelf)]
        try context.save()
        context.undoManager = manager
        context.delete(shelf)
        try context.save()
        for _ in 1...2 {
            manager.undo()
            try context.save()
            #expect(bookmark.shelf === shelf)
            #expect(bookmark.books.count == 1)
            manager.redo()
            try context.save()
            #expect(try context.sibling().all(Shelf.self).isEmpty)
        }
    }

    @Test func aModelWhoseRequiredTargetIsGoneStaysDeleted() throws {
        let context = try ModelContext.inMemory(Shelf.self)
        context.undoManager = manager
        context.delete(try context.saved(Book(on: context.saved(Shelf()))))
        try context.save()
        let other = context.sibling()
        other.delete(try other.only(Shelf.self))
        try other.save()
        manager.undo()
        try context.save()
        #expect(try other.all(Book.self).isEmpty)
    }

    @Test func requiredAndDanglingLinksComeBack() throws {
        let context = try ModelContext.inMemory(Shelf.self)
        let doomed = try context.saved(Shelf())
        let other = try context.saved(Shelf())
        let inside = try context.saved(Book(on: doomed))
        let outside = try context.saved(Book(on: other))
        context.undoManager = manager
        outside.lastShelf = doomed
        try context.save()
        context.delete(doomed)
        try context.save()
        #expect(outside.lastShelf == nil)
        manager.undo()
        try context.save()
        #expect([doomed.books, doomed.formerBooks] == [[inside], [outside]])
        manager.undo()
        try context.save()
        #expect(try context.sibling().all(Book.self).map { $0.lastShelf == nil } == [true, true])
    }

    @Test func replacedExternalDataThatWasNeverReadComesBack() throws {
        let first = try reopened()
        try first.saved(Ledger("a")).post()
        try first.save()
        try context.only(Ledger.self).receipt = Data("new".utf8)
        try context.save()
        manager.undo()
        #expect(try reopened().only(Ledger.self).receipt == Data("1".utf8))
    }

    @Test(arguments: [true, false]) func whatAnotherContextSavedSinceIsLeftAlone(isSameContainer: Bool) throws
    {
        let ada = try context.saved(Person("Ada"))
        manager.step {
            ada.name = "Eve"
            ada.age = 36
        }
        let other = try isSameContainer ? context.sibling() : reopened()
        try context.save()
        try other.only(Person.self).age = 50
        try other.save()
        manager.undo()
        #expect("\(ada.name) \(ada.age)" == "Ada 50")
        manager.redo()
        #expect("\(ada.name) \(ada.age)" == "Eve 50")
    }

    @Test func anInsertionStaysOnceSomethingElseHasBeenLinkedToIt() throws {
        try context.saved(Person("Ada"))
        let other = context.sibling()
        _ = Pet("Rex", owner: try other.only(Person.self))
        try other.save()
        manager.undo()
        #expect(try reopened().only(Pet.self).owner?.name == "Ada")
    }

    @Test func aModelIsNotMovedBackToAnOwnerThatIsGone() throws {
        let rex = Pet("Rex")
        try context.saved(Person("Ada", pets: [rex]))
        rex.owner = try context.saved(Person("Eve"))
        try context.save()
        let other = context.sibling()
        other.delete(try other.only(Person.self) { $0.name == "Ada" })
        try other.save()
        manager.undo()
        #expect(try reopened().only(Pet.self).owner?.name == "Eve")
    }

    @Test(arguments: [true, false]) func undoingAnUpsertRestoresTheOldRow(isLoaded: Bool) throws {
        try context.sibling().saved(Account("ada", credit: 1))
        let held = isLoaded ? try context.all(Account.self) : []
        try context.saved(Account("ada", credit: 2))
        manager.undo()
        #expect(try reopened().only(Account.self).credit == 1)
        manager.redo()
        #expect(try reopened().only(Account.self).credit == 2)
        withExtendedLifetime(held) {}
    }

    @Test(arguments: [true, false]) func undoingAnUpsertLeavesWhatWasSavedSince(isLoaded: Bool) throws {
        try context.sibling().saved(Account("ada", credit: 1))
        let held = isLoaded ? try context.all(Account.self) : []
        let new = Account("ada", credit: 2)
        new.note = "mine"
        new.photo = Data([1])
        new.roles = Set((0..<40).map(String.init))
        try context.saved(new)
        let other = context.sibling()
        try other.only(Account.self).note = "theirs"
        try other.save()
        manager.undo()
        let stored = try reopened().only(Account.self)
        #expect("\(stored.credit) \(stored.note) \(stored.roles)" == "1 theirs []")
        #expect(stored.photo == nil)
        withExtendedLifetime(held) {}
    }

    @Test func whatACascadeTookCanReturnByHandAndByUndo() throws {
        let rex = Pet("Rex")
        context.delete(try context.saved(Person("Ada", pets: [rex])))
        try context.save()
        try context.saved(rex)
        for _ in 0..<2 { manager.undo() }
        #expect(try reopened().only(Pet.self).owner?.name == "Ada")
        for _ in 0..<2 { manager.redo() }
        #expect(try reopened().only(Pet.self).owner == nil)
    }

    @Test(arguments: 0..<16) func aCascadeIsRedoneThoughItsOwnerWasInsertedAgain(saves: Int) throws {
        let ada = try context.saved(Person("Ada", pets: [Pet("Rex")]))
        context.delete(ada)
        try context.save()
        try context.saved(ada)
        for (offset, step) in [manager.undo, manager.undo, manager.redo, manager.redo].enumerated() {
            step()
            if saves >> offset & 1 == 1 { try context.save() }
        }
        #expect(try reopened().all(Pet.self).isEmpty)
        #expect(try reopened().all(Person.self).map(\.name) == ["Ada"])
    }

    @Test func theStepsBeforeAnUpsertCanBeUndoneToo() throws {
        let ada = try context.saved(Account("ada", credit: 1))
        ada.credit = 2
        try context.saved(Account("ada", credit: 3))
        try context.saved(Account("ada", credit: 4))
        for credits in [[3], [2], [1], []] {
            manager.undo()
            #expect(try reopened().all(Account.self).map(\.credit) == credits)
        }
    }

    @Test(arguments: [true, false]) func aRestoredModelYieldsToOneThatTookItsUniqueValue(isRedo: Bool) throws
    {
        let ada = try context.saved(Account("ada", credit: 1))
        if isRedo { manager.undo() } else { context.delete(ada) }
        try context.save()
        let theirs = Account("ada", credit: 2)
        theirs.photo = Data([2])
        try context.sibling().saved(theirs)
        if isRedo { manager.redo() } else { manager.undo() }
        ada.note = "edited since"
        let stored = try reopened().only(Account.self)
        #expect("\(stored.credit) \(stored.note)" == "2 edited since")
        #expect(stored.photo == Data([2]))
        while manager.canUndo { manager.undo() }
        #expect(try reopened().only(Account.self).credit == 2)
    }

    @Test func anInsertionStaysOnceSomethingElseHasEditedIt() throws {
        try context.saved(Person("Ada"))
        let other = context.sibling()
        try other.only(Person.self).age = 50
        try other.save()
        manager.undo()
        #expect(try reopened().all(Person.self).map(\.age) == [50])
    }

    @Test(arguments: [true, false]) func noDefaultIsRestoredForAValueThatDidNotDecode(isDeleted: Bool) throws
    {
        let store = try TemporaryStore()
        try store.open(Before.Site.self).saved(Before.Site())
        let context = try store.open(After.Site.self)
        context.undoManager = manager
        let identifier = try #require(try context.fetchIdentifiers(FetchDescriptor<After.Site>()).first)
        let site = try #require(context.model(for: identifier) as? After.Site)
        site.name = "new"
        if isDeleted { context.delete(site) } else { site.address = After.Address(city: "Rome") }
        try context.save()
        while manager.canUndo { manager.undo() }
        try context.save()
        let sites = try context.sibling().all(After.Site.self).map { "\($0.name) \($0.address.city)" }
        #expect(sites == (isDeleted ? [] : ["old Rome"]))
    }

    @Test func whatAWillSaveObserverChangesJoinsTheLastStep() throws {
        let ada = try context.saved(Person("Ada"))
        nonisolated(unsafe) let stamped = ada
        let token = NotificationCenter.default.addObserver(
            forName: ModelContext.willSave, object: context, queue: nil
        ) {
            _ in stamped.age += 1
        }
        defer { NotificationCenter.default.removeObserver(token) }
        ada.name = "Eve"
        try context.save()
        manager.undo()
        #expect("\(ada.name) \(ada.age)" == "Ada 0")
        try context.save()
        #expect([manager.undoCount, manager.redoCount] == [1, 1] as [Int])
    }

    @Test func theUsersOwnActionsShareAStepAndOutlastARollback() throws {
        let ada = try context.saved(Person("Ada"))
        let log = Log<String>()
        for name in ["Eve", "Joy"] {
            manager.step {
                ada.name = name
                manager.registerUndo(withTarget: log) { $0.append(name) }
            }
        }
        manager.undo()
        #expect(ada.name == "Eve")
        context.rollback()
        #expect([manager.undoCount, manager.redoCount] == [1, 0] as [Int])
        manager.undo()
        #expect(log.values == ["Joy", "Eve"])
        #expect(!context.hasChanges)
    }

    @Test func aDeletionThatWasNotRecordedIsNotUndone() throws {
        let ada = try context.saved(Person("Ada"))
        ada.age = 1
        manager.disableUndoRegistration()
        context.delete(ada)
        manager.enableUndoRegistration()
        try context.save()
        manager.undo()
        #expect(!context.hasChanges)
    }

    @Test func droppedStepsLetGoOfTheirModels() throws {
        func deleted() throws -> [Weak] {
            let ada = try context.saved(Person("Ada", pets: [Pet("Rex")]))
            let models = [Weak(ada), Weak(ada.pets[0])]
            context.delete(ada)
            try context.save()
            return models
        }
        let models = try deleted()
        #expect(models.count { $0.model != nil } == 2)
        manager.levelsOfUndo = 1
        try context.saved(Toy("Top"))
        #expect(models.count { $0.model != nil } == 0)
    }

    @Test func aContextTakesItsStepsWithIt() throws {
        func edit() throws {
            let other = context.sibling()
            other.undoManager = manager
            other.insert(Toy("Top"))
            #expect(manager.canUndo)
            withExtendedLifetime(other) {}
        }
        try edit()
        #expect(!manager.canUndo)
    }

    @Test func withNoManagerADeletionReadsNothingForUndo() throws {
        let ada = Person("Ada")
        ada.clubs = [Club("Chess")]
        try context.saved(ada)
        let other = context.sibling()
        other.delete(try other.only(Club.self))
        #expect(try other.queries { try other.save() }.allSatisfy { !$0.contains("\"age\"") })
    }
}
