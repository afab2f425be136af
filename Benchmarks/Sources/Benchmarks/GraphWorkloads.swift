import OrderedRelationship
import SwiftData

@Model final class Shelf {
    @Relationship(deleteRule: .cascade)
    @OrderedRelationship(inverseRelationshipName: "uses", deleteRule: .nullify) var orderedBooks:
        [OrderedBook]? = []
    init() {}
}

@Model final class Book {
    var uses: [Shelf.OrderedBook]? = []
    init() {}
}

@Model final class Topic {
    var position: String = ""
    @Relationship(inverse: \Topic.parent) var subtopics: [Topic]? = []
    var parent: Topic?
    init() {}
}

/// Work on many lists at once, beside a tenth as much of it.
enum GraphWorkloads {
    static func all() throws -> [Comparison] {
        try [
            Comparison(
                workload: "Put one shared item in 40,000 lists",
                values: medianPair(runs: 9) {
                    try share(40_000)
                } _: {
                    try share(4_000)
                },
                baseline: "4,000", limit: 15),
            Comparison(
                workload: "Flatten an outline of 100,000, 10,000 deep",
                values: medianPair(runs: 9) {
                    try flatten(100_000)
                } _: {
                    try flatten(10_000)
                },
                baseline: "10,000", limit: 20),
        ]
    }

    private static func share(_ count: Int) throws -> Double {
        let context: ModelContext = try ScratchStore.inMemory(Shelf.self)
        let book = Book()
        let shelves: [Shelf] = (0..<count).map { _ in Shelf() }
        for shelf in shelves { context.insert(shelf) }
        context.insert(book)
        try context.save()
        let seconds: Double = timed { for shelf in shelves { shelf.$books.append(book) } }.seconds
        try check(book.uses?.count == count, "share")
        return withExtendedLifetime(context) { seconds }
    }

    /// Each node has ten children, and the first of them has the next ten.
    private static func flatten(_ count: Int) throws -> Double {
        let context: ModelContext = try ScratchStore.inMemory(Topic.self)
        let topics: [Topic] = (0..<count).map { _ in Topic() }
        for (offset, topic) in topics.enumerated() {
            context.insert(topic)
            topic.position = Position(order: Int64(offset)).key
            topic.parent = offset < 10 ? nil : topics[offset / 10 * 10 - 10]
        }
        let run: (seconds: Double, result: [OrderedOutline<Topic>.Row]) = timed {
            OrderedOutline(topics, parent: \.parent, by: \.position).rows()
        }
        try check(run.result.count == count && run.result.map(\.depth).max() == count / 10 - 1, "flatten")
        return withExtendedLifetime(context) { run.seconds }
    }
}
