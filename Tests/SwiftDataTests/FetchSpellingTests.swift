import Foundation
import SwiftData
import TestSupport
import Testing

/// Ways to write a fetch that are common in apps for Apple's SwiftData.
@Suite struct FetchSpellingTests {
    struct Plot: Codable {
        var name: String
        var area: Int?
    }

    enum Style: String, Codable {
        case cottage, villa
    }

    @Model final class House {
        #Index<House>([\.name])
        var name: String
        var style = Style.cottage
        var plot: Plot
        var garden: Plot?
        var street: Street?
        var summary: String { name + plot.name }

        init(_ name: String, area: Int? = nil, street: Street? = nil) {
            self.name = name
            self.plot = Plot(name: name, area: area)
            self.street = street
        }
    }

    @Model final class Street {
        var town: Town?
        @Relationship(inverse: \House.street) var houses: [House]? = []
        init(town: Town?) { self.town = town }
    }

    @Model final class Town {
        var name: String
        init(_ name: String) { self.name = name }
    }

    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(House.self)
    }

    func names(_ sort: SortDescriptor<House>...) throws -> [String] {
        try context.fetch(FetchDescriptor(sortBy: sort)).map(\.name)
    }

    /// The matches, which must be the same before and after a save.
    func names(_ predicate: Predicate<House>) throws -> [String] {
        let unsaved = ModelContext(try ModelContext.inMemory(House.self).container)
        for house in try context.all(House.self) { unsaved.insert(House(house.name, area: house.plot.area)) }
        let saved = try context.fetch(predicate).map(\.name)
        #expect(try unsaved.fetch(predicate).map(\.name).sorted() == saved.sorted())
        #expect(try context.all(House.self).filter(predicate).map(\.name).sorted() == saved.sorted())
        return saved.sorted()
    }

    @Test func aPrefetchedPathIsFollowed() throws {
        for name in ["Bern", "Chur", "Sion"] {
            try context.saved(House(name, street: Street(town: Town(name))))
        }
        try context.saved(House("Alone"))
        let other = context.sibling()
        var descriptor = FetchDescriptor<House>()
        descriptor.relationshipKeyPathsForPrefetching = [\.street?.town]
        var houses: [House] = []
        #expect(try other.queries { houses = try other.fetch(descriptor) }.count == 3)
        var statements = other.statements {
            #expect(houses.map { $0.street?.town?.name } == ["Bern", "Chur", "Sion", nil])
        }
        #expect(statements == [])

        descriptor.relationshipKeyPathsForPrefetching = [\.street?.houses]
        houses = try other.fetch(descriptor)
        statements = other.statements { #expect(houses.map { $0.street?.houses?.count } == [1, 1, 1, nil]) }
        #expect(statements == [])
        descriptor.relationshipKeyPathsForPrefetching = [\.street?.town?.name]
        #expect(throws: SwiftDataError.unsupportedKeyPath) { try other.fetch(descriptor) }
    }

    @Test func predicatesWorkOnEnumsAndOptionalToManys() throws {
        let street = try context.saved(Street(town: nil))
        try context.saved(Street(town: nil))
        try context.saved(House("Hut"))
        try context.saved(House("Manor", street: street)).style = .villa
        let villa = Style.villa
        for _ in 0..<2 {
            #expect(try context.fetch(#Predicate<House> { $0.style == villa }).map(\.name) == ["Manor"])
            let withVilla = #Predicate<Street> { $0.houses?.contains { $0.style == villa } == true }
            #expect(try context.fetch(withVilla) == [street])
            try context.save()
        }
    }

    @Test func predicatesCanBeCombined() throws {
        for (name, area) in [("Hut", 1), ("Hall", 9), ("Mill", 9), ("Shed", 2)] {
            try context.saved(House(name, area: area))
        }
        let startsWithH = #Predicate<House> { $0.name.starts(with: "H") }
        let isLarge = #Predicate<House> { $0.plot.area == 9 }
        let isShed = #Predicate<House> { $0.name == "Shed" }
        #expect(try names(Predicate(all: [startsWithH, isLarge])) == ["Hall"])
        #expect(try names(Predicate(any: [startsWithH, isLarge])) == ["Hall", "Hut", "Mill"])
        #expect(
            try names(Predicate(any: [Predicate(all: [isLarge, startsWithH, isLarge]), isShed])) == [
                "Hall", "Shed",
            ])
        #expect(try names(Predicate(all: [isShed])) == ["Shed"])
        #expect(try names(Predicate(all: [])).count == 4)
        #expect(try names(Predicate(any: [])) == [])
        #expect(
            try context.plan(of: FetchDescriptor(predicate: Predicate(all: [isShed, isLarge]))).contains(
                "INDEX"))
    }

    @Test func aPredicateCanCompareIgnoringCase() throws {
        for name in ["école", "ÉCOLE", "ecole", "Barn"] { try context.saved(House(name)) }
        let same = ComparisonResult.orderedSame
        let before = ComparisonResult.orderedAscending
        #expect(
            try names(#Predicate { $0.name.caseInsensitiveCompare("École") == same }) == ["ÉCOLE", "école"])
        #expect(try names(#Predicate { $0.name.caseInsensitiveCompare("c") == before }) == ["Barn"])
    }

    @Test func aComparatorCanBeAParameter() throws {
        func sorted(
            _ comparator: String.StandardComparator = .localizedStandard, _ order: SortOrder = .forward
        )
            throws -> [String]
        {
            try names(SortDescriptor(\.name, comparator: comparator, order: order))
        }
        for name in ["b", "a10", "Z", "é"] { try context.saved(House(name)) }
        for name in ["a2", "f"] { context.insert(House(name)) }
        for _ in 0..<2 {
            #expect(try sorted() == ["a2", "a10", "b", "é", "f", "Z"])
            #expect(try sorted(.localized) == ["a10", "a2", "b", "é", "f", "Z"])
            #expect(try sorted(.localized, .reverse) == ["Z", "f", "é", "b", "a2", "a10"])
            #expect(try sorted(.lexical) == ["Z", "a10", "a2", "b", "f", "é"])
            try context.save()
        }
        #expect(
            ["é", "a10", "a2"].sorted(using: String.StandardComparator.localizedStandard) == [
                "a2", "a10", "é",
            ])
    }

    @Test func aSortCanEndInsideACodableAttribute() throws {
        #expect(try names(SortDescriptor(\.plot.area)) == [])
        context.insert(House("b10", area: 3))
        context.insert(House("B9", area: 20))
        #expect(try names(SortDescriptor(\.plot.name)) == ["B9", "b10"])
        try context.save()
        try context.saved(House("c", area: 1)).plot.area = 10
        context.insert(House("a"))
        try context.only(House.self) { $0.name == "B9" }.garden = Plot(name: "", area: 1)
        for _ in 0..<2 {
            #expect(try names(SortDescriptor(\.plot.area)) == ["a", "b10", "c", "B9"])
            #expect(try names(SortDescriptor(\.plot.name, order: .reverse)) == ["c", "b10", "B9", "a"])
            #expect(
                try names(SortDescriptor(\.garden?.area), SortDescriptor(\.name)) == ["a", "b10", "c", "B9"])
            var window = FetchDescriptor(sortBy: [SortDescriptor(\House.plot.area)])
            window.fetchOffset = 1
            window.fetchLimit = 2
            #expect(try context.fetch(window, batchSize: 1).map(\.name) == ["b10", "c"])
            try context.save()
        }
        #expect(!context.hasChanges)
        #expect(throws: SwiftDataError.unsupportedSortDescriptor) { try names(SortDescriptor(\.summary)) }
    }

    @Test func descriptorsAreEqualIfTheyAreWrittenAlike() {
        func descriptor(_ name: String, _ edit: (inout FetchDescriptor<Street>) -> Void = { _ in })
            -> FetchDescriptor<Street>
        {
            var descriptor = FetchDescriptor<Street>(
                predicate: #Predicate { $0.houses?.contains { $0.name == name } == true && $0.town != nil },
                sortBy: [SortDescriptor(\.town?.name)])
            edit(&descriptor)
            return descriptor
        }
        #expect(descriptor("A") == descriptor("A"))
        #expect(descriptor("A") != descriptor("B"))
        let edits: [(inout FetchDescriptor<Street>) -> Void] = [
            { $0.predicate = nil }, { $0.predicate = .true }, { $0.sortBy[0].order = .reverse },
            { $0.fetchLimit = 1 }, { $0.fetchOffset = 1 }, { $0.includePendingChanges = false },
            { $0.propertiesToFetch = [\.town] }, { $0.relationshipKeyPathsForPrefetching = [\.town] },
        ]
        for edit in edits {
            #expect(descriptor("A", edit) == descriptor("A", edit))
            #expect(descriptor("A", edit) != descriptor("A"))
        }
    }

    @Test func descriptorsDifferByAnOperatorAKeyPathOrAVariable() {
        let predicates: [Predicate<Person>] = [
            #Predicate { $0.age < 1 }, #Predicate { $0.age > 1 }, #Predicate { $0.pets.count < 1 },
            #Predicate { $0.reports.count < 1 },
            #Predicate { outer in outer.reports.contains { inner in inner.age < outer.age } },
            #Predicate { outer in outer.reports.contains { inner in outer.age < inner.age } },
        ]
        let descriptors = (predicates + [Predicate(all: predicates), Predicate(any: predicates)]).map {
            FetchDescriptor(predicate: $0)
        }
        #expect(descriptors.map(descriptors.lastIndex) == Array(descriptors.indices))
    }
}
