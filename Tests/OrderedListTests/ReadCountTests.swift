import OrderedRelationship
import SwiftData
import TestSupport
import Testing

/// A legacy value that counts how often the list looks at one.
struct CountedIndex: Codable, LegacyPosition {
    @TaskLocal static var reads: Counter?

    final class Counter: @unchecked Sendable {
        var count = 0
    }

    let value: Int64

    var legacyOrder: Int64? {
        Self.reads?.count += 1
        return value
    }
}

@Model final class Roll {
    @Relationship(inverse: \Frame.roll)
    @OrderedRelationship(positionName: "position", legacyPositionName: "index") var storedFrames: [Frame]? =
        []
    init() {}
}

@Model final class Frame {
    var position: String = ""
    var index: CountedIndex?
    var roll: Roll?
    init() {}
}

/// What a loaded list costs, in rows read.
@Suite struct ReadCountTests {
    static let count = 1_000
    let context: ModelContext
    let rolls: [Roll]

    init() throws {
        let context = try ModelContext.inMemory(Roll.self)
        rolls = try (0..<2).map { _ in try context.saved(Roll()) }
        for index in 0..<2 * Self.count {
            let frame = Frame()
            context.insert(frame)
            frame.index = CountedIndex(value: Int64(index))
            frame.roll = rolls[index % 2]
        }
        try context.save()
        self.context = context
        for roll in rolls { _ = roll.frames }
    }

    func reads(_ work: () throws -> Void) rethrows -> Int {
        let counter = CountedIndex.Counter()
        try CountedIndex.$reads.withValue(counter, operation: work)
        return counter.count
    }

    @Test func aReadOfAnUnchangedListTakesOnePassAtMost() {
        #expect(reads { _ = rolls[0].frames } == (Runtime.isApplesKind ? Self.count : 0))
    }

    @Test(.disabled(if: Runtime.isApplesKind, "Apple's store does not report every change"))
    func editsAndSavesReadOnlyTheirOwnRows() throws {
        let roll = rolls[0]
        let list = rolls[0].$frames
        let count = try reads {
            for step in 1...10 {
                list.move(fromOffsets: [step], toOffset: 70 * step)
                list.insert(Frame(), at: step)
                roll.frames.append(Frame())
                roll.frames.remove(at: 500)
                list.delete(roll.frames[300])
                rolls[1].$frames.move([roll.frames[200]], before: rolls[1].frames[step])
                try context.save()
                #expect(list.count == Self.count - step)
            }
        }
        #expect(count < 100)
    }

    @Test func aLongListSurvivesGrowingAndShrinking() {
        let list = rolls[0].$frames
        var array = list.elements
        let steps = Runtime.isApplesKind ? 40 : 1_500
        for step in 0..<steps {
            let frame = Frame()
            let offset = step * 7_919 % (step % 3 == 0 ? array.count : 50)
            list.insert(frame, at: offset)
            array.insert(frame, at: offset)
        }
        #expect(list.elements == array)
        for step in 0..<steps * 8 / 5 {
            let frame = array.remove(at: step * 7_919 % (step % 3 == 0 ? array.count : 50))
            list.remove(frame)
        }
        #expect(list.elements == array)
    }
}
