import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Edits a graph at random, and undoes and redoes to any depth. The model is the list of the states that it was in.
private final class UndoRun {
    private let context: ModelContext
    private let manager = UndoManager.stepwise
    private var random: SplitMix64
    private var count = 0
    private var states: [[String]] = [[]]
    private var depth = 0
    /// The pets that there have been. Some come back by hand after their deletion was saved.
    private var pets: [Pet] = []

    init(seed: UInt64) throws {
        random = SplitMix64(seed: seed)
        context = try ModelContext.inMemory(Person.self)
        context.undoManager = manager
    }

    func run() throws {
        for _ in 0..<60 {
            switch random.next() % 8 {
            case 0: try travel(to: .random(in: 0..<states.count, using: &random))
            case 1: try travel(to: max(0, depth - 2))
            default:
                try manager.step { for _ in 0...random.next() % 3 { try edit(in: context) } }
                states = states[...depth] + [try Self.state(of: context)]
                depth += 1
                try saveSometimes()
            }
        }
        try travel(to: 0)
        try travel(to: states.count - 1)
    }

    /// With another writer there is no earlier state to return to, but both ends of every link must still agree.
    func runBesideAnotherContext() throws {
        let other = context.sibling()
        for _ in 0..<80 {
            switch random.next() % 8 {
            case 0, 1: for _ in 0...random.next() % 4 { manager.undo() }
            case 2: for _ in 0...random.next() % 4 { manager.redo() }
            case 3, 4:
                try edit(in: other)
                try other.save()
            default: try edit(in: context)
            }
            guard random.next() % 3 == 0 else { continue }
            try context.save()
            try #require(try Self.state(of: context) == Self.state(of: context.sibling()))
        }
    }

    private func travel(to goal: Int) throws {
        while depth != goal {
            if goal < depth { manager.undo() } else { manager.redo() }
            depth += goal < depth ? -1 : 1
            try #require(try Self.state(of: context) == states[depth])
            try saveSometimes()
        }
    }

    private func saveSometimes() throws {
        guard random.next() % 3 == 0 else { return }
        try context.save()
        try #require(try Self.state(of: context.sibling()) == states[depth])
    }

    private func edit(in context: ModelContext) throws {
        func any<T: PersistentModel>(_ type: T.Type, _ name: (T) -> String) throws -> T? {
            try context.all(type).sorted { name($0) < name($1) }.randomElement(using: &random)
        }
        count += 1
        let name = "\(count)"
        let person = try any(Person.self, \.name)
        let other = try any(Person.self, \.name)
        let pet = try any(Pet.self, \.name)
        let passport = try any(Passport.self, \.name)
        let club = try any(Club.self, \.name)
        let toy = try any(Toy.self, \.name)
        if let pet, context === self.context, !pets.contains(pet) { pets.append(pet) }
        switch random.next() % 22 {
        case 20, 21:
            let gone = pets.filter { $0.modelContext == nil && context === self.context }
            gone.randomElement(using: &random).map(context.insert)
        case 0, 1: context.insert(Person(name, pets: [Pet(name)]))
        case 2: person?.age = count
        case 3: pet?.owner = person
        case 4: person?.pets.append(Pet(name))
        case 5: person?.pets = pet.map { [$0] } ?? []
        case 6: person?.passport = Passport(name)
        case 7: passport?.holder = person
        case 8: person?.clubs.append(Club(name))
        case 9: if let person { club?.members.append(person) }
        case 10: person?.clubs.removeAll { $0 === club }
        case 11: person?.boss = other
        case 12: person?.favorite = count % 2 == 0 ? toy : Toy(name)
        case 13: person?.wishes.append(toy ?? Toy(name))
        case 14: person?.wishes = []
        case 15: person.map(context.delete)
        case 16: pet.map(context.delete)
        case 17: passport.map(context.delete)
        case 18: club.map(context.delete)
        default: toy.map(context.delete)
        }
    }

    /// What the store would hold after a save.
    private static func state(of context: ModelContext) throws -> [String] {
        func isLive(_ person: Person?) -> Bool {
            var seen: Set<Person> = []
            var next = person
            while let current = next, seen.insert(current).inserted {
                if current.isDeleted { return false }
                next = current.boss
            }
            return true
        }
        func names(_ people: [Person?]) -> [String] { people.filter(isLive).compactMap { $0?.name }.sorted() }
        func names<T: PersistentModel>(_ models: [T?], _ name: (T) -> String) -> [String] {
            models.compactMap { $0 }.filter { !$0.isDeleted }.map(name).sorted()
        }
        let people = try context.all(Person.self).filter(isLive).map {
            "person \($0.name) \($0.age) \(names([$0.boss])) \(names($0.reports)) \(names($0.pets, \.name)) "
                + "\(names([$0.passport], \.name)) \(names($0.clubs, \.name)) \(names($0.wishes, \.name)) "
                + "\(names([$0.favorite], \.name))"
        }
        let pets = try context.all(Pet.self).filter { isLive($0.owner) }.map {
            "pet \($0.name) \(names([$0.owner]))"
        }
        let passports = try context.all(Passport.self).map { "passport \($0.name) \(names([$0.holder]))" }
        let clubs = try context.all(Club.self).map { "club \($0.name) \(names($0.members))" }
        return try (people + pets + passports + clubs + context.all(Toy.self).map { "toy \($0.name)" })
            .sorted()
    }
}

@Suite struct UndoModelTests {
    @Test(arguments: 1...12 as ClosedRange<UInt64>) func undoBesideAnotherWriterKeepsTheGraphWhole(
        seed: UInt64
    ) throws {
        try UndoRun(seed: seed).runBesideAnotherContext()
    }

    @Test(arguments: 1...rounds(25) as ClosedRange<UInt64>) func anyEditsUndoneAndRedoneGiveTheEarlierStates(
        seed: UInt64
    ) throws {
        try UndoRun(seed: seed).run()
    }
}
