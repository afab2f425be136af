import Dispatch
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Contexts of one container edit the same models.
@Suite struct CompetingContextTests {
    func description(of context: ModelContext) throws -> [String] {
        let people = try context.all(Person.self).map {
            "\($0.name) \($0.pets.map(\.name).sorted()) \($0.clubs.map(\.name).sorted()) "
                + "\($0.wishes.map(\.name).sorted()) \($0.passport?.name ?? "-") \($0.favorite?.name ?? "-")"
        }
        let pets = try context.all(Pet.self).map { "\($0.name) \($0.owner?.name ?? "-")" }
        let passports = try context.all(Passport.self).map { "\($0.name) \($0.holder?.name ?? "-")" }
        let clubs = try context.all(Club.self).map { "\($0.name) \($0.members.map(\.name).sorted())" }
        return (people + pets + passports + clubs).sorted()
    }

    @Test func cleanContextsAgreeWithTheStoreAndBothEndsWithEachOther() throws {
        for seed in UInt64(0)..<rounds(300) {
            var random = SplitMix64(seed: seed)
            let first = try ModelContext.inMemory(Person.self)
            let contexts = [first, first.sibling()]
            var held: [any PersistentModel] = []
            for number in 0..<2 {
                held += [Person("person\(number)"), Pet("pet\(number)"), Passport("passport\(number)")]
                held += [Club("club\(number)"), Toy("toy\(number)")]
            }
            for model in held { first.insert(model) }
            try first.save()
            for step in 0..<30 {
                let context = contexts[Int(random.next() % 2)]
                func pick<Model: PersistentModel>(_ type: Model.Type) throws -> Model? {
                    let model = try context.all(type).randomElement(using: &random)
                    if let model { held.append(model) }
                    return model
                }
                switch random.next() % 16 {
                case 0: try pick(Person.self)?.pets.append(Pet("new\(step)"))
                case 1: try pick(Pet.self)?.owner = pick(Person.self)
                case 2, 3: try pick(Person.self)?.passport = pick(Passport.self)
                case 4: try pick(Passport.self)?.holder = random.next() % 2 == 0 ? nil : pick(Person.self)
                case 5: if let club = try pick(Club.self) { try pick(Person.self)?.clubs.append(club) }
                case 6: if let toy = try pick(Toy.self) { try pick(Person.self)?.wishes.append(toy) }
                case 7: try pick(Person.self)?.favorite = pick(Toy.self)
                case 8: try pick(Club.self)?.members = []
                case 9:
                    let types: [any PersistentModel.Type] = [
                        Person.self, Pet.self, Passport.self, Club.self, Toy.self,
                    ]
                    func delete(_ type: (some PersistentModel).Type) throws {
                        try pick(type).map(context.delete)
                    }
                    let type = types[Int(random.next() % 5)]
                    try delete(type)
                case 10: _ = try description(of: context)
                case 11: context.rollback()
                default:
                    try context.save()
                    let fresh = first.sibling()
                    let stored = try description(of: fresh)
                    for clean in contexts where !clean.hasChanges {
                        try #require(try description(of: clean) == stored, "seed \(seed), step \(step)")
                    }
                    let pairs = try fresh.all(Person.self).compactMap { one in
                        one.passport.map { [one.name, $0.name] }
                    }
                    let inverses = try fresh.all(Passport.self).compactMap { one in
                        one.holder.map { [$0.name, one.name] }
                    }
                    try #require(Set(pairs) == Set(inverses), "seed \(seed), step \(step)")
                }
            }
        }
    }

    @Test func aRollbackShowsTheLinkThatAnotherContextSaved() throws {
        let context = try ModelContext.inMemory(Person.self)
        let ada = try context.saved(Person("Ada"))
        let eve = try context.saved(Person("Eve"))
        try context.saved(Pet("Rex")).owner = ada
        let other = context.sibling()
        try other.only(Pet.self).owner = other.only(Person.self) { $0.name == "Eve" }
        try other.save()
        #expect(eve.pets.isEmpty)
        context.rollback()
        #expect(eve.pets.map(\.name) == ["Rex"])
        #expect(ada.pets.isEmpty)
    }

    @Test func aLinkSetToItsOwnValueShowsAtBothEndsAfterAnotherContextMovedIt() throws {
        let first = try ModelContext.inMemory(Person.self)
        try first.saved(Person("Ada", pets: [Pet("Rex")]))
        let context = first.sibling()
        let ada = try context.only(Person.self)
        let rex = try context.only(Pet.self)
        rex.owner = ada
        try first.transaction { try first.only(Pet.self).owner = nil }
        #expect(rex.owner == ada)
        #expect(ada.pets == [rex])
    }

    @Test(arguments: Form.allCases) func aSaveInTheMiddleOfADragTrapsNothing(form: Form) throws {
        let context = try ModelContext.inMemory(Board.self)
        let board = try context.saved(Board())
        board[form] = [Card](named: "A B C")
        try context.save()
        let other = context.sibling()
        let interrupted = board.list(form).filter { card in
            if card.name == "C" {
                try? other.only(Board.self).list(form).move(fromOffsets: [0], toOffset: 3)
                try? other.save()
            }
            return true
        }
        interrupted.move(fromOffsets: [2], toOffset: 1)
        try context.save()
        #expect(board[form].names == "C B A")
    }

    @Test(arguments: [Form.cascading, .direct]) func threadsThatDragAtOnceLoseNoRow(form: Form) throws {
        let context = try ModelContext.inMemory(Board.self)
        let board = try context.saved(Board())
        board[form] = [Card](named: "A B C D E")
        try context.save()
        let container = context.container
        DispatchQueue.concurrentPerform(iterations: 2) { thread in
            var random = SplitMix64(seed: UInt64(thread))
            let own = ModelContext(container)
            #expect(throws: Never.self) {
                let list = try own.only(Board.self).list(form)
                for _ in 0..<500 {
                    list.move(fromOffsets: [Int(random.next() % 5)], toOffset: Int(random.next() % 6))
                    try own.save()
                }
            }
        }
        #expect(board[form].map(\.name).sorted() == ["A", "B", "C", "D", "E"])
    }
}
