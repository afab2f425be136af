import Foundation
import OrderedRelationship
import SwiftData
import TestSupport

/// A schema to damage: a list, pairs, a file, many kinds of column, and a table that has no index.
@Model final class Cabinet {
    var name: String = ""
    @Relationship(inverse: \Specimen.borrowers) var loans: [Specimen]? = []
    var mascot: Toy?

    @Relationship(deleteRule: .cascade, inverse: \Specimen.cabinet)
    @OrderedRelationship(positionName: "position") var storedSpecimens: [Specimen]? = []

    init(_ name: String) { self.name = name }
}

@Model final class Specimen {
    struct Site: Codable {
        var name: String
    }

    #Index<Specimen>([\.name])

    var name: String = ""
    var position: String = ""
    var count: Int = 0
    var grade: Int8 = 0
    var isRare: Bool = false
    var found: Date = Date.distantPast
    var token: UUID?
    var price: Decimal = 0
    var source: URL?
    var site: Site?
    @Attribute(.externalStorage) var photo: Data?
    var cabinet: Cabinet?
    var borrowers: [Cabinet]? = []

    init(_ number: Int) {
        name = "Specimen \(number)"
        count = number
        grade = Int8(number)
        isRare = number % 2 == 0
        found = Date(timeIntervalSinceReferenceDate: Double(number) / 8)
        price = Decimal(number) / 4
        token = UUID(uuidString: "00112233-4455-6677-8899-AABBCCDDEE\(number + 10)")
        source = URL(string: "https://example.com/\(number)")
        site = Site(name: "Site \(number)")
        photo = number % 20 == 7 ? Data([UInt8(number)]) : nil
    }
}

extension Cabinet {
    /// Makes four saves: a cabinet of 20 specimens in each of three, and then 300 toys.
    static func fill(_ context: ModelContext) throws {
        for number in 0..<3 {
            let cabinet = Cabinet("Cabinet \(number)")
            cabinet.specimens = (0..<20).map { Specimen(20 * number + $0) }
            cabinet.loans = Array(cabinet.specimens.prefix(8))
            try context.saved(cabinet)
        }
        for number in 0..<300 { context.insert(Toy("A toy that has the number \(number)")) }
        try context.save()
    }
}

/// All that an app sees of a store of cabinets.
struct CabinetContents: Equatable {
    /// The length of each fetch and of each relationship.
    private(set) var counts: [Int] = []
    private var values: [String] = []

    init(_ context: ModelContext) throws {
        let cabinets = try context.all(Cabinet.self)
        let toys = try context.all(Toy.self)
        let specimens = try context.all(Specimen.self)
        let byName = try context.fetch(FetchDescriptor<Specimen>(sortBy: [SortDescriptor(\.name)]))
        let lists =
            cabinets.flatMap { [$0.specimens, ($0.loans ?? []).sorted { $0.count < $1.count }] } + [byName]
        counts = [cabinets.count, toys.count, specimens.count] + lists.map(\.count)
        counts += specimens.flatMap { [$0.borrowers?.count ?? 0, $0.cabinet == nil ? 0 : 1] }
        values = cabinets.map(\.name) + toys.map(\.name) + lists.joined().map(\.name)
        for one in specimens {
            values += [one.name, one.position, one.site?.name ?? "", one.source?.absoluteString ?? ""]
            values += ["\(one.count) \(one.grade) \(one.isRare) \(one.found.timeIntervalSinceReferenceDate)"]
            values += ["\(one.price)", one.token?.uuidString ?? "", one.photo?.base64EncodedString() ?? ""]
        }
        // What an accessor could not read is thrown by the next fetch.
        _ = try context.fetchCount(FetchDescriptor<Toy>())
    }
}
