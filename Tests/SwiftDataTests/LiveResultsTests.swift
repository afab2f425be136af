import Foundation
import OrderingCore
import SwiftData
import TestSupport
import Testing
import WorkerSupport

@Suite(.timeLimit(.minutes(20))) struct LiveResultsTests {
    private func adults(in context: ModelContext) throws -> ResultsObserver<Person, Never> {
        try ResultsObserver(
            filterBy: #Predicate { $0.age >= 18 }, sortBy: [SortDescriptor(\.name)], modelContext: context)
    }

    private func person(_ name: String, _ age: Int) -> Person {
        let person = Person(name)
        person.age = age
        return person
    }

    @Test(arguments: [true, false]) func onlyAChangeThatBearsOnTheResultsIsAnnounced(isHere: Bool) throws {
        let context = try ModelContext.inMemory(Person.self)
        let writer = isHere ? context : context.sibling()
        let ada = try writer.saved(person("Ada", 36))
        let kid = try writer.saved(person("Kid", 3))
        let observer = try adults(in: context)
        func isAnnounced(_ edit: () -> Void) throws -> Bool {
            let flag = Flag { observer.results }
            edit()
            if !isHere { try writer.save() }
            let wasAtOnce = flag.isSet
            try writer.save()
            #expect(flag.isSet == wasAtOnce)
            return flag.isSet
        }
        #expect(try !isAnnounced { writer.insert(Toy("Top")) })
        #expect(try !isAnnounced { ada.pets = [Pet("Rex")] })
        #expect(
            try !isAnnounced {
                kid.age = 4
                kid.name = "Kit"
            })
        #expect(try !isAnnounced { writer.insert(person("Tot", 1)) })
        #expect(try isAnnounced { kid.age = 20 })
        #expect(try isAnnounced { ada.name = "Zoe" })
        #expect(try isAnnounced { writer.insert(person("Bea", 50)) })
        #expect(observer.results.map(\.name) == ["Bea", "Kit", "Zoe"])
        #expect(try isAnnounced { writer.delete(kid) })
        #expect(try isAnnounced { ada.age = 2 })
        #expect(observer.results.map(\.name) == ["Bea"])
    }

    @Test func aLoopOfEditsCostsOneFetch() throws {
        let context = try ModelContext.inMemory(Person.self)
        let observer = try adults(in: context)
        let queries = context.queries {
            for age in 0..<100 { context.insert(person("\(age)", age)) }
            #expect(observer.results.count + observer.results.count == 164)
        }
        #expect(queries.count == 1)
    }

    @Test func aModelThatIsStillBeingMadeIsNotRead() throws {
        let context = try ModelContext.inMemory(Person.self)
        let observer = try ResultsObserver<Pet, Never>(
            filterBy: #Predicate { $0.name == "Rex" }, modelContext: context)
        let flag = Flag { observer.results }
        let rex = Pet("Rex", owner: try context.saved(Person("Ada")))
        #expect(flag.isSet)
        #expect(Array(observer.results) == [rex])
    }

    @Test func aSaveElsewhereCountsThroughAnUnsavedLink() throws {
        let context = try ModelContext.inMemory(Person.self)
        let ada = try context.saved(Person("Ada"))
        let rex = try context.saved(Pet("Rex"))
        let observer = try ResultsObserver<Pet, Never>(
            filterBy: #Predicate { $0.owner?.age == 1 }, modelContext: context)
        rex.owner = ada
        let other = context.sibling()
        try other.only(Person.self).age = 1
        try other.save()
        #expect(Array(observer.results) == [rex])
    }

    @Test func sectionsFollowTheirTitles() throws {
        let context = try ModelContext.inMemory(Person.self)
        let ada = try context.saved(Person("Ada", pets: [Pet("a"), Pet("c")]))
        let stray = try context.saved(Pet("b"))
        let observer = try ResultsObserver<Pet, String>(
            sortBy: [SortDescriptor(\.name)], sectionBy: \.owner?.name, modelContext: context)
        #expect(observer.sections?.map { $0.map(\.name) } == [["a", "c"], ["b"]])
        #expect(observer.indexPath(for: stray) == [1, 0])
        #expect(
            [[0, 1], [1, 1], [2, 0], [0]].map { observer.element(at: $0)?.name } == ["c", nil, nil, nil])
        let flag = Flag { observer.sections }
        ada.name = "Eve"
        #expect(flag.isSet)
        #expect(observer.sections?.sectionTitles == ["Eve", ""])
        #expect(observer.sections?[sectionTitle: ""]?.first === stray)
    }

    @Test func aNewFilterTakesEffectAndABadOneIsReported() throws {
        let context = try ModelContext.inMemory(Person.self)
        for age in [3, 36] { try context.saved(person("\(age)", age)) }
        let observer = try adults(in: context)
        let flag = Flag { observer.results }
        observer.filterBy = #Predicate { $0.age < 18 }
        #expect(flag.isSet)
        #expect(observer.results.map(\.age) == [3])
        observer.sortBy = [SortDescriptor(\.name.count)]
        #expect(observer.results.map(\.age) == [3])
        #expect(throws: SwiftDataError.unsupportedSortDescriptor) { try context.save() }
        #expect(throws: SwiftDataError.unknownSchema) {
            try ResultsObserver<Ledger, Never>(modelContext: context)
        }
    }

    @Test(arguments: 1...12 as ClosedRange<UInt64>) func resultsAlwaysEqualAFetchAndNoChangeIsMissed(
        seed: UInt64
    ) throws {
        var random = SplitMix64(seed: seed)
        let context = try ModelContext.inMemory(Person.self)
        let other = context.sibling()
        context.undoManager = .stepwise
        let filters: [Predicate<Pet>?] = [
            nil, #Predicate { $0.name < "5" }, #Predicate { $0.owner?.age == 1 && $0.name > "2" },
        ]
        var descriptor = FetchDescriptor(predicate: filters[Int(seed % 3)], sortBy: [SortDescriptor(\.name)])
        descriptor.fetchLimit = seed % 2 == 0 ? 2 : nil
        descriptor.fetchOffset = seed % 4 == 0 ? 1 : nil
        let observer = try ResultsObserver<Pet, Never>(fetchDescriptor: descriptor, modelContext: context)
        for step in 0..<120 {
            let before = Array(observer.results)
            let flag = Flag { observer.results }
            let writer = random.next() % 3 == 0 ? other : context
            let name = "\(random.next() % 10).\(step)"
            let person = try writer.all(Person.self).randomElement(using: &random)
            let pet = try writer.all(Pet.self).randomElement(using: &random)
            switch random.next() % 12 {
            case 0, 1, 2: writer.insert(Person(name, pets: [Pet(name)]))
            case 3, 4: person?.age = step % 2
            case 5: pet?.name = name
            case 6: pet?.owner = person
            case 7: pet.map(writer.delete)
            case 8: person.map(writer.delete)
            case 9: writer.undoManager?.undo()
            case 10: writer.rollback()
            default: try writer.save()
            }
            try other.save()
            let now = try context.fetch(descriptor)
            try #require(now == before || flag.isSet, "step \(step)")
            try #require(Array(observer.results) == now, "step \(step)")
        }
    }

    @MainActor @Test func anotherProcessIsAnnouncedOnTheObserversActor() async throws {
        let store = try TemporaryStore()
        let container = try store.open(Ledger.self).container
        let results = try ResultsObserver<Posting, Never>(modelContainer: container)
        let history = try HistoryObserver(modelContainer: container)
        observe {
            results.results
        } onChange: {
            MainActor.assertIsolated()
        }
        try await waitForChange {
            results.results
        } after: {
            _ = try Worker("post", store.url.path, "a", "1").finish()
        }
        #expect(results.results.count == 3)
        if history.eventCounter == 0 {
            await waitForChange {
                history.eventCounter
            } after: {
            }
        }
        #expect(history.eventCounter == 1)
    }

    @Test func aHistoryObserverCountsOnlyItsModelsAndAuthors() throws {
        let context = try ModelContext.inMemory(Person.self)
        let observer = try HistoryObserver(
            observedModels: [Toy.self], authors: ["widget"], modelContainer: context.container)
        let flag = Flag { observer.eventCounter }
        try context.saved(Toy("a"))
        context.author = "widget"
        try context.saved(Club("b"))
        #expect(!flag.isSet)
        try context.saved(Toy("c"))
        #expect(flag.isSet)
        #expect(observer.eventCounter == 1)
        let token = try context.history()[0].token
        #expect(
            try HistoryObserver(
                historyTokens: [token.storeIdentifier: token], modelContainer: context.container
            ).eventCounter == 2)
    }
}
