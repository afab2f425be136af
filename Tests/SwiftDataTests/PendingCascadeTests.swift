import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

@Model private final class Crate {
    @Relationship(deleteRule: .cascade, inverse: \Bottle.crate) var bottles: [Bottle] = []
    @Relationship(deleteRule: .cascade) var labels: [Toy] = []
    @Relationship(deleteRule: .cascade) var lid: Toy?
    init() {}
}

@Model private final class Bottle {
    var crate: Crate
    init(in crate: Crate) { self.crate = crate }
}

/// What happens between `delete` and the save.
@Suite(.enabled(if: !Runtime.isApplesKind, "an imitation marks the whole cascade at delete"))
struct PendingCascadeTests {
    let store: TemporaryStore
    let context: ModelContext
    let ada: Person
    let eve: Person

    /// Ada has the pet Rex, and is the boss of Bob, who has Tom. Eve has Kit. No pet is loaded.
    init() throws {
        store = try TemporaryStore()
        let first = try store.open(Person.self, Crate.self)
        try first.saved(Person("Ada", pets: [Pet("Rex")])).reports = [Person("Bob", pets: [Pet("Tom")])]
        try first.saved(Person("Eve", pets: [Pet("Kit")]))
        context = first.sibling()
        ada = try context.fetch(#Predicate<Person> { $0.name == "Ada" })[0]
        eve = try context.fetch(#Predicate<Person> { $0.name == "Eve" })[0]
    }

    private func pets(in context: ModelContext) throws -> String {
        let descriptor = FetchDescriptor<Pet>(sortBy: [SortDescriptor(\.name)])
        let count = try context.fetchCount(descriptor)
        let pets = try context.fetch(descriptor)
        #expect(count == pets.count)
        #expect(try context.fetchIdentifiers(descriptor) == pets.map(\.persistentModelID))
        return pets.map(\.name).joined(separator: " ")
    }

    private func reopened() throws -> ModelContext {
        try context.save()
        return try store.open(Person.self, Crate.self)
    }

    @Test func fetchesLeaveOutWhatACascadeWillTake() throws {
        ada.pets.append(Pet("New"))
        context.delete(ada)
        #expect(try pets(in: context) == "Kit")
        #expect(try context.all(Person.self) == [eve])
        var saved = FetchDescriptor<Pet>()
        saved.includePendingChanges = false
        #expect(try context.fetchCount(saved) == 3)
        context.delete(eve)
        #expect(try pets(in: context) == "")
        context.insert(ada)
        #expect(try pets(in: context) == "New Rex Tom")
        context.rollback()
        #expect(try pets(in: context) == "Kit Rex Tom")
    }

    @Test func aRowThatIsMovedOutBeforeTheSaveSurvives() throws {
        context.delete(ada)
        #expect(try pets(in: context) == "Kit")
        ada.reports[0].pets[0].owner = eve
        #expect(try pets(in: context) == "Kit Tom")
        eve.pets.first { $0.name == "Kit" }?.owner = ada
        #expect(try pets(in: context) == "Tom")
        #expect(try pets(in: reopened()) == "Tom")
    }

    @Test func liveResultsFollowTheCascade() throws {
        let observer = try ResultsObserver<Pet, Never>(
            sortBy: [SortDescriptor(\.name)], modelContext: context)
        let edits: [(() -> Void, [String])] = [
            ({ context.delete(ada) }, ["Kit"]),
            ({ ada.reports[0].boss = eve }, ["Kit", "Tom"]),
            (context.rollback, ["Kit", "Rex", "Tom"]),
        ]
        for (edit, names) in edits {
            let flag = Flag { observer.results }
            edit()
            #expect(flag.isSet)
            #expect(observer.results.map(\.name) == names)
        }
    }

    @Test func fetchingAfterEachDeletionWalksEachCascadeOnce() throws {
        for number in 0..<50 { context.insert(Person("\(number)", pets: [Pet("\(number)")])) }
        let other = try reopened()
        let people = try other.fetch(#Predicate<Person> { $0.name < "A" })
        var counts: [Int] = []
        let queries = try other.queries {
            for person in people {
                other.delete(person)
                counts.append(try other.fetchCount(FetchDescriptor<Pet>()))
            }
        }
        #expect(counts == (3...52).reversed())
        #expect(queries.count <= 50 * 10)
    }

    @Test(arguments: [true, false], [true, false])
    func aCascadeTakesOnlyWhatItsContextHadSeen(isSameContainer: Bool, isLoaded: Bool) throws {
        let other = try isSameContainer ? context.sibling() : reopened()
        let bob = try other.only(Person.self) { $0.name == "Bob" }
        try other.saved(Pet("Early", owner: bob))
        if isLoaded { #expect(try pets(in: context) == "Early Kit Rex Tom") }
        if isLoaded { #expect(ada.reports[0].pets.count == 2) }
        context.delete(ada)
        try other.saved(Pet("Late", owner: bob))
        try other.only(Pet.self) { $0.name == "Kit" }.owner = bob.boss
        try other.only(Pet.self) { $0.name == "Rex" }.name = "Renamed"
        try other.save()
        if isLoaded { #expect(try pets(in: context) == "Kit Late") }
        ada.pets.append(Pet("Mine"))
        let after = try reopened()
        #expect(try pets(in: after) == "Kit Late")
        #expect(try after.all(Pet.self).map(\.owner) == [nil, nil])
        #expect(try after.all(Person.self).map(\.name) == ["Eve"])
    }

    @Test func aLaterDeletionTakesWhatHadArrivedByThen() throws {
        context.delete(ada)
        let other = context.sibling()
        for person in try other.all(Person.self) { try other.saved(Pet("\(person.name)'s", owner: person)) }
        context.delete(eve)
        #expect(try pets(in: reopened()) == "Ada's Bob's")
    }

    @Test func linksOfEveryShapeThatWereNotSeenAreOnlyCut() throws {
        let crate = try context.saved(Crate())
        crate.labels = [Toy("seen")]
        try context.save()
        context.delete(crate)
        let other = context.sibling()
        try other.only(Crate.self).labels.append(Toy("label"))
        try other.only(Crate.self).lid = Toy("lid")
        try other.save()
        #expect(try reopened().all(Toy.self).map(\.name).sorted() == ["label", "lid"])
    }

    @Test func anUnseenRowThatRequiresItsOwnerStopsTheSaveUntilTheOwnerIsDeletedAgain() throws {
        let crate = try context.saved(Crate())
        context.delete(crate)
        let other = context.sibling()
        try other.saved(Bottle(in: other.only(Crate.self)))
        #expect(message { try context.save() }.contains("Bottle.crate"))
        #expect(try other.all(Bottle.self).count == 1)
        context.delete(crate)
        #expect(try reopened().all(Bottle.self).isEmpty)
    }

    @Test(arguments: [true, false]) func aDeletedOwnersIndexedListKeepsItsRowsUntilTheSave(isLinked: Bool)
        throws
    {
        func list(_ feed: Feed) -> OrderedList<Story> { isLinked ? feed.$stories : feed.$children }
        let first = try ModelContext.inMemory(Feed.self)
        list(try first.saved(Feed())).append(contentsOf: [Story(1), Story(2)])
        try first.save()
        let context = first.sibling()
        let old = try context.only(Feed.self)
        context.delete(old)
        #expect(try context.all(Story.self).isEmpty)
        let new = Feed()
        context.insert(new)
        list(new).append(try #require(list(old).last))
        #expect(try context.all(Story.self).map(\.number) == [2])
        try context.save()
        #expect(try context.sibling().all(Story.self).map(\.number) == [2])
    }

    @Test(arguments: [Form.cascading, .direct]) func anItemThatAnotherListKeepsIsStillFetched(form: Form)
        throws
    {
        let context = try ModelContext.inMemory(Board.self)
        let board = try context.saved(Board("P"))
        board[form] = [Card](named: "A B")
        try context.saved(Board("Q")).shared = [board[form][0]]
        try context.save()
        context.delete(board)
        #expect(try context.all(Card.self).names == "A")
        try context.save()
        #expect(try context.all(Card.self).names == "A")
    }

    @Test(arguments: [Form.cascading, .direct], [Form.nullifying, .shared])
    func anItemWhoseListsAllGoIsLeftOut(form: Form, other: Form) throws {
        let context = try ModelContext.inMemory(Board.self)
        let board = try context.saved(Board("P"))
        let keeper = try context.saved(Board("Q"))
        let cards = [Card](named: "A B C D")
        board[form] = cards
        board[other] = [cards[0]]
        keeper[other] = [cards[1], cards[2]]
        try context.save()
        context.delete(board)
        #expect(try context.all(Card.self).names == "B C")
        keeper[other] = [cards[2]]
        #expect(try context.all(Card.self).names == "C")
        context.delete(keeper)
        #expect(try context.fetchCount(FetchDescriptor<Card>()) == 0)
        context.insert(keeper)
        #expect(try context.all(Card.self).names == "C")
        try context.save()
        #expect(try context.sibling().all(Card.self).names == "C")
    }
}
