import OrderingCore
import SyncMerge
import Testing

/// The laws of the join. The records are drawn from so few stamps and values that ties are common.
@Suite struct JoinTests {
    struct Source {
        var random: SplitMix64

        mutating func pick<Element>(_ elements: Element...) -> Element {
            elements[Int(random.next() % UInt64(elements.count))]
        }

        mutating func stamp() -> Stamp {
            Stamp(
                time: pick(0, 1, 1), step: pick(0, 0, 0, 1), version: pick(0, 0, 0, 1), salt: pick(0, 0, 0, 1)
            )
        }

        mutating func mark() -> CascadeMark {
            var mark = CascadeMark(stamp: stamp(), parent: pick(nil, "p", "q"))
            mark.parentMark = pick(nil, .zero, stamp())
            mark.markedLink = pick(nil, .init(field: pick("a", "b"), stamp: stamp()))
            mark.through = pick(nil, nil, .init(field: pick("a", "b"), stamp: stamp()))
            return mark
        }

        mutating func record() -> Record {
            var record = Record(
                type: "T", existence: .init(stamp: stamp(), isDeleted: pick(true, false), spared: stamp()),
                hasValues: pick(true, false))
            for field in ["a", "b", "c"] where pick(true, true, false) {
                let value = pick(Value.null, .link("p"), .link("p"), .data("é"), .data("e\u{301}"))
                record.cells[field] = Cell(
                    value, stamp(), tie: pick(.zero, .zero, stamp()), mark: pick(nil, mark()))
            }
            return record
        }
    }

    func forEachTriple(_ body: (Record, Record, Record) -> Bool) -> [UInt64] {
        (0..<3_000).filter { seed in
            var source = Source(random: SplitMix64(seed: seed))
            return !body(source.record(), source.record(), source.record())
        }
    }

    @Test func itIsCommutative() {
        #expect(forEachTriple { a, b, _ in a.joined(with: b) == b.joined(with: a) } == [])
    }

    @Test func itIsAssociative() {
        #expect(
            forEachTriple { a, b, c in a.joined(with: b).joined(with: c) == a.joined(with: b.joined(with: c))
            } == [])
    }

    @Test func itIsIdempotent() {
        #expect(forEachTriple { a, b, _ in a.joined(with: a) == a && !b.adds(to: a.joined(with: b)) } == [])
    }

    @Test func aTombstoneAddsNothingToItsRecordAndHasNoValue() {
        #expect(forEachTriple { a, _, _ in !a.tombstone.adds(to: a) } == [])
        #expect(
            forEachTriple { a, _, _ in a.tombstone.cells.values.allSatisfy { $0.value < .data("") } } == [])
    }

    @Test(arguments: [Edit(time: 0), Edit(time: 9), .weak(), .weak(at: 9)]) func aWriteBeatsWhatItSaw(
        edit: Edit
    ) {
        let failures = forEachTriple { old, _, _ in
            var new = old
            new.write([(Field("a"), .data(""))], edit, tying: [Field("b")])
            new.setDeleted(!old.existence.isDeleted, edit)
            return new.joined(with: old) == new
        }
        #expect(failures == [])
    }

    @Test func aKeepingBeatsAllThatItSaw() {
        let failures = forEachTriple { old, _, _ in
            var new = old
            new.keep()
            var deadness = Deadness { _ in nil }
            return new.joined(with: old) == new && (try? deadness.isDead(new)) == false
        }
        #expect(failures == [])
    }

    @Test func aWeakWriteLosesToAnEditOfWhatItReplacedWhateverTheClocks() {
        let old = Stamp(time: 100)
        let weak = (0..<3).reduce(old) { stamp, _ in Edit.weak(at: 900, version: 2).stamp(after: stamp) }
        #expect(Edit(time: 1).stamp(after: old) > weak)
    }

    @Test func eachSaveCountsWhenTheClockIsBehind() {
        #expect(
            Edit(time: 1, count: 2).stamp(after: Stamp(time: 100))
                > Edit(time: 1).stamp(after: Stamp(time: 100)))
    }

    @Test func aGroupThatTwoDevicesWriteAtOneTimeComesFromOne() {
        let records = [("9", "1", 5), ("1", "9", 6)].map { first, second, salt in
            var record = Record(type: "T")
            record.write(
                [(Field("a"), .data(first)), (Field("b"), .data(second))], Edit(time: 7), salt: Int64(salt))
            return record
        }
        #expect(records[0].joined(with: records[1]) == records[1])
    }
}
