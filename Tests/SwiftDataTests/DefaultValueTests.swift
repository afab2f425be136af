import Foundation
import SwiftData
import Synchronization
import TestSupport
import Testing

@Suite struct DefaultValueTests {
    enum Before {
        @Model final class Gauge {
            init() {}
        }
    }

    enum After {
        @Model final class Gauge {
            static let released = Atomic(0)
            static let limit = 7

            @Attribute(.preserveValueOnDeletion) var level = limit
            var ratio: Double = 1
            var unit: String?
            var marks: [Int] = {
                let first = 1
                return [first, first + 1]
            }()
            var note = """
                two
                  lines
                """

            init() {}

            deinit { Self.released.add(1, ordering: .relaxed) }
        }
    }

    @Test func defaultsAreReadWithoutMakingAModel() throws {
        let store = try TemporaryStore()
        try store.open(Before.Gauge.self).saved(Before.Gauge())
        let context = try store.open(After.Gauge.self)
        let attributes = try #require(context.container.schema.entities.first).attributesByName
        #expect(attributes["level"]?.defaultValue as? Int == 7)
        #expect(try #require(attributes["unit"]).defaultValue == nil)
        let released = After.Gauge.released.load(ordering: .relaxed)
        #expect(released == 0)

        let gauge = try context.only(After.Gauge.self)
        #expect(gauge.level == 7)
        #expect(gauge.ratio == 1)
        #expect(gauge.marks == [1, 2])
        #expect(gauge.note == "two\n  lines")
    }
}
