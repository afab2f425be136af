import Foundation
import SwiftData
import SwiftDataSQLite
import TestSupport
import Testing

enum Mood: String, Codable {
    case calm, wild
}

struct Spot: Codable, Equatable {
    var city = ""
    var height = 0.0
    var visit: Date?
    var isHigh: Bool { height > 1 }
}

@Model final class Sample {
    var int = 0
    var small: Int8 = 0
    var huge: UInt64 = 0
    var double = 0.5
    var float: Float = 0
    var flag = false
    var text = ""
    var date = Date.distantPast
    var data = Data()
    var id = UUID()
    var url: URL?
    var money: Decimal = 0
    var note: String!
    var mood = Mood.calm
    var spot: Spot?
    var tags: [String] = []
    var scores: [String: [UInt64?]] = [:]
    var moods: Set<Mood> = []
    var `select`: Int?
    @Attribute(.spotlight, .allowsCloudEncryption, .preserveValueOnDeletion) var order: Int?
    @Transient var scratch = 1
    @Attribute(.ephemeral) var draft = "none"
    static let shared = 3
    var computed: Int { int + 1 }

    init() {}
}

@Suite struct AttributeTests {
    let store: TemporaryStore

    init() throws {
        store = try TemporaryStore()
    }

    func roundTrip<Value>(_ keyPath: ReferenceWritableKeyPath<Sample, Value>, _ values: [Value]) throws
        -> [Value]
    {
        let context = try store.open(Sample.self)
        try context.delete(model: Sample.self)
        for value in values {
            let sample = Sample()
            sample[keyPath: keyPath] = value
            context.insert(sample)
        }
        try context.save()
        return try store.open(Sample.self).all(Sample.self).map { $0[keyPath: keyPath] }
    }

    func check<Value: Equatable>(_ keyPath: ReferenceWritableKeyPath<Sample, Value>, _ values: Value...)
        throws
    {
        #expect(try roundTrip(keyPath, values) == values)
    }

    @Test func valuesComeBackExactly() throws {
        try check(\.int, .min, .max)
        try check(\.small, .min, .max)
        try check(\.huge, 0, 1 << 63, .max)
        try check(\.flag, true, false)
        try check(\.text, "", "a\0b", "007", "'); DROP TABLE \"Sample\"; --", "🧭")
        try check(\.date, Date(timeIntervalSinceReferenceDate: 0.123_456_789_012), .distantFuture)
        try check(\.data, Data(), Data([0, 255]))
        try check(\.id, UUID())
        try check(
            \.url, nil, URL(fileURLWithPath: "/a b/"),
            URL(string: "c?d=é", relativeTo: URL(string: "https://a.example/b/")))
        try check(\.money, Decimal(string: "-0.1234567890123456789012345678901234567") ?? 0, 1e100)
        try check(\.note, nil, "")
        try check(\.mood, .wild)
        try check(
            \.spot, nil, Spot(city: "\0", height: .infinity, visit: Date(timeIntervalSinceReferenceDate: 0.1))
        )
        try check(\.tags, [], ["b", "a"])
        try check(\.scores, ["": [.max, nil]])
        try check(\.moods, [.calm, .wild])
        try check(\.select, 1, nil)
    }

    @Test func floatsKeepTheirBits() throws {
        let doubles = [Double.nan, .signalingNaN, -0.0, -.infinity, .leastNonzeroMagnitude, 3]
        #expect(try roundTrip(\.double, doubles).map(\.bitPattern) == doubles.map(\.bitPattern))
        let floats = [Float.nan, -0.0, 0.1, .greatestFiniteMagnitude]
        #expect(try roundTrip(\.float, floats).map(\.bitPattern) == floats.map(\.bitPattern))
        #expect(try roundTrip(\.money, [.nan]).allSatisfy(\.isNaN))
        #expect(try roundTrip(\.spot, [Spot(height: .nan)])[0]?.height.isNaN == true)
    }

    @Test func onlyStoredInstancePropertiesArePersisted() throws {
        #expect(try roundTrip(\.scratch, [9]) == [1])
        #expect(try roundTrip(\.draft, ["typed"]) == ["none"])
        let names = Schema([Sample.self]).entities[0].attributesByName.keys
        #expect(Set(names).isDisjoint(with: ["scratch", "shared", "computed"]))
    }

    @Test func anEphemeralAttributeIsObservedButIsNoChange() throws {
        let context = try store.open(Sample.self)
        let sample = try context.saved(Sample())
        let flag = Flag { sample.draft }
        sample.draft = "typed"
        #expect(flag.isSet)
        #expect(!context.hasChanges)
    }

    @Model final class Photo {
        @Attribute(.externalStorage) var pixels: Data?
        init(_ pixels: Data) { self.pixels = pixels }
    }

    @Test func externalFilesComeAndGoWithTheirRows() throws {
        let folder = store.url.path + "-external"
        func sizes() throws -> [Int] {
            try FileManager.default.contentsOfDirectory(atPath: folder).map {
                try Data(contentsOf: URL(fileURLWithPath: "\(folder)/\($0)")).count
            }
        }
        let context = try store.open(Photo.self)
        let photo = try context.saved(Photo(Data(count: 10)))
        photo.pixels = Data(count: 20)
        try context.save()
        #expect(try sizes() == [20])
        try Data(count: 1).write(to: URL(fileURLWithPath: "\(folder)/\(UUID())"))
        #expect(try store.open(Photo.self).only(Photo.self).pixels == Data(count: 20))
        #expect(try sizes() == [20])
        context.delete(photo)
        try context.save()
        #expect(try sizes() == [])
    }

    @Test func insertingAgainAModelWhoseFileIsGoneSaysSo() throws {
        try store.open(Photo.self).saved(Photo(Data(count: 10)))
        let context = try store.open(Photo.self)
        let photo = try context.only(Photo.self)
        context.delete(photo)
        try context.save()
        #expect(message { try context.saved(photo) }.contains("its file was removed"))
    }

    @Test func aMissingExternalFileIsReported() throws {
        try store.open(Photo.self).saved(Photo(Data(count: 10)))
        try FileManager.default.removeItem(atPath: store.url.path + "-external")
        let context = try store.open(Photo.self)
        #expect(try context.only(Photo.self).pixels == nil)
        #expect(message { try context.save() }.contains("-external"))
    }

    final class Color {
        let name: String
        init(_ name: String) { self.name = name }
    }

    final class ColorTransformer: ValueTransformer {
        override func transformedValue(_ value: Any?) -> Any? { (value as? Color).map { Data($0.name.utf8) } }
        override func reverseTransformedValue(_ value: Any?) -> Any? {
            (value as? Data).map { Color(String(decoding: $0, as: UTF8.self)) }
        }
    }

    @Model final class Paint {
        @Attribute(.transformable(by: ColorTransformer.self)) var color: Color
        @Attribute(.transformable(by: "Trim")) var trim: Color?
        init(_ name: String) { color = Color(name) }
    }

    @Test func transformersTurnValuesIntoData() throws {
        ValueTransformer.setValueTransformer(ColorTransformer(), forName: NSValueTransformerName("Any"))
        let context = try store.open(Paint.self)
        try context.saved(Paint("red")).trim = Color("gold")
        #expect(
            message { try context.save() }.contains(
                "Paint.trim cannot be encoded: the transformer 'Trim' is not registered"))
        ValueTransformer.setValueTransformer(ColorTransformer(), forName: NSValueTransformerName("Trim"))
        try context.save()
        let paint = try store.open(Paint.self).only(Paint.self)
        #expect(paint.color.name == "red")
        #expect(paint.trim?.name == "gold")
    }

    @Test func aValueThatNoLongerDecodesIsNamedAndKept() throws {
        let context = try store.open(Sample.self)
        try context.saved(Sample())
        try context.connection.run(#"UPDATE Sample SET mood = '"sleepy"'"#)
        #expect(
            message { try store.open(Sample.self).all(Sample.self) }.contains(
                "Sample.mood cannot be read: it does not decode as Mood"))
        #expect(try context.connection.value("SELECT mood FROM Sample").text == #""sleepy""#)
    }
}
