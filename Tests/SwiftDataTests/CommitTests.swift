import RowStore
import StoreContract
import SwiftData
import TestSupport
import Testing

/// What a save tells others, and what a reader sees meanwhile.
@Suite struct CommitTests {
    final class Listener: CommitSubscriber {
        let inbox = CommitInbox()
        let published = Log<Commit>()

        func didPublish(_ commit: Commit) { published.append(commit) }
    }

    let store: TemporaryStore
    let context: ModelContext
    let ada: Person

    init() throws {
        store = try TemporaryStore()
        context = try store.open(Person.self)
        ada = try context.saved(Person("Ada", pets: [Pet("a"), Pet("b"), Pet("c")]))
    }

    @Test func aCommitListsAllThatASaveChanged() throws {
        let listener = Listener()
        context.store.feed.subscribe(listener)
        ada.age = 36
        ada.clubs = [Club("Chess")]
        context.delete(try context.only(Pet.self) { $0.name == "b" })
        try context.save()
        let commit = try #require(listener.published.values.first)
        let tables = Dictionary(uniqueKeysWithValues: commit.tables.map { ($0.table.name, $0) })
        let people = try #require(tables["Person"])
        #expect(people.updated.map(\.columns) == [[try #require(people.table.column(named: "age"))]])
        #expect(tables["Club"]?.inserted == [1])
        #expect(tables["Pet"]?.deleted == [2])
        #expect(tables["Pet"]?.linkTargets.map(\.row) == [1])
        #expect(commit.pairs.count == 1)
        #expect(commit.author != nil)
        try context.sibling().saved(Toy("Top"))
        #expect(listener.inbox.take().commits.map(\.sequence) == [commit.sequence, commit.sequence + 1])
    }

    @Test func aFailedSaveIsNotPublished() throws {
        let listener = Listener()
        context.store.feed.subscribe(listener)
        try context.connection.run(
            "CREATE TRIGGER refusal BEFORE UPDATE ON Person BEGIN SELECT RAISE(ABORT, 'no'); END")
        ada.age = 36
        #expect(throws: SwiftDataError.storeFailure) { try context.saved(Toy("Top")) }
        #expect(listener.published.values.isEmpty)
        #expect(!listener.inbox.hasWaitingCommits)
    }

    func saveElsewhere(_ mark: String, inAnotherProcess: Bool) throws {
        try Self.save(mark, in: inAnotherProcess ? store.open(Person.self).container : context.container)
    }

    /// Renames Ada and her pets and adds one, in one save of another thread.
    static func save(_ mark: String, in container: ModelContainer) throws {
        try Background {
            let own = ModelContext(container)
            let owner = try own.only(Person.self)
            owner.name += mark
            for pet in owner.pets { pet.name += mark }
            owner.pets.append(Pet("new" + mark))
            try own.save()
        }.join()
    }

    @Test(arguments: [true, false], [true, false])
    func aReadAtOneMomentHasEarlierSavesAndNoLaterOne(isLoaded: Bool, inAnotherProcess: Bool) throws {
        let reader = isLoaded ? context : context.sibling()
        let owner = try reader.only(Person.self)
        try saveElsewhere("1", inAnotherProcess: inAnotherProcess)
        var seen: [String] = []
        reader.atOneMoment(inStoreOf: owner) {
            seen.append(owner.name)
            #expect(throws: Never.self) { try saveElsewhere("2", inAnotherProcess: inAnotherProcess) }
            seen += owner.pets.map(\.name).sorted() + [owner.name]
        }
        #expect(seen == ["Ada1", "a1", "b1", "c1", "new1", "Ada1"])
        #expect(try reader.only(Person.self).name == "Ada12")
        #expect(owner.pets.map(\.name).sorted() == ["a12", "b12", "c12", "new12", "new2"])
    }

    @Test(arguments: [true, false]) func aSaveJustBeforeTheMomentShowsInLoadedModelsToo(
        inAnotherProcess: Bool
    ) throws {
        let other = inAnotherProcess ? try store.open(Person.self).container : context.container
        let reader = context.sibling()
        let owner = try reader.only(Person.self)
        let isFirst = Locked(true)
        context.store.trace { sql in
            guard sql == "BEGIN", isFirst.withLock({ exchange(&$0, with: false) }) else { return }
            #expect(throws: Never.self) { try Self.save("1", in: other) }
        }
        var seen: [String] = []
        reader.atOneMoment(inStoreOf: owner) { seen = [owner.name] + owner.pets.map(\.name).sorted() }
        #expect(seen == ["Ada1", "a1", "b1", "c1", "new1"])
    }

    @Test func everyReadAtOneMomentIsWholeWhileAnotherThreadSaves() throws {
        let container = context.container
        let isDone = Log<Bool>()
        let saves = Background {
            defer { isDone.append(true) }
            let own = ModelContext(container)
            let owner = try own.only(Person.self)
            for _ in 0..<100 {
                owner.age += 1
                owner.pets.append(Pet("new"))
                try own.save()
            }
        }
        var differences: Set<Int> = []
        repeat {
            context.atOneMoment(inStoreOf: ada) { differences.insert(ada.pets.count - ada.age) }
        } while isDone.values.isEmpty
        try saves.join()
        #expect(differences == [3])
        #expect(ada.age == 100)
    }
}
