import Foundation
import SwiftData
import TestSupport
import Testing

@Suite struct RelationshipTests {
    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(Person.self)
    }

    @Test func aModelThatLeftAPairAndWasDeletedCanJoinAgain() throws {
        let context = try ModelContext.inMemory(Person.self)
        let ada = Person("Ada")
        let club = Club("Chess")
        ada.clubs = [club]
        try context.saved(ada)
        club.members = []
        context.delete(ada)
        try context.save()
        ada.clubs = [club]
        #expect(club.members == [ada])
    }

    @Test func inversesAreKeptUpBeforeInsertion() throws {
        let person = Person("Ada", pets: [Pet("Rex")])
        let cat = Pet("Tom", owner: person)
        #expect(person.pets.map(\.name) == ["Rex", "Tom"])
        #expect(person.pets[0].owner === person)
        context.insert(cat)
        #expect(try context.all(Pet.self).count == 2)
        #expect(person.modelContext === context)
    }

    @Test func relatingANewModelInsertsIt() throws {
        let person = try context.saved(Person("Ada"))
        _ = Pet("Rex", owner: person)
        person.pets.append(person.pets[0])
        try context.save()
        #expect(try context.sibling().only(Person.self).pets.map(\.name) == ["Rex"])
    }

    @Test func aDeletedModelStaysInArraysUntilTheSave() throws {
        let person = try context.saved(Person("Ada", pets: [Pet("Rex")]))
        let pet = person.pets[0]
        context.delete(pet)
        #expect(pet.isDeleted)
        #expect(person.pets == [pet])
        #expect(try context.all(Pet.self).isEmpty)
        try context.save()
        #expect(!pet.isDeleted)
        #expect(pet.modelContext == nil)
        #expect(person.pets.isEmpty)
    }

    @Test func takingAChildOutOnlyClearsItsToOne() throws {
        try context.saved(Person("Ada", pets: [Pet("Rex")])).pets = []
        #expect(try context.saveCountingRows() == 1)
        #expect(try context.only(Pet.self).owner == nil)
    }

    @Test func addingAChildDoesNotLoadItsSiblings() throws {
        try context.saved(Person("Ada", pets: [Pet("Rex")]))
        let other = context.sibling()
        let id = try context.only(Pet.self).persistentModelID
        _ = Pet("Tom", owner: try other.only(Person.self))
        try other.save()
        #expect(other.registeredModel(for: id) as Pet? == nil)
    }

    @Test func aCascadeFollowsACycleAtTheSave() throws {
        let people = try ["A", "B", "C"].map { try context.saved(Person($0, pets: [Pet($0)])) }
        people[0].boss = people[1]
        people[1].boss = people[0]
        context.delete(people[0])
        #expect(!people[1].isDeleted)
        try context.save()
        #expect(try context.all(Person.self).map(\.name) + context.all(Pet.self).map(\.name) == ["C", "C"])
    }

    @Model final class Step {
        @Relationship(deleteRule: .cascade) var next: Step?
        init(_ next: Step?) { self.next = next }
    }

    @Test func aChainOfAHundredThousandIsSavedReleasedAndDeleted() throws {
        let context = try ModelContext.inMemory(Step.self)
        let id = try context.saved((1..<100_000).reduce(Step(nil)) { next, _ in Step(next) })
            .persistentModelID
        #expect(try context.fetchCount(FetchDescriptor<Step>()) == 100_000)
        context.delete(context.model(for: id))
        try context.save()
        #expect(try context.fetchCount(FetchDescriptor<Step>()) == 0)
    }

    @Model final class Team {
        @Relationship(deleteRule: .deny, inverse: \Player.team) var players: [Player] = []
        @Relationship(deleteRule: .noAction, inverse: \Fan.team) var fans: [Fan] = []
        @Relationship(inverse: \Shirt.team) var shirts: [Shirt] = []
        init() {}
    }

    @Model final class Player {
        var team: Team?
        init() {}
    }

    @Model final class Fan {
        var team: Team?
        init() {}
    }

    @Model final class Shirt {
        var team: Team
        init(_ team: Team) { self.team = team }
    }

    @Test func denyFailsTheSaveUntilTheModelsAreGone() throws {
        let context = try ModelContext.inMemory(Team.self)
        let team = try context.saved(Team())
        team.players = [Player()]
        context.delete(team)
        #expect(message { try context.save() }.contains("Team.players, whose delete rule is .deny"))
        context.delete(team.players[0])
        try context.save()
        #expect(try context.all(Team.self).isEmpty)
    }

    @Test func noActionLeavesAReferenceThatReadsAsNil() throws {
        let context = try ModelContext.inMemory(Team.self)
        let team = try context.saved(Team())
        team.fans = [Fan()]
        try context.save()
        context.delete(team)
        #expect(try context.saveCountingRows() == 1)
        #expect(try context.sibling().fetch(#Predicate<Fan> { $0.team == nil }).map(\.team) == [nil])
    }

    @Test func aRequiredToOneCannotLoseItsTarget() throws {
        let context = try ModelContext.inMemory(Team.self)
        let shirt = try context.saved(Shirt(Team()))
        context.delete(shirt.team)
        #expect(message { try context.save() }.contains("Shirt.team is required"))
        context.rollback()
        shirt.team.shirts = []
        #expect(throws: SwiftDataError.modelValidationFailure) { try context.save() }
    }

    @Model final class Duo {
        @Relationship(minimumModelCount: 1, maximumModelCount: 2) var toys: [Toy]
        init(_ count: Int) { toys = (0..<count).map { Toy("\($0)") } }
    }

    @Test func countsOutsideTheLimitsFailTheSave() throws {
        let context = try ModelContext.inMemory(Duo.self)
        let duo = Duo(3)
        #expect(
            message { try context.saved(duo) }.contains("Duo.toys would hold 3 models, and its maximum is 2"))
        duo.toys.removeLast(2)
        try context.save()
        context.delete(duo.toys[0])
        #expect(message { try context.save() }.contains("minimum is 1"))
    }

    @Test func aModelOfAnotherContextIsRefused() throws {
        let person = try context.saved(Person("Ada"))
        let other = context.sibling()
        person.pets.append(try other.saved(Pet("Rex")))
        #expect(message { try context.save() }.contains("belongs to another context"))
        #expect(person.pets.isEmpty)
    }

    @Test func modelsOutliveTheirContext() throws {
        try context.saved(Person("Ada", pets: [Pet("Rex")]))
        let person = try context.sibling().only(Person.self)
        #expect(person.modelContext == nil)
        #expect(person.pets[0].owner === person)
    }
}
