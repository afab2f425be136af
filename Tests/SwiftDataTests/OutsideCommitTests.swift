import Foundation
import RowStore
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing
import WorkerSupport

/// Returns when anything that `read` reads has changed, after `cause`.
func waitForChange(
    in read: () -> Any?, isolation: isolated (any Actor)? = #isolation, after cause: () throws -> Void
) async rethrows {
    let (changes, continuation) = AsyncStream<Void>.makeStream()
    withObservationTracking {
        _ = read()
    } onChange: {
        continuation.finish()
    }
    try cause()
    for await _ in changes {}
}

// A second container stands for another process: only the file joins the two. The limit turns a hang into a failure.
@Suite(.timeLimit(.minutes(20))) struct OutsideCommitTests {
    let store: TemporaryStore
    let context: ModelContext
    let other: ModelContext
    let people: [Person]

    init() throws {
        store = try TemporaryStore()
        other = try store.open(Person.self)
        for name in ["Ada", "Eve", "Joy"] { other.insert(Person(name, pets: [Pet(name)])) }
        other.insert(Club("Chess"))
        try other.save()
        context = try store.open(Person.self)
        people = try context.fetch(FetchDescriptor<Person>(sortBy: [SortDescriptor(\.name)]))
    }

    private func person(_ name: String) throws -> Person { try other.only(Person.self) { $0.name == name } }

    @Test func onlyTheChangedRowsAreReadAgain() throws {
        #expect(people.map(\.pets.count) == [1, 1, 1])
        try person("Ada").age = 36
        try other.save()
        // Neither a commit that changes no model, nor a save here, makes the history look incomplete.
        try other.container.database.write(to: [other.store]) {
            try $0[0].reader.connection.run(#"INSERT INTO "$metadata" VALUES ('note', '')"#)
        }
        try context.saved(Toy("Top"))
        try person("Ada").age = 37
        try other.save()
        context.processPendingChanges()
        #expect(context.queries { _ = people[1...].map { $0.age + $0.pets.count } }.isEmpty)
        #expect(context.queries { _ = people[0].age }.count == 1)
        #expect(people.map(\.age) == [37, 0, 0])
    }

    @Test func linksAndPairsReachBothEnds() throws {
        let club = try context.only(Club.self)
        #expect(people.map { $0.pets.count + $0.clubs.count + club.members.count } == [1, 1, 1])
        try person("Ada").pets[0].owner = person("Eve")
        try person("Joy").clubs = other.all(Club.self)
        try other.save()
        context.processPendingChanges()
        #expect(people.map(\.pets.count) == [0, 2, 1])
        #expect(people.map(\.clubs.count) == [0, 0, 1])
        #expect(club.members == [people[2]])
    }

    @Test(arguments: [0, 1, 2]) func aWriterThatKeepsNoHistoryIsNoticedAmongOthers(turn: Int) throws {
        for round in 0..<3 {
            if round == turn {
                try Connection(path: store.url.path).run("UPDATE Person SET age = 50 WHERE name = 'Eve'")
            } else {
                try other.saved(Toy("\(round)"))
            }
        }
        context.processPendingChanges()
        #expect(people.map(\.age) == [0, 50, 0])
        try other.saved(Toy("later"))
        context.processPendingChanges()
        #expect(context.queries { _ = people.map(\.age) }.isEmpty)
    }

    @Test func historyThatWasDeletedUnreadHidesNoChange() throws {
        try person("Eve").age = 50
        try other.save()
        try other.deleteHistory(History())
        try other.saved(Toy("Top"))
        context.processPendingChanges()
        #expect(people.map(\.age) == [0, 50, 0])
    }

    @Test func observersHearOfAnotherProcessWithNoFetch() async throws {
        let store = try TemporaryStore()
        let context = try store.open(Ledger.self)
        let ledger = try context.saved(Ledger("a"))
        let bystander = try context.saved(Ledger("b"))
        let unrelated = Flag { (bystander.saves, ledger.name) }
        try await waitForChange {
            ledger.saves
        } after: {
            _ = try Worker("post", store.url.path, "a", "1").finish()
        }
        #expect(ledger.saves == 1)
        #expect(!unrelated.isSet)
        withExtendedLifetime((context, bystander)) {}
    }

    @Test func observersHearOfAWriterThatKeepsNoHistory() async throws {
        try await waitForChange {
            people[0].age
        } after: {
            try Connection(path: store.url.path).run("UPDATE Person SET age = 50")
        }
        #expect(people[0].age == 50)
    }

    @Test func theStreamOfCommitsYieldsForEveryWriter() async throws {
        var commits = context.store.commits().makeAsyncIterator()
        try context.saved(Toy("Top"))
        #expect(await commits.next() != nil)
        try person("Ada").age = 36
        try other.save()
        #expect(await commits.next() != nil)
        #expect(people[0].age == 36)
    }

    @Test func theStreamIsSilentForACommitThatChangesNoModel() async throws {
        let commits = context.store.commits()
        try context.deleteHistory(History())
        try other.container.database.write(to: [other.store]) {
            try $0[0].reader.connection.run(#"INSERT INTO "$metadata" VALUES ('note', '')"#)
        }
        context.processPendingChanges()
        let count = Task {
            withUnsafeCurrentTask { $0?.cancel() }
            return await commits.reduce(0) { count, _ in count + 1 }
        }
        #expect(await count.value == 0)
    }
}
