import Foundation
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Random edits of a graph, against sets of pairs of names.
@Suite struct GraphModelTests {
    struct Pair: Hashable {
        let person: String
        let other: String
    }

    struct Naive: Equatable {
        var names: Set<String> = []
        var pairs: [String: Set<Pair>] = [
            "pets": [], "passport": [], "clubs": [], "reports": [], "wishes": [], "favorite": [],
        ]

        mutating func link(
            _ kind: String, _ person: String?, _ other: String?, exclusive: (person: Bool, other: Bool)
        ) {
            pairs[kind] = pairs[kind]?.filter {
                !(exclusive.person && $0.person == person) && !(exclusive.other && $0.other == other)
            }
            if let person, let other { pairs[kind]?.insert(Pair(person: person, other: other)) }
        }

        mutating func delete(_ name: String) {
            guard names.remove(name) != nil else { return }
            let owned = ["pets", "reports"].flatMap { pairs[$0] ?? [] }.filter { $0.person == name }
            pairs = pairs.mapValues { $0.filter { $0.person != name && $0.other != name } }
            for pair in owned { delete(pair.other) }
        }
    }

    /// Reads the graph, and requires both ends of each relationship to agree.
    func read(_ context: ModelContext) throws -> Naive {
        var naive = Naive()
        var reverse = Naive()
        func add(_ kind: String, _ people: [Person?], _ others: [String?], to naive: inout Naive) {
            for case let person? in people {
                for case let other? in others {
                    #expect(
                        naive.pairs[kind]?.insert(Pair(person: person.name, other: other)).inserted == true)
                }
            }
        }
        for person in try context.all(Person.self) {
            naive.names.insert(person.name)
            add("pets", [person], person.pets.map(\.name), to: &naive)
            add("passport", [person], [person.passport?.name], to: &naive)
            add("clubs", [person], person.clubs.map(\.name), to: &naive)
            add("reports", [person], person.reports.map(\.name), to: &naive)
            add("wishes", [person], person.wishes.map(\.name), to: &naive)
            add("favorite", [person], [person.favorite?.name], to: &naive)
            add("reports", [person.boss], [person.name], to: &reverse)
        }
        for pet in try context.all(Pet.self) { add("pets", [pet.owner], [pet.name], to: &reverse) }
        for passport in try context.all(Passport.self) {
            add("passport", [passport.holder], [passport.name], to: &reverse)
        }
        for club in try context.all(Club.self) { add("clubs", club.members, [club.name], to: &reverse) }
        for kind in ["pets", "passport", "clubs", "reports"] {
            #expect(naive.pairs[kind] == reverse.pairs[kind])
        }
        naive.names.formUnion(try context.all(Pet.self).map(\.name) + context.all(Passport.self).map(\.name))
        naive.names.formUnion(try context.all(Club.self).map(\.name) + context.all(Toy.self).map(\.name))
        return naive
    }

    @Test(arguments: UInt64(0)..<rounds(10)) func randomEditsMatchANaiveModel(seed: UInt64) throws {
        let store = try TemporaryStore()
        var random = SplitMix64(seed: seed)
        var context = try store.open(Person.self)
        let watchers = [context.sibling(), try store.open(Person.self)]
        var held: [[Person]] = []
        var naive = Naive()
        var saved = naive
        for step in 0..<500 {
            func pick<T: PersistentModel>(_ make: (String) -> T) throws -> T {
                let all = try context.all(T.self)
                if all.count > 3, let model = all.randomElement(using: &random) { return model }
                let name = "\(random.next())"
                let model = make(name)
                naive.names.insert(name)
                context.insert(model)
                return model
            }
            let person = try pick { Person($0) }
            let keeps = Int.random(in: 0..<4, using: &random) > 0
            switch Int.random(in: 0..<15, using: &random) {
            case 0:
                let pet = try pick { Pet($0) }
                pet.owner = keeps ? person : nil
                naive.link("pets", keeps ? person.name : nil, pet.name, exclusive: (false, true))
            case 1:
                let pets = [try pick { Pet($0) }, try pick { Pet($0) }]
                if keeps { person.pets += pets } else { person.pets = pets }
                if !keeps { naive.link("pets", person.name, nil, exclusive: (true, false)) }
                for pet in pets { naive.link("pets", person.name, pet.name, exclusive: (false, true)) }
            case 2:
                let passport = try pick(Passport.init)
                person.passport = keeps ? passport : nil
                naive.link("passport", person.name, keeps ? passport.name : nil, exclusive: (true, true))
            case 3:
                let passport = try pick(Passport.init)
                passport.holder = keeps ? person : nil
                naive.link("passport", keeps ? person.name : nil, passport.name, exclusive: (true, true))
            case 4, 5:
                let club = try pick(Club.init)
                if keeps { club.members.append(person) } else { person.clubs = [club] }
                naive.link("clubs", person.name, club.name, exclusive: (!keeps, false))
            case 6, 7:
                let report = try pick { Person($0) }
                if keeps { report.boss = person } else { person.reports.insert(report, at: 0) }
                naive.link("reports", person.name, report.name, exclusive: (false, true))
            case 8:
                let toy = try pick(Toy.init)
                person.wishes = keeps ? person.wishes + [toy] : [toy]
                person.favorite = toy
                naive.link("wishes", person.name, toy.name, exclusive: (!keeps, false))
                naive.link("favorite", person.name, toy.name, exclusive: (true, false))
            case 9:
                #expect(try read(context) == naive, "step \(step)")
            case 10:
                context.rollback()
                naive = saved
            case 11:
                let pet = try pick { Pet($0) }
                let club = try pick(Club.init)
                let toy = try pick(Toy.init)
                let passport = try pick(Passport.init)
                let choices: [(any PersistentModel, String)] = [
                    (person, person.name), (pet, pet.name), (club, club.name), (toy, toy.name),
                    (passport, passport.name),
                ]
                let (model, name) = choices[.random(in: 0..<5, using: &random)]
                context.delete(model)
                naive.delete(name)
                fallthrough
            default:
                try context.save()
                saved = naive
                if step % 3 == 0 {
                    context = step % 2 == 0 ? try store.open(Person.self) : watchers[0].sibling()
                }
                for watcher in watchers + (keeps ? [context] : []) {
                    try #require(try read(watcher) == naive, "step \(step)")
                }
                held = try watchers.map { try $0.all(Person.self) }
            }
        }
        try context.save()
        #expect(try read(store.open(Person.self)) == naive)
        #expect(!held.isEmpty)
    }
}
