import Foundation
import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// The schema of the fixtures. It has every kind of column and table, and must never change.
@Model final class Archive {
    struct Place: Codable, Equatable {
        var city: String
    }

    var title = ""
    var count = 0
    var huge: UInt64 = 0
    var ratio = 0.0
    var isOpen = false
    var date = Date.distantPast
    var bytes = Data()
    var token: UUID?
    var link: URL?
    var price: Decimal = 0
    var place: Place?
    @Attribute(.externalStorage) var scan: Data?
    @Relationship(inverse: \Page.citers) var citations: [Page]? = []

    @Relationship(deleteRule: .cascade)
    @OrderedRelationship var orderedPages: [OrderedPage]? = []

    @Relationship(deleteRule: .cascade, inverse: \Page.archive)
    @OrderedRelationship(positionName: "position") var storedDrafts: [Page]? = []

    init() {}
}

@Model final class Page {
    var name = ""
    var position = ""
    var superitem: Archive.OrderedPage?
    var archive: Archive?
    var citers: [Archive]? = []

    init(_ name: String) {
        self.name = name
    }
}

extension Archive {
    private static let token = UUID(uuidString: "00112233-4455-6677-8899-AABBCCDDEEFF")
    private static let scan = Data(repeating: 7, count: 300)

    func fill() {
        title = "Ünï\0'code"
        count = .min
        huge = .max
        ratio = .nan
        isOpen = true
        date = Date(timeIntervalSinceReferenceDate: 0.125)
        bytes = Data([0, 255])
        token = Self.token
        link = URL(string: "https://example.com/a?b")
        price = Decimal(1999) / 100
        place = Place(city: "Oslo")
        scan = Self.scan
        pages = ["A", "B", "C", "gone"].map(Page.init)
        drafts = ["X", "Y", "Z"].map(Page.init)
        citations = [pages[1], drafts[2]]
    }

    func expectFilled(pages names: [String]) {
        #expect(title == "Ünï\0'code")
        #expect(count == .min)
        #expect(huge == .max)
        #expect(ratio.isNaN)
        #expect(isOpen)
        #expect(date.timeIntervalSinceReferenceDate == 0.125)
        #expect(bytes == Data([0, 255]))
        #expect(token == Self.token)
        #expect(link?.absoluteString == "https://example.com/a?b")
        #expect(price == Decimal(1999) / 100)
        #expect(place == Place(city: "Oslo"))
        #expect(scan == Self.scan)
        #expect(pages.map(\.name) == names)
        #expect(drafts.map(\.name) == ["X", "Y", "Z"])
        #expect(citations?.map(\.name).sorted() == ["B", "Z"])
    }
}
