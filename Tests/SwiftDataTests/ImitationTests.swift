import Foundation
import SwiftData
import TestSupport
import Testing

/// Each behaviour of `SWIFTDATA_IMITATE`, with the imitation off and under both versions.
@Suite struct ImitationTests {
    enum Version: String, CaseIterable, Codable {
        case off = ""
        case ios17, ios18

        var isOn: Bool { self != .off }

        func open(_ body: () throws -> ModelContext = { try .inMemory(Person.self, Sample.self, Crate.self) })
            throws -> ModelContext
        {
            try Imitation.$override.withValue(
                self == .off ? [] : self == .ios17 ? .ios17 : .ios18, operation: body)
        }
    }

    @Model final class Crate {
        var toys: [Toy]? = []
        init() {}
    }

    @ModelActor actor Shelver {
        func add() {
            modelContext.autosaveEnabled = true
            modelContext.insert(Toy("Top"))
        }

        func waitForLastJob() {}
    }

    /// Its relationships are only set before it is inserted, which no version forbids.
    func owner(in context: ModelContext, pets: Int = 1) throws -> Person {
        try context.saved(Person("Ada", pets: (0..<pets).map { Pet("\($0)") }))
    }

    @Test(arguments: Version.allCases) func toManyArraysAreShuffled(version: Version) throws {
        let context = try version.open()
        let inOrder = (0..<20).map(String.init)
        for person in [try owner(in: context, pets: 20), try context.sibling().only(Person.self)] {
            let names = person.pets.map(\.name)
            #expect((names != inOrder) == version.isOn)
            #expect(names.sorted() == inOrder.sorted())
        }
    }

    @Test(arguments: Version.allCases) func unsavedMembersFollowTheStoredOnesInOrder(version: Version) throws
    {
        let context = try version.open()
        let stored = try owner(in: context, pets: 20)
        try context.transaction { stored.clubs = (0..<20).map { Club("\($0)") } }
        let other = context.sibling()
        let ada = try other.only(Person.self)
        let names = (0..<20).map { "new \($0)" }
        for name in names {
            Pet(name).owner = ada
            Club(name).members = [ada]
        }
        #expect(ada.pets.dropFirst(20).map(\.name) == names)
        #expect(ada.clubs.dropFirst(20).map(\.name) == names)
    }

    @Test(arguments: Version.allCases, [true, false])
    func whatUndoingASavedDeletionRestoresVanishesAtTheNextSave(version: Version, isSaved: Bool) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        context.undoManager = .stepwise
        context.delete(ada)
        if isSaved { try context.save() }
        context.undoManager?.undo()
        #expect(try context.only(Person.self).pets.map(\.name) == ["0"])
        try context.save()
        let count = version.isOn && isSaved ? 0 : 1
        #expect(try context.all(Person.self).count == count)
        #expect(try context.sibling().all(Pet.self).count == count)
    }

    @Test(arguments: Version.allCases) func isDeletedIsNotObserved(version: Version) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        let flag = Flag { ada.isDeleted }
        context.delete(ada)
        #expect(ada.isDeleted)
        try context.save()
        #expect(flag.isSet == !version.isOn)
    }

    @Test(arguments: Version.allCases) func iOS17PostsNoSaveNotifications(version: Version) throws {
        let context = try version.open()
        let names = [ModelContext.willSave, ModelContext.didSave]
        let posted = Log<Notification.Name>()
        let observers = names.map {
            NotificationCenter.default.addObserver(forName: $0, object: context, queue: nil) {
                posted.append($0.name)
            }
        }
        defer { observers.forEach(NotificationCenter.default.removeObserver) }
        try context.saved(Toy("Top"))
        #expect(posted.values == (version == .ios17 ? [] : names))
    }

    @Test(arguments: Version.allCases, ["to-one", "to-many", "append"])
    func iOS17TrapsOnARelationshipBeforeInsertion(version: Version, use: String) async {
        let result = await #expect(
            processExitsWith: version == .ios17 ? .failure : .success, observing: [\.standardErrorContent]
        ) { [version = version as Version, use = use as String] in
            setenv("SWIFTDATA_IMITATE", version.rawValue, 1)
            let ada = Person("Ada", pets: [Pet("Rex")])
            switch use {
            case "to-one": _ = ada.passport
            case "to-many": _ = ada.pets
            default: ada.pets.append(Pet("Max"))
            }
        }
        let text = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
        #expect(text.contains("was used before its model was inserted") == (version == .ios17))
    }

    @Test(arguments: Version.allCases) func aRollbackLeavesLoadedModelsEdited(version: Version) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        ada.name = "Eve"
        ada.pets.append(Pet("Max"))
        context.rollback()
        #expect(ada.name == (version.isOn ? "Eve" : "Ada"))
        #expect(ada.pets.count == (version.isOn ? 2 : 1))
        #expect(!context.hasChanges)
        #expect(try context.only(Person.self).name == "Ada")
        #expect(ada.pets.map(\.name) == ["0"])
    }

    @Test(arguments: Version.allCases) func aSaveWritesTheWholeModel(version: Version) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        let other = context.sibling()
        try other.transaction { try other.only(Person.self).name = "Eve" }
        try context.transaction { ada.age = 36 }
        let stored = try context.sibling().only(Person.self)
        #expect(stored.name == (version.isOn ? "Ada" : "Eve"))
        #expect(stored.age == 36)
    }

    @Test(arguments: Version.allCases) func anotherContextsSaveShowsOnlyAfterAFetch(version: Version) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        let flag = Flag { (ada.name, ada.pets) }
        let other = context.sibling()
        try other.transaction {
            try other.only(Person.self).name = "Eve"
            try other.only(Person.self).pets.append(Pet("Max"))
        }
        #expect(flag.isSet == !version.isOn)
        #expect(ada.name == (version.isOn ? "Ada" : "Eve"))
        #expect(ada.pets.count == (version.isOn ? 1 : 2))
        _ = try context.all(Person.self)
        #expect(flag.isSet)
        #expect(ada.name == "Eve")
        #expect(ada.pets.count == 2)
    }

    @Test(arguments: Version.allCases) func aCascadeLeavesFetchesBeforeTheSave(version: Version) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        let rex = ada.pets[0]
        context.delete(ada)
        #expect(try context.all(Pet.self).isEmpty)
        #expect(rex.isDeleted == version.isOn)
        try context.save()
        #expect(try context.sibling().all(Pet.self).isEmpty)
    }

    @Test(arguments: Version.allCases)
    func deletingByPredicateWritesAtOnceAndSparesUnsavedInserts(version: Version) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        context.insert(Person("Eve"))
        try context.delete(model: Person.self)
        #expect(ada.isDeleted)
        #expect(try context.sibling().all(Person.self).isEmpty == version.isOn)
        #expect(try context.sibling().all(Pet.self).isEmpty == version.isOn)
        try context.save()
        #expect(try context.sibling().all(Person.self).map(\.name) == (version.isOn ? ["Eve"] : []))
    }

    @Test(arguments: Version.allCases) func aNewContextStartsWithAutosaveOn(version: Version) throws {
        #expect(try ModelContext(version.open().container).autosaveEnabled == version.isOn)
    }

    @Test(arguments: Version.allCases, [false, true])
    func eachToOneTakesAStatementUnlessPrefetched(version: Version, isPrefetched: Bool) throws {
        let context = try version.open()
        for _ in 0..<20 { _ = try owner(in: context) }
        let other = context.sibling()
        var descriptor = FetchDescriptor<Pet>()
        if isPrefetched { descriptor.relationshipKeyPathsForPrefetching = [\.owner] }
        let pets = try other.fetch(descriptor)
        let queries = other.queries { #expect(pets.compactMap(\.owner).count == 20) }
        #expect(queries.count == (isPrefetched ? 0 : version.isOn ? 20 : 2))
    }

    @Test(arguments: Version.allCases) func predicatesOnEnumsAndOptionalToManysThrow(version: Version) throws
    {
        let context = try version.open()
        for mood in [Mood.calm, .wild] { try context.saved(Sample()).mood = mood }
        for name in ["Top", "Ball"] { try context.saved(Crate()).toys = [Toy(name)] }
        try context.save()
        func check<T: PersistentModel>(_ predicate: Predicate<T>, names part: String) throws {
            guard version.isOn else { return #expect(try context.fetch(predicate).count == 1) }
            #expect(throws: SwiftDataError.unsupportedPredicate) { try context.fetch(predicate) }
            #expect(message { try context.fetch(predicate) }.contains(part))
        }
        let wild = Mood.wild
        try check(#Predicate<Sample> { $0.mood == wild }, names: "Sample.mood")
        try check(#Predicate<Crate> { $0.toys?.contains { $0.name == "Top" } == false }, names: "Crate.toys")
        try check(#Predicate<Crate> { $0.toys?.allSatisfy { $0.name == "Top" } == true }, names: "Crate.toys")
    }

    @Test(arguments: Version.allCases) func onlyIOS17RefusesToSearchAnOptionalToMany(version: Version) throws
    {
        let context = try version.open()
        for name in ["Top", "Ball"] { try context.saved(Crate()).toys = [Toy(name)] }
        try context.save()
        let search = #Predicate<Crate> { $0.toys?.contains { $0.name == "Top" } == true }
        #expect((try? context.fetch(search))?.count == (version == .ios17 ? nil : 1))
    }

    @Test(arguments: Version.allCases) func aSetterAnnouncesOnlyItsOwnEnd(version: Version) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        let eve = try context.saved(Person("Eve"))
        let rex = ada.pets[0]
        let own = Flag { rex.owner }
        let others = [Flag { ada.pets }, Flag { eve.pets }]
        rex.owner = eve
        #expect(own.isSet)
        #expect(others.map(\.isSet) == [!version.isOn, !version.isOn])
        let array = Flag { ada.pets }
        let farEnds = [Flag { rex.owner }, Flag { eve.pets }]
        ada.pets.append(rex)
        #expect(array.isSet)
        #expect(farEnds.map(\.isSet) == [!version.isOn, !version.isOn])
    }

    @Test(arguments: Version.allCases) func aOneToOneKeepsItsDeletedEnd(version: Version) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        let passport = Passport("P")
        try context.transaction { ada.passport = passport }
        try context.transaction { context.delete(passport) }
        #expect(ada.passport === (version.isOn ? passport : nil))
        #expect(!passport.isDeleted)
        #expect(passport.modelContext == nil)
        try context.transaction { ada.age = 1 }
        #expect(try context.only(Person.self).passport === (version.isOn ? passport : nil))
        #expect(try context.sibling().only(Person.self).passport == nil)
    }

    @Test(arguments: Version.allCases) func aChangedToManyDoesNotListItsOwner(version: Version) throws {
        let context = try version.open()
        let ada = try owner(in: context)
        ada.wishes.append(try context.saved(Toy("Top")))
        #expect(ada.hasChanges == !version.isOn)
        #expect(context.changedModelsArray.isEmpty == version.isOn)
        try context.save()
        #expect(try context.sibling().only(Person.self).wishes.count == 1)
    }

    @Test(arguments: Version.allCases) func aDenyRuleIsNotEnforced(version: Version) throws {
        let context = try version.open { try .inMemory(RelationshipTests.Team.self) }
        let team = try context.saved(RelationshipTests.Team())
        try context.transaction { team.players.append(RelationshipTests.Player()) }
        context.delete(team)
        #expect(message { try context.save() }.contains(".deny") == !version.isOn)
        #expect(try context.sibling().all(RelationshipTests.Team.self).isEmpty == version.isOn)
    }

    @Test(arguments: Version.allCases) func nanIsReadBackAsZero(version: Version) throws {
        let context = try version.open()
        let sample = Sample()
        sample.double = .nan
        try context.saved(sample).float = .nan
        try context.save()
        let stored = try context.sibling().only(Sample.self)
        #expect(version.isOn ? stored.double == 0 : stored.double.isNaN)
        #expect(version.isOn ? stored.float == 0 : stored.float.isNaN)
    }

    @Test(arguments: Version.allCases) func aModelActorDoesNotAutosave(version: Version) async throws {
        let context = try version.open()
        let shelver = Shelver(modelContainer: context.container)
        await shelver.add()
        // Two calls in a row from one task can run as one job, and the autosave follows the job.
        await Task { await shelver.waitForLastJob() }.value
        #expect(try context.all(Toy.self).isEmpty == version.isOn)
    }

    /// Each use is of Ada, who has just been fetched, and of her one pet, which nothing has loaded.
    enum Use: String, CaseIterable, Codable {
        case cascadeWithUndo, cascadeThroughReadArray, rollbackOfCascade, rowGoneElsewhere, missingIdentifier
        case unloadedAndDeleted, attributeAfterSave, relationshipAfterSave

        var complaint: String {
            switch self {
            case .cascadeWithUndo, .cascadeThroughReadArray, .rollbackOfCascade: "a Pet which is not loaded"
            case .unloadedAndDeleted: "Pet.name was first read after its model was deleted"
            default: "was read after its model's row had gone"
            }
        }

        func run(under version: Version) throws {
            let context = try ImitationTests().unloadedPet(version)
            let ada = try context.only(Person.self)
            switch self {
            case .cascadeWithUndo, .cascadeThroughReadArray:
                context.undoManager = UndoManager()
                if self == .cascadeThroughReadArray { _ = ada.pets }
                context.delete(ada)
                try context.save()
            case .rollbackOfCascade:
                context.delete(ada)
                context.rollback()
            case .rowGoneElsewhere, .missingIdentifier:
                let rex = ada.pets[0]
                let other = context.sibling()
                try other.transaction { other.delete(try other.only(Pet.self)) }
                _ = (self == .rowGoneElsewhere ? rex : other.model(for: rex.id) as? Pet)?.name
            case .unloadedAndDeleted:
                context.delete(ada.pets[0])
                _ = ada.pets[0].name
            case .attributeAfterSave, .relationshipAfterSave:
                try context.transaction { context.delete(ada) }
                if self == .attributeAfterSave { _ = ada.name } else { _ = ada.pets }
            }
        }
    }

    func unloadedPet(_ version: Version) throws -> ModelContext {
        let context = try version.open()
        _ = try owner(in: context)
        return context.sibling()
    }

    @Test(arguments: Use.allCases) func usingAnUnloadedOrDeletedModelTraps(use: Use) async throws {
        try use.run(under: .off)
        let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
            [use = use as Use] in
            try use.run(under: .ios18)
        }
        let text = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
        #expect(text.contains(use.complaint))
    }

    @Test(arguments: [Use.cascadeWithUndo, .rollbackOfCascade])
    func aCascadeOfUnloadedModelsDoesNotTrapOnIOS17(use: Use) throws {
        try use.run(under: .ios17)
    }

    @Test(arguments: ["read", "fetch", "prefetch", "bottom up", "willSave"])
    func aCascadeOfLoadedModelsDoesNotTrap(loading: String) throws {
        let context = try unloadedPet(.ios18)
        context.undoManager = UndoManager()
        var descriptor = FetchDescriptor<Person>()
        if loading == "prefetch" { descriptor.relationshipKeyPathsForPrefetching = [\.pets] }
        let ada = try context.fetch(descriptor)[0]
        nonisolated(unsafe) let rex = ada.pets[0]
        if loading == "read" { _ = rex.name }
        if loading == "fetch" { _ = try context.all(Pet.self) }
        if loading == "bottom up" { context.delete(rex) }
        let observer = NotificationCenter.default.addObserver(
            forName: ModelContext.willSave, object: context, queue: nil
        ) { _ in if loading == "willSave" { _ = rex.name } }
        defer { NotificationCenter.default.removeObserver(observer) }
        try context.transaction { context.delete(ada) }
        #expect(try context.sibling().all(Pet.self).isEmpty)
    }

    @Test func theStateOfAModelThatIsGoneCanBeRead() throws {
        let context = try unloadedPet(.ios17)
        let rex = try context.only(Person.self).pets[0]
        let identifier = rex.persistentModelID
        try context.transaction { context.delete(rex) }
        #expect(!rex.isDeleted)
        #expect(!rex.hasChanges)
        #expect(rex.modelContext == nil)
        #expect(rex.persistentModelID == identifier)
    }

    @Test(arguments: Version.allCases) func theEnvironmentChoosesTheVersion(version: Version) async {
        await #expect(processExitsWith: .success) { [version = version as Version] in
            setenv("SWIFTDATA_IMITATE", version.rawValue, 1)
            let chosen = try ModelContext.inMemory(Toy.self).container.database.imitation
            #expect(try chosen == version.open().container.database.imitation)
        }
    }

    @Test func anUnknownValueIsAnErrorThatNamesTheKnownOnes() async {
        await #expect(processExitsWith: .success) {
            setenv("SWIFTDATA_IMITATE", "ios16", 1)
            #expect(throws: SwiftDataError.loadIssueModelContainer) { try ModelContext.inMemory(Toy.self) }
            let text = message { try ModelContext.inMemory(Toy.self) }
            #expect(text.contains("SWIFTDATA_IMITATE is 'ios16', which is unknown. Set it to ios17 or ios18"))
        }
    }
}
