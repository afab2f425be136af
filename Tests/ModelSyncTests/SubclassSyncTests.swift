import Foundation
import ModelSync
import ModelSyncTesting
import OrderedRelationship
import OrderingCore
import SwiftData
import TestSupport
import Testing

@Model private final class Journal {
    @Relationship(deleteRule: .cascade) @OrderedRelationship var orderedLines: [OrderedLine]? = []
    @Relationship(deleteRule: .cascade, inverse: \Line.journal)
    @OrderedRelationship(positionName: "position") var storedParts: [Line]? = []
    init() {}
}

@Model private class Line {
    var text: String = ""
    var position: String = ""
    var journal: Journal?
    var superitem: Journal.OrderedLine?
    init(_ text: String) { self.text = text }
}

@Model private class Quote: Line {
    var source: String = "unknown"
    var mark = UUID()
    override init(_ text: String) { super.init(text) }
}

@Model private final class Motto: Quote, SyncedModel {
    static var syncIdentity: [PartialKeyPath<Motto>] { [\.text] }

    override init(_ text: String) { super.init(text) }
}

@Model private class Tag: SyncedModel {
    static var syncIdentity: [PartialKeyPath<Tag>] { [\.name] }

    var name: String = ""
    init(_ name: String) { self.name = name }
}

@Model private final class Label: Tag {
    override init(_ name: String) { super.init(name) }
}

@MainActor @Suite struct SubclassSyncTests {
    let cloud = SimulatedCloud(seed: 1)
    let old = Schema([Journal.self])
    let new = Schema([Journal.self, Motto.self], version: Schema.Version(2, 0, 0))

    private func list(on device: SimulatedDevice, _ isLinked: Bool) throws -> OrderedList<Line> {
        let journal = try device.context.only(Journal.self)
        return isLinked ? journal.$lines : journal.$parts
    }

    private func labels(on device: SimulatedDevice, _ isLinked: Bool) throws -> [String] {
        try list(on: device, isLinked).map { "\(type(of: $0)) \($0.text)" }
    }

    private func start(_ isLinked: Bool) async throws -> (phone: SimulatedDevice, tablet: SimulatedDevice) {
        let phone = try cloud.makeDevice(for: new)
        let tablet = try cloud.makeDevice(for: old)
        phone.context.insert(Journal())
        let quote = Quote("b")
        quote.source = "a book"
        try list(on: phone, isLinked).append(contentsOf: [Line("a"), quote, Line("c")])
        try phone.context.save()
        try await cloud.settle()
        return (phone, tablet)
    }

    @Test(arguments: [true, false]) func anOldVersionHoldsASubclassUnseenAndInItsPlace(isLinked: Bool)
        async throws
    {
        let (phone, tablet) = try await start(isLinked)
        #expect(try labels(on: tablet, isLinked) == ["Line a", "Line c"])
        #expect(tablet.engine.status.problems.isEmpty)
        try list(on: tablet, isLinked).append(Line("d"))
        try list(on: tablet, isLinked).move(fromOffsets: [0], toOffset: 3)
        try tablet.context.save()
        try await cloud.settle()
        let upgraded = try cloud.upgrade(tablet, to: new)
        #expect(try await upgraded.engine.sync().uploaded == 0)
        for device in [phone, upgraded] {
            #expect(try labels(on: device, isLinked) == ["Quote b", "Line c", "Line d", "Line a"])
            #expect(try device.context.only(Quote.self).source == "a book")
        }
    }

    @Test(arguments: [true, false]) func anOldVersionsDeletionOfAListSparesTheRowThatItCouldNotSee(
        isLinked: Bool
    ) async throws {
        let (phone, tablet) = try await start(isLinked)
        tablet.context.delete(try tablet.context.only(Journal.self))
        try tablet.context.save()
        try await cloud.settle()
        #expect(try labels(on: phone, isLinked) == ["Quote b"])
    }

    @Test func aDeletedSubclassIsListedAndRestoredAsItself() async throws {
        let (phone, tablet) = try await start(false)
        let id = try phone.context.only(Quote.self).id
        try list(on: phone, false).delete(atOffsets: [1])
        try phone.context.save()
        try await cloud.settle()
        #expect(try tablet.engine.recentlyDeleted().isEmpty)
        let deleted = try #require(try phone.engine.recentlyDeleted().first)
        #expect(deleted.model == "Quote")
        #expect(deleted.value(for: \Quote.text) == "b")
        #expect(try phone.engine.restore(deleted) == id)
        try await cloud.settle()
        let newcomer = try cloud.makeDevice(for: new)
        try await newcomer.sync()
        #expect(try newcomer.context.only(Quote.self).source == "a book")
    }

    @Test func onlyTheClassThatDeclaresAnIdentityHasOne() async throws {
        let devices = [try cloud.makeDevice(for: new), try cloud.makeDevice(for: new)]
        for device in devices {
            for line in [Quote("x"), Motto("x")] { device.context.insert(line) }
            try device.context.save()
        }
        try await cloud.settle()
        #expect(
            try devices[0].context.all(Line.self).map { "\(type(of: $0))" }.sorted() == [
                "Motto", "Quote", "Quote",
            ])
    }

    @Test func anEngineThatLacksASubclassSendsAnotherBuildsRowAsWhatItIs() async throws {
        let server = try LocalSyncServer()
        let store = try TemporaryStore()
        let daemon = try Device(server, store: store, model: Journal.self)
        try await daemon.sync()
        let app = ModelContext(
            try ModelContainer(
                for: Journal.self, Motto.self, configurations: ModelConfiguration(url: store.url)))
        try app.saved(Motto("x"))
        try await daemon.sync()
        let other = try Device(server, model: Motto.self)
        try await other.sync()
        #expect(try other.context.all(Line.self).map { "\(type(of: $0)) \($0.text)" } == ["Motto x"])
    }

    @Test(arguments: 0..<8 as Range<UInt64>) func versionsWithAndWithoutSubclassesConverge(seed: UInt64)
        async throws
    {
        var random = SplitMix64(seed: seed)
        func number(_ count: Int) -> Int { .random(in: 0..<count, using: &random) }
        let isLinked = seed % 2 == 0
        let (phone, tablet) = try await start(isLinked)
        let devices = [phone, tablet, try cloud.makeDevice(for: new)]
        try await cloud.settle()
        var expected = Set(try labels(on: phone, isLinked))
        for step in 0..<30 {
            let index = number(3)
            let list = try list(on: devices[index], isLinked)
            let from = number(max(1, list.count))
            switch list.isEmpty ? 0 : number(6) {
            case 0, 1:
                let line = [Line.init, Quote.init, Motto.init][index == 1 ? 0 : number(3)]("\(step)")
                list.insert(line, at: from)
                expected.insert("\(type(of: line)) \(step)")
            case 2: list.move(fromOffsets: [from], toOffset: number(list.count + 1))
            case 3:
                expected.remove(try labels(on: devices[index], isLinked)[from])
                list.delete(atOffsets: [from])
            default: try await devices[index].sync()
            }
            try devices[index].context.save()
        }
        try await cloud.settle()
        let shown = try labels(on: phone, isLinked)
        #expect(shown.sorted() == expected.sorted())
        #expect(try labels(on: devices[2], isLinked) == shown)
        #expect(try labels(on: tablet, isLinked) == shown.filter { $0.hasPrefix("Line") })
        #expect(try labels(on: cloud.upgrade(tablet, to: new), isLinked) == shown)
    }

    @Test func aSubclassInheritsAnIdentity() async throws {
        let devices = try (0..<2).map { _ in try cloud.makeDevice(for: Label.self) }
        for device in devices {
            for tag in [Tag("a"), Label("b")] { device.context.insert(tag) }
        }
        try await cloud.settle()
        #expect(
            try devices.map { try $0.context.all(Tag.self).map(\.name).sorted() } == [
                ["a", "b"], ["a", "b"],
            ])
    }
}
