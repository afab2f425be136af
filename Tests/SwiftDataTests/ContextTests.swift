import Foundation
import SwiftData
import Synchronization
import TestSupport
import Testing

@Suite struct ContextTests {
    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(Person.self, Sample.self)
    }

    @Test func anIdentifierIsTemporaryUntilTheFirstSave() throws {
        let person = Person("Ada")
        let temporary = person.persistentModelID
        context.insert(person)
        #expect(temporary.storeIdentifier == nil)
        #expect(context.model(for: temporary) === person)
        try context.save()
        let id = try JSONDecoder().decode(PersistentIdentifier.self, from: JSONEncoder().encode(person.id))
        #expect(id != temporary)
        #expect(id.entityName == "Person")
        #expect(context.registeredModel(for: id) as Person? === person)
        let other = context.sibling()
        #expect(other.registeredModel(for: id) as Person? == nil)
        let copy = try #require(other.model(for: id) as? Person)
        #expect(copy != person)
        #expect(copy.name == "Ada")
        context.delete(person)
        try context.save()
        #expect(context.model(for: id).isDeleted)
        #expect(copy.isDeleted)
    }

    @Test func aDeclaredIDReplacesTheDefault() {
        #expect(Sample.ID.self == UUID.self)
        #expect(Person.ID.self == PersistentIdentifier.self)
    }

    @Test func assigningAnEqualValueIsAChange() throws {
        let person = try context.saved(Person("Ada"))
        person.name = "Ada"
        #expect(context.hasChanges)
        #expect(person.hasChanges)
        #expect(context.changedModelsArray.count == 1)
    }

    @Test func pendingChangesAreListedUntilTheSave() throws {
        let old = try context.saved(Person("Ada"))
        let new = Person("Eve")
        context.insert(new)
        context.delete(old)
        #expect(context.insertedModelsArray.map(\.persistentModelID) == [new.id])
        #expect(context.deletedModelsArray.map(\.persistentModelID) == [old.id])
        try context.save()
        #expect(context.insertedModelsArray.isEmpty)
        #expect(context.deletedModelsArray.isEmpty)
    }

    @Test func aRollbackRestoresLoadedModels() throws {
        let person = try context.saved(Person("Ada", pets: [Pet("Rex")]))
        let rex = person.pets[0]
        let tom = Pet("Tom")
        person.name = "Eve"
        person.pets = [tom]
        context.delete(rex)
        let flag = Flag { person.name }
        context.rollback()
        #expect(flag.isSet)
        #expect(!context.hasChanges)
        #expect(person.name == "Ada")
        #expect(person.pets == [rex])
        #expect(!rex.isDeleted)
        #expect(tom.modelContext == nil)
        #expect(tom.owner == nil)
    }

    @Test func observationFollowsEachPropertyAndItsInverse() throws {
        let person = try context.saved(Person("Ada"))
        let pet = Pet("Rex")
        let flags = [Flag { person.pets }, Flag { pet.owner }, Flag { person.name }]
        person.pets.append(pet)
        #expect(flags.map(\.isSet) == [true, true, false])
    }

    @Test func aSaveAnnouncesItselfAndTakesInWhatObserversChange() throws {
        nonisolated(unsafe) let person = try context.saved(Person("Ada"))
        let updated = Mutex<[PersistentIdentifier]>([])
        let center = NotificationCenter.default
        let observers = [
            center.addObserver(forName: ModelContext.willSave, object: context, queue: nil) { _ in
                person.age = 36
            },
            center.addObserver(forName: ModelContext.didSave, object: context, queue: nil) { note in
                let ids =
                    note.userInfo?[ModelContext.NotificationKey.updatedIdentifiers.rawValue]
                    as? [PersistentIdentifier]
                updated.withLock { $0 = ids ?? [] }
            },
        ]
        defer { observers.forEach(center.removeObserver) }
        try context.saved(Toy("Top"))
        #expect(try context.sibling().only(Person.self).age == 36)
        #expect(updated.withLock { $0 } == [person.id])
    }

    @Test func aTransactionSavesAllOrNothing() throws {
        try context.transaction { context.insert(Toy("Top")) }
        #expect(throws: CancellationError.self) {
            try context.transaction {
                context.insert(Toy("Kite"))
                throw CancellationError()
            }
        }
        #expect(try context.all(Toy.self).map(\.name) == ["Top"])
        #expect(!context.hasChanges)
    }

    @Test func contextsMergePropertyByProperty() throws {
        let ours = try context.saved(Person("Ada"))
        let other = context.sibling()
        let theirs = try other.only(Person.self)
        let flag = Flag { ours.age }
        ours.name = "Eve"
        theirs.age = 36
        try other.save()
        #expect(flag.isSet)
        #expect(ours.age == 36)
        #expect(ours.name == "Eve")
        try context.save()
        #expect(theirs.name == "Eve")
        #expect(theirs.age == 36)
    }

    @Test func aContestedOneToOneGoesToTheLaterSave() throws {
        let ada = try context.saved(Person("Ada"))
        let passport = try context.saved(Passport("P"))
        let other = context.sibling()
        let eve = Person("Eve")
        try other.only(Passport.self).holder = eve
        ada.passport = passport
        try other.save()
        try context.save()
        #expect(eve.passport == nil)
        #expect(passport.holder === ada)
        #expect(try context.sibling().all(Person.self).map { $0.passport?.name } == ["P", nil])
    }

    @Test func aLinkToAModelThatWasDeletedMeanwhileIsNotSaved() throws {
        let pet = Pet("Rex", owner: try context.saved(Person("Ada")))
        let other = context.sibling()
        try other.delete(model: Person.self)
        try other.save()
        try context.save()
        #expect(try context.fetch(#Predicate<Pet> { $0.owner == nil }) == [pet])
        #expect(pet.owner == nil)
    }

    @Test func cleanModelsAreReleasedEvenInCycles() throws {
        weak var toy: Toy?
        weak var person: Person?
        toy = try context.saved(Toy("Top"))
        person = try context.saved(Person("Ada", pets: [Pet("Rex")]))
        let kept = try context.saved(Person("Eve", pets: [Pet("Tom")])).pets
        weak let keeper = kept[0].owner
        _ = try context.fetchCount(FetchDescriptor<Toy>())
        #expect(toy == nil)
        #expect(person == nil)
        #expect(keeper != nil)
        #expect(kept[0].owner === keeper)
    }

    @Test func releasingAContextReleasesItsUnsavedModels() {
        weak var person: Person?
        do {
            let other = context.sibling()
            withExtendedLifetime(other) {
                let new = Person("Ada", pets: [Pet("Rex")])
                other.insert(new)
                person = new
            }
        }
        #expect(person == nil)
    }

    @MainActor @Test func theMainContextSavesByItself() async throws {
        let main = try ModelContainer(
            for: Toy.self, configurations: ModelConfiguration(isStoredInMemoryOnly: true)
        ).mainContext
        main.insert(Toy("Top"))
        await Task {}.value
        #expect(!main.hasChanges)
        #expect(try main.sibling().all(Toy.self).count == 1)
        #expect(main.container.mainContext === main)
        #expect(!main.sibling().autosaveEnabled)
    }

    @ModelActor actor Keeper {
        func addPet(to id: PersistentIdentifier) throws {
            _ = Pet("Rex", owner: self[id, as: Person.self])
            try modelContext.save()
            _ = self[id, as: Person.self]?.pets.count
        }
    }

    @Test func modelActorsWriteAtOnce() async throws {
        let person = try context.saved(Person("Ada"))
        let id = person.id
        let container = context.container
        try await withThrowingTaskGroup { group in
            for keeper in (0..<4).map({ _ in Keeper(modelContainer: container) }) {
                for _ in 0..<50 { group.addTask { try await keeper.addPet(to: id) } }
            }
            try await group.waitForAll()
        }
        #expect(person.pets.count == 200)
    }
}
