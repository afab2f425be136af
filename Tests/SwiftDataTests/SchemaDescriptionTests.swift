import Foundation
import SwiftData
import TestSupport
import Testing

@Suite struct SchemaDescriptionTests {
    @Model class Book {
        #Index<Book>([\.title, \.year])
        @Attribute(.unique, originalName: "name") var title = ""
        var year: Int?
        @Attribute(.codable) var span = 1..<2
        @Relationship(deleteRule: .cascade, maximumModelCount: 3) var toys: [Toy]? = []
        init() {}
    }

    final class Novel: Book {}

    func roundTrip<Value: Codable>(_ value: Value) throws -> Value {
        try JSONDecoder().decode(Value.self, from: JSONEncoder().encode(value))
    }

    @Test func aSchemaComesBackFromAFile() throws {
        let schema = Schema([Book.self], version: Schema.Version(2, 1, 0))
        let url = try TemporaryStore().url
        try schema.save(to: url)
        let loaded = try Schema.load(from: url)
        #expect(Set([schema, loaded]).count == 1)
        #expect(loaded != Schema([Toy.self], version: schema.version))
        #expect(loaded != Schema([Book.self]))
        let book = try #require(loaded.entity(for: Book.self))
        #expect(book.properties.map(\.name) == ["title", "year", "span", "toys"])
        #expect(book.properties.map(\.isOptional) == [false, true, false, true])
        #expect(book.properties.map { "\($0.valueType)" } == ["String", "Optional<Int>", "Any", "Any"])
        #expect(book.attributesByName["title"]?.options == [.unique])
        #expect(book.attributesByName["title"]?.originalName == "name")
        #expect(
            book.relationships.map { "\($0.destination) \($0.deleteRule) \($0.maximumModelCount ?? 0)" } == [
                "Toy cascade 3"
            ])
        #expect(book.uniquenessConstraints + book.indices == [["title"], ["title", "year"]])
        let bytes = try Data(contentsOf: url)
        try loaded.save(to: url)
        #expect(try Data(contentsOf: url) == bytes)
    }

    @Test func aDecodedSchemaOpensNoStore() throws {
        let store = try TemporaryStore()
        #expect(message { try store.open(roundTrip(Schema([Book.self]))) }.contains("was decoded"))
        #expect(!FileManager.default.fileExists(atPath: store.url.path))
    }

    @Test func constraintsAndIndicesAreCodedByTheirPropertiesNames() throws {
        let unique = Schema.Unique<Book>([\.title], [\.year, \.title])
        #expect(try roundTrip(unique).constraints == [[\.title], [\.year, \.title]])
        #expect(unique != Schema.Unique([\.title]))
        let index = Schema.Index<Book>(.binary([\.title]), .rtree([\.year]))
        #expect(try roundTrip(index) == index)
        #expect(index != Schema.Index([\.title], [\.year]))
        #expect(
            ([unique, index] as [any SchemaProperty]).map { [$0.isUnique, $0.isRelationship] } == [
                [true, false], [false, false],
            ])
        #expect(throws: DecodingError.self) {
            try JSONDecoder().decode(Schema.Unique<Toy>.self, from: JSONEncoder().encode(unique))
        }
        #expect(throws: EncodingError.self) { try JSONEncoder().encode(Schema.Index<Book>([\.hasChanges])) }
    }

    @Test func aCodableAttributeSaysSoAndIsStored() throws {
        let context = try ModelContext.inMemory(Book.self)
        try context.saved(Book()).span = 3..<9
        try context.save()
        #expect(try context.sibling().only(Book.self).span == 3..<9)
        #expect(
            context.container.schema.entity(for: Book.self)?.attributes.filter(\.isCodable).map(\.name) == [
                "span"
            ])
    }

    @Test func aContainersConfigurationsCarryTheirSchema() throws {
        let plain = ModelConfiguration(isStoredInMemoryOnly: true)
        let single = try ModelContainer(for: Book.self, configurations: plain)
        #expect(single.configurations.map(\.schema) == [single.schema])
        #expect(single.configurations == [plain])

        let toys = ModelConfiguration("toys", schema: Schema([Toy.self]), isStoredInMemoryOnly: true)
        let double = try ModelContainer(
            for: Schema([Toy.self, Cell.self]), configurations: [toys] + single.configurations)
        let held = double.configurations.map { "\($0.name) \($0.schema?.entities.map(\.name) ?? [])" }
        #expect(held.sorted() == [#"default ["Cell"]"#, #"toys ["Toy"]"#])
    }

    @Test func savingASubclassThatIsNoModelSaysSo() throws {
        let context = try ModelContext.inMemory(Book.self)
        #expect(
            message { try context.saved(Novel()) }.contains(
                "Novel inherits from the model Book, and is no model itself"))
        #expect(try context.sibling().all(Book.self).isEmpty)
    }

    @Test func applesOtherErrorsCanBeToldApart() {
        let errors: [SwiftDataError] = [
            .includePendingChangesWithBatchSize, .sortingPendingChangesWithIdentifiers, .missingModelContext,
            .unknownDataStoreSchema, .unknownSchema,
        ]
        #expect(
            errors.map { error in errors.firstIndex { $0 ~= error as any Error } } == Array(errors.indices))
    }
}
