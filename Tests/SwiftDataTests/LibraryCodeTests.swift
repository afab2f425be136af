import Foundation
import SwiftData
import TestSupport
import Testing

@Model private final class Parcel {
    enum State: String, Codable { case sent, lost }

    @Attribute(.unique) var number: Int
    private(set) var state: State = State.sent
    var next: Parcel?

    init(_ number: Int) {
        self.number = number
        if number == 2 { state = .lost }
    }
}

/// What libraries that are written for Apple's SwiftData do.
@Suite struct LibraryCodeTests {
    let context: ModelContext

    init() throws {
        context = try ModelContext.inMemory(Parcel.self)
        let parcels = (1...4).map(Parcel.init)
        for (parcel, next) in zip(parcels, parcels.dropFirst()) { parcel.next = next }
        try context.saved(parcels[0])
        context.insert(Parcel(5))
    }

    private func numbers(_ predicate: Predicate<Parcel>) throws -> [Int] {
        let found = try context.fetch(predicate).map(\.number).sorted()
        #expect(try context.all(Parcel.self).filter(predicate.evaluate).map(\.number).sorted() == found)
        return found
    }

    @Test func aPredicateCanUseOthers() throws {
        func not<Model>(_ other: Predicate<Model>) -> Predicate<Model> { #Predicate { !other.evaluate($0) } }
        let isSmall = #Predicate<Parcel> { $0.number < 3 }
        let isSecond = #Predicate<Parcel> { $0.number == 2 }
        #expect(try numbers(not(isSmall)) == [3, 4, 5])
        #expect(try numbers(#Predicate { isSmall.evaluate($0) && !isSecond.evaluate($0) }) == [1])
        #expect(
            try numbers(
                #Predicate { parcel in
                    parcel.next.flatMap { isSecond.evaluate($0) } ?? isSecond.evaluate(parcel)
                }) == [1])
    }

    @Test func aPredicateCanUseExpressions() throws {
        let double = #Expression<Parcel, Int> { $0.number * 2 }
        let next = #Expression<Parcel, Int> { double.evaluate($0) + 1 }
        #expect(try numbers(#Predicate { next.evaluate($0) > 8 }) == [4, 5])
    }

    @Test func aPredicateCanCompareARawValue() throws {
        #expect(try numbers(#Predicate { $0.state.rawValue == "lost" }) == [2])
    }

    @Test func schemaMetadataOpensToAMirror() throws {
        let mirrors = Parcel.schemaMetadata.map { Mirror(reflecting: $0) }
        #expect(mirrors[0].children.map(\.label) == ["name", "keypath", "defaultValue", "metadata"])
        #expect(mirrors[0].descendant("keypath") as? AnyKeyPath == \Parcel.number)
        #expect(
            mirrors.map { ($0.descendant("metadata") as? Schema.Attribute)?.isUnique } == [true, nil, nil])
        #expect(mirrors.map { $0.descendant("defaultValue") as? Parcel.State } == [nil, .sent, nil])
    }

    @Test func valuesCanBeReadAndSetByKeyPath() throws {
        let parcel = try context.saved(Parcel(6))
        parcel.setValue(forKey: \.number, to: 7)
        parcel.setValue(forKey: \.state, to: .lost)
        parcel.persistentBackingData.setValue(forKey: \.next, to: Parcel(8))
        try context.save()
        let stored = try #require(context.sibling().model(for: parcel.id) as? Parcel)
        #expect(stored.getValue(forKey: \.number) == 7)
        #expect(stored.state == .lost)
        #expect(stored.persistentBackingData.getValue(forKey: \.next)?.number == 8)
        #expect(stored.persistentBackingData.persistentModelID == parcel.id)
    }
}
