import Foundation
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Fetches that merge unsaved changes in.
@Suite struct PendingFetchTests {
    let context: ModelContext

    init() throws {
        context = try .inMemory(Person.self)
    }

    @Test(arguments: [SortOrder.forward, .reverse])
    func unsavedModelsSortByIdentifierAsTheyWillOnceSaved(order: SortOrder) throws {
        try context.saved(Toy("saved"))
        for name in ["b", "c", "a"] { context.insert(Toy(name)) }
        var descriptor = FetchDescriptor<Toy>(
            sortBy: [SortDescriptor(\.persistentModelID, order: order), SortDescriptor(\.name)])
        let expected = order == .forward ? ["saved", "b", "c", "a"] : ["a", "c", "b", "saved"]
        #expect(try context.fetch(descriptor).map(\.name) == expected)
        #expect(try context.fetch(descriptor, batchSize: 2).map(\.name) == expected)
        descriptor.fetchLimit = 2
        #expect(try context.fetch(descriptor).map(\.name) == Array(expected.prefix(2)))
        try context.save()
        #expect(try context.sibling().fetch(descriptor).map(\.name) == Array(expected.prefix(2)))
    }

    @Test func unsavedModelsThatTieKeepTheOrderOfTheirInsertion() throws {
        let toys = [Toy("old"), Toy("new")]
        for toy in toys { context.insert(toy) }
        #expect(try context.fetch(#Predicate<Toy> { $0.name == "new" }) == [toys[1]])
        toys[0].name = "new"
        #expect(try context.fetch(#Predicate<Toy> { $0.name == "new" }) == toys)
    }

    @Test(arguments: 1...4 as ClosedRange<UInt64>) func aFetchOfOneOwnersRowsSeesEveryUnsavedEdit(
        seed: UInt64
    ) throws {
        var random = SplitMix64(seed: seed)
        var people = (0..<8).map { Person("\($0)") }
        var pets = (0..<32).map { Pet("\($0 + 100)", owner: people[$0 % 8]) }
        for person in people { context.insert(person) }
        try context.save()
        for step in 0..<120 {
            let pet = try #require(pets.randomElement(using: &random))
            let person = try #require(people.randomElement(using: &random))
            switch Int.random(in: 0..<7, using: &random) {
            case 0: pet.owner = person
            case 1: pet.owner = nil
            case 2: person.pets.append(pet)
            case 3: pet.name = "\(Int.random(in: 1...900, using: &random))-\(step)"
            case 4:
                context.delete(pet)
                pets.removeAll { $0 === pet }
            case 5:
                pets.append(Pet("new \(step)", owner: person))
                context.insert(pets[pets.count - 1])
            default:
                people.append(Person("new"))
                context.insert(people[people.count - 1])
            }
            if step == 80 { try context.save() }
            let id = person.persistentModelID
            let descriptor = FetchDescriptor<Pet>(
                predicate: #Predicate { $0.owner?.persistentModelID == id },
                sortBy: [SortDescriptor(\.name, comparator: .lexical)])
            try #require(
                try context.fetch(descriptor).map(\.name)
                    == pets.filter { $0.owner === person }.map(\.name).sorted())
        }
    }
}
