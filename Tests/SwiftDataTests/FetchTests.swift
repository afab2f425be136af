import Foundation
import SwiftData
import TestSupport
import Testing

@Suite struct FetchTests {
    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(Person.self, Sample.self)
    }

    @Test func stringsSortAsFinderSortsThemAndNilComesFirst() throws {
        for note in ["b", "a10", nil, "A2", "é", "Z", "f"] { try context.saved(Sample()).note = note }
        func notes(_ sort: SortDescriptor<Sample>) throws -> [String?] {
            try context.fetch(FetchDescriptor(sortBy: [sort])).map(\.note)
        }
        #expect(try notes(SortDescriptor(\.note)) == [nil, "A2", "a10", "b", "é", "f", "Z"])
        #expect(
            try notes(SortDescriptor(\.note, comparator: .localizedStandard, order: .reverse)).first == "Z")
        #expect(
            try notes(SortDescriptor(\.note, comparator: .lexical)) == [nil, "A2", "Z", "a10", "b", "f", "é"])
    }

    @Test func pendingChangesCanBeLeftOut() throws {
        context.delete(try context.saved(Toy("Saved")))
        context.insert(Toy("New"))
        var descriptor = FetchDescriptor<Toy>()
        #expect(try context.fetch(descriptor).map(\.name) == ["New"])
        descriptor.includePendingChanges = false
        #expect(try context.fetch(descriptor).map(\.name) == ["Saved"])
    }

    @Test func identifiersWorkInPredicates() throws {
        let person = try context.saved(Person("Ada", pets: [Pet("Rex")]))
        try context.saved(Pet("Stray"))
        let id = person.persistentModelID
        let ids = [person.pets[0].id]
        #expect(try context.fetch(#Predicate<Pet> { $0.owner?.persistentModelID == id }) == person.pets)
        #expect(try context.fetch(#Predicate<Person> { $0.id == id }) == [person])
        #expect(
            try context.fetch(#Predicate<Pet> { !ids.contains($0.persistentModelID) }).map(\.name) == [
                "Stray"
            ])
        #expect(try context.fetch(#Predicate<Pet> { $0.persistentModelID == id }).isEmpty)
    }

    @Test func whatCannotBeTranslatedIsNamed() throws {
        func problem<T: PersistentModel>(_ predicate: Predicate<T>) -> String {
            message { try context.fetch(predicate) }
        }
        #expect(throws: SwiftDataError.unsupportedPredicate) {
            try context.fetch(#Predicate<Sample> { $0.computed > 1 })
        }
        #expect(problem(#Predicate<Sample> { $0.computed > 1 }).contains("not a stored property of Sample"))
        let member = problem(#Predicate<Sample> { $0.spot?.isHigh == true })
        #expect(member.contains("from Spot to Bool"))
        #expect(problem(#Predicate<Sample> { $0.tags.max() == "a" }).contains("SequenceMaximum"))
        #expect(throws: SwiftDataError.unsupportedSortDescriptor) {
            try context.fetch(FetchDescriptor(sortBy: [SortDescriptor(\Sample.computed)]))
        }
    }

    @Test func deletingByPredicateAppliesTheDeleteRules() throws {
        for name in ["Ada", "Eve"] { try context.saved(Person(name, pets: [Pet(name)])) }
        try context.delete(model: Person.self, where: #Predicate { $0.name == "Ada" })
        try context.save()
        #expect(try context.all(Pet.self).map(\.name) == ["Eve"])
    }

    @Test func enumeratingHoldsAboutOneBatch() throws {
        for number in 0..<1_000 { context.insert(Person("\(number)", pets: [Pet("Rex")])) }
        try context.save()
        var seen: [Weak] = []
        var most = 0
        try context.sibling().enumerate(FetchDescriptor<Person>(), batchSize: 50) { person in
            seen.append(Weak(person.pets[0].owner ?? Toy("none")))
            most = max(most, seen.count { $0.model != nil })
        }
        #expect(seen.count == 1_000)
        #expect((50...100).contains(most))
    }

    @Test func enumeratingGuardsAgainstChangesThatPileUp() throws {
        for name in ["A", "B"] { try context.saved(Toy(name)) }
        #expect(
            message { try context.enumerate(FetchDescriptor<Toy>(), batchSize: 1) { $0.name += "!" } }
                .contains("allowEscaping"))
        context.rollback()
        try context.enumerate(FetchDescriptor<Toy>(), batchSize: 1, allowEscapingMutations: true) {
            $0.name += "!"
        }
        #expect(try context.all(Toy.self).map(\.name) == ["A!", "B!"])
    }

    @Test func aPrefetchedRelationshipNeedsNoFurtherStatement() throws {
        for name in ["Ada", "Eve"] { try context.saved(Person(name, pets: [Pet(name)])) }
        let other = context.sibling()
        var descriptor = FetchDescriptor<Pet>()
        descriptor.relationshipKeyPathsForPrefetching = [\.owner]
        let pets = try other.fetch(descriptor)
        let statements = other.statements { #expect(pets.map { $0.owner?.name } == ["Ada", "Eve"]) }
        #expect(statements == [])
        descriptor.relationshipKeyPathsForPrefetching = [\.name]
        #expect(throws: SwiftDataError.unsupportedKeyPath) { try other.fetch(descriptor) }
    }
}
