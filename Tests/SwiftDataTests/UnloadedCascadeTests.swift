import Foundation
import OrderingCore
import TestSupport
import Testing

@testable import SwiftData

/// Has a cascade of every shape, and links that outlast it.
@Model private final class Knot {
    @Attribute(.preserveValueOnDeletion) var key: Int
    @Relationship(deleteRule: .cascade, inverse: \Knot.parent) var children: [Knot] = []
    var parent: Knot?
    @Relationship(deleteRule: .cascade, inverse: \Bead.knot) var bead: Bead?
    @Relationship(deleteRule: .cascade, inverse: \Bead.strung) var beads: [Bead] = []
    @Relationship(inverse: \Loom.knots) var loom: Loom?

    init(_ key: Int) { self.key = key }
}

@Model private final class Bead {
    var key: Int
    @Relationship(deleteRule: .cascade) var knot: Knot?
    var strung: [Knot] = []
    @Relationship(deleteRule: .cascade) var lock: Latch?

    init(_ key: Int) { self.key = key }
}

@Model private final class Latch {
    @Relationship(deleteRule: .deny) var guarded: Loom?
    init() {}
}

@Model private final class Loom {
    var knots: [Knot] = []
    init() {}
}

@Suite struct UnloadedCascadeTests {
    /// With an undo manager, every row of a cascade gets a model.
    @Test(arguments: 0..<rounds(40) as Range<UInt64>) func itDeletesWhatACascadeThroughModelsDoes(
        seed: UInt64
    ) throws {
        #expect(try outcome(seed: seed, hasUndo: false) == outcome(seed: seed, hasUndo: true))
    }

    @Test func itLoadsNoRow() throws {
        let context = try ModelContext.inMemory(Person.self)
        let boss = try context.saved(Person("Ada"))
        boss.reports = (0..<100).map { Person("\($0)", pets: [Pet("Rex")]) }
        try context.saved(Pet("Stray"))
        let deleter = context.sibling()
        deleter.delete(try deleter.fetch(#Predicate<Person> { $0.name == "Ada" })[0])
        let queries = try deleter.queries(during: deleter.save)
        if context.container.database.imitation.isEmpty {
            #expect(!queries.contains { $0.contains(#""name""#) })
        }
        #expect(try deleter.all(Person.self).isEmpty)
        #expect(try deleter.all(Pet.self).map(\.name) == ["Stray"])
    }

    @Test func aMemberThatWasPutElsewhereStays() throws {
        let context = try ModelContext.inMemory(Person.self)
        let people = try ["Ada", "Bob", "Cy"].map { try context.saved(Person($0)) }
        let pet = try context.saved(Pet("Rex", owner: people[0]))
        let deleter = context.sibling()
        try deleter.only(Pet.self).owner = deleter.only(Person.self) { $0.name == "Bob" }
        pet.owner = people[2]
        try context.save()
        deleter.delete(try deleter.only(Person.self) { $0.name == "Cy" })
        try deleter.save()
        #expect(try context.sibling().only(Pet.self).owner?.name == "Bob")
    }

    @Test func theObserversOfAToManyThatIsNotLoadedAreTold() throws {
        let writer = try ModelContext.inMemory(Knot.self)
        let child = try writer.saved(Knot(1))
        child.parent = Knot(0)
        child.loom = Loom()
        try writer.save()
        let context = writer.sibling()
        let loom = try context.only(Loom.self)
        // A page of an indexed list is observed in this way.
        let flag = Flag { loom._$record.willRead(loom, 0) }
        context.delete(try context.fetch(#Predicate<Knot> { $0.key == 0 })[0])
        try context.save()
        #expect(flag.isSet)
        #expect(loom.knots.isEmpty)
    }

    private func outcome(seed: UInt64, hasUndo: Bool) throws -> [String] {
        var random = SplitMix64(seed: seed)
        func chance(_ percent: Int) -> Bool { Int.random(in: 0..<100, using: &random) < percent }
        let writer = try ModelContext.inMemory(Knot.self)
        let loom = try writer.saved(Loom())
        let knots = (0..<80).map(Knot.init)
        let beads = (0..<40).map(Bead.init)
        knots.forEach(writer.insert)
        beads.forEach(writer.insert)
        for knot in knots {
            if chance(80) { knot.parent = knots[.random(in: 0...knot.key / 2, using: &random)] }
            if chance(15) { knot.bead = beads.randomElement(using: &random) }
            if chance(15) { knot.beads.append(beads[.random(in: 0..<40, using: &random)]) }
            if chance(50) { knot.loom = loom }
        }
        for bead in beads where chance(10) {
            bead.lock = Latch()
            if chance(20) { bead.lock?.guarded = loom }
        }
        try writer.save()

        let context = writer.sibling()
        if hasUndo { context.undoManager = UndoManager() }
        func knot(_ key: Int) throws -> Knot { try context.fetch(#Predicate<Knot> { $0.key == key })[0] }
        let held = try (0..<6).map { _ in try knot(.random(in: 0..<80, using: &random)) }
        if chance(50) { held[0].parent = held[1] }
        if chance(50) { held[2].children.append(Knot(100)) }
        if chance(50) { held[3].bead = nil }
        context.delete(try knot(.random(in: 0..<6, using: &random)))
        let failure = message(of: context.save)

        func text(_ knot: Knot) -> String {
            guard knot.modelContext != nil else { return "\(knot.key) is gone" }
            let links: [Any?] = [
                knot.parent?.key, knot.children.map(\.key).sorted(), knot.bead?.key,
                knot.beads.map(\.key).sorted(),
            ]
            return "\(knot.key) \(links)"
        }
        let reader = writer.sibling()
        return try [failure] + held.map(text) + reader.all(Knot.self).map(text)
            + reader.all(Bead.self).map { "\($0.key) \($0.knot?.key ?? -1) \($0.strung.count)" }
            + ["\(reader.all(Latch.self).count) \(reader.only(Loom.self).knots.count) \(loom.knots.count)"]
    }
}
