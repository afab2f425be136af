import Foundation
import Synchronization
import TestSupport
import Testing

@testable import SwiftData

/// What a context's work costs, in statements, evaluations and live models.
@Suite struct ContextCostTests {
    /// Counts the evaluations of a predicate that reads it.
    final class Tally: Codable, Sendable {
        private let state = Atomic(0)

        var count: Int { state.load(ordering: .relaxed) }
        var tick: Bool { state.add(1, ordering: .relaxed).newValue > 0 }

        init() {}
        init(from decoder: any Decoder) {}
        func encode(to encoder: any Encoder) {}
    }

    @Test func rolledBackGraphsDoNotPileUp() throws {
        let context = try ModelContext.inMemory(Person.self)
        var owners: [Weak] = []
        for _ in 0..<200 {
            let person = Person("Ada", pets: (0..<50).map { Pet("\($0)") })
            owners.append(Weak(person))
            context.insert(person)
            context.rollback()
        }
        #expect(owners.count { $0.model != nil } <= 4)
        #expect(context.workspace.identityMap.count <= 4 * 51)
    }

    @Test func aRolledBackGraphThatIsStillHeldStaysWhole() throws {
        let context = try ModelContext.inMemory(Person.self)
        let person = Person("Ada", pets: [Pet("Rex")])
        for _ in 0..<20 {
            context.insert(person)
            context.rollback()
        }
        try context.saved(person)
        #expect(try context.sibling().only(Pet.self).owner?.name == "Ada")
    }

    @Test func aGraphThatWasNeverInsertedIsFreedOnlyOnceItsInversesAreCleared() throws {
        // The optimizer does not see the cycle, and would warn of a weak reference that is always nil.
        @inline(never) func make() -> Person { Person("Ada", pets: [Pet("Rex")]) }
        let owner = Weak(make())
        try #require(owner.model as? Person).pets = []
        #expect(owner.model == nil)
    }

    @Test func fetchingByNameThenInsertingLooksAtNoOtherUnsavedModel() throws {
        let context = try ModelContext.inMemory(Person.self)
        let tally = Tally()
        var evaluations: [Int] = []
        for number in 0..<400 {
            let name = "toy \(number / 2)"
            let before = tally.count
            if try context.fetch(#Predicate<Toy> { tally.tick && $0.name == name }).isEmpty {
                context.insert(Toy(name))
            }
            evaluations.append(tally.count - before)
        }
        #expect(evaluations[0] < evaluations[1])
        #expect(evaluations.suffix(2) == evaluations.prefix(2))
        #expect(context.insertedModelsArray.count == 200)
    }

    @Test func fetchingByNameFollowsARenamedUnsavedModel() throws {
        let context = try ModelContext.inMemory(Person.self)
        let toys = [try context.saved(Toy("old")), Toy("old")]
        context.insert(toys[1])
        #expect(try context.fetch(#Predicate<Toy> { $0.name == "old" }) == toys)
        for toy in toys { toy.name = "new" }
        #expect(try context.fetch(#Predicate<Toy> { $0.name == "old" }).isEmpty)
        #expect(try context.fetch(#Predicate<Toy> { $0.name == "new" }) == toys)
    }

    @Test func readingAgainAfterAnotherProcessSavedTakesAFewStatements() throws {
        let store = try TemporaryStore()
        let people = (0..<1_000).map { Person("\($0)") }
        for person in people { person.favorite = Toy(person.name) }
        let club = Club("Chess")
        club.members = people
        let other = try store.open(Person.self)
        try other.saved(club)
        let context = try store.open(Person.self)
        var held: Club?
        func read() throws -> Int {
            try context.queries {
                held = try context.only(Club.self)
                #expect(Set(held?.members.compactMap { $0.favorite?.name } ?? []).count == 1_000)
            }.count
        }
        let cold = try read()
        try other.saved(Passport("unrelated"))
        #expect(cold <= 4)
        #expect(try read() <= cold + 6)
    }
}
