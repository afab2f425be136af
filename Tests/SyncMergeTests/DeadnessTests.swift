import SyncMerge
import Testing

/// P holds E, which holds X. One device has deleted P.
@Suite struct DeadnessTests {
    static let link = Field("owner")
    let live: [String: Record]
    var dead: [String: Record]

    init() {
        func record(in owner: String?) -> Record {
            Record(type: "T", cells: ["owner": Cell(owner.map(Value.link) ?? .null, Stamp(time: 1))])
        }
        live = ["P": record(in: nil), "E": record(in: "P"), "X": record(in: "E")]
        dead = live
        dead["P"]?.setDeleted(true, Edit(time: 5))
        dead["E"]?.mark(Self.link, with: CascadeMark(stamp: Stamp(time: 5), parent: "P"))
        var mark = CascadeMark(stamp: Stamp(time: 5), parent: "E")
        mark.parentMark = Stamp(time: 5)
        mark.markedLink = .init(field: "owner", stamp: Stamp(time: 1))
        dead["X"]?.mark(Self.link, with: mark)
    }

    func names(deadIn records: [String: Record]) throws -> String {
        var deadness = Deadness { records[$0] }
        return try records.filter { try deadness.isDead($0.value) }.keys.sorted().joined()
    }

    func moving(_ record: Record?, at time: Int64) throws -> Record {
        var record = try #require(record)
        record.write([(Self.link, .link("Q"))], Edit(time: time))
        return record
    }

    @Test(arguments: ["P", "E", "X", "PE", "PX", "EX", "PEX"]) func aTombstoneHoldsWhateverElseHasArrived(
        arrived: String
    ) throws {
        let records = live.merging(dead.filter { arrived.contains($0.key) }) { $1 }
        #expect(try names(deadIn: records) == String(arrived.sorted()))
    }

    @Test(arguments: [2, 9]) mutating func aMoveEscapesWithAllBelowIt(time: Int64) throws {
        dead["E"] = try dead["E"]?.joined(with: moving(live["E"], at: time))
        #expect(try names(deadIn: dead) == "P")
    }

    @Test mutating func aRowThatWasKeptBringsNothingBackEvenIfItIsMoved() throws {
        dead["E"]?.keep()
        #expect(try names(deadIn: dead) == "PX")
        dead["E"] = try moving(dead["E"], at: 9)
        #expect(try names(deadIn: dead) == "PX")
    }

    @Test mutating func aMoveEscapesWithAllBelowItAlthoughAnotherDeletionWasUndoneBefore() throws {
        var undone = live["E"]
        undone?.mark(Self.link, with: CascadeMark(stamp: Stamp(time: 7), parent: "P"))
        undone?.setDeleted(false, Edit(time: 8))
        dead["E"] = try dead["E"]?.joined(with: moving(undone, at: 9))
        #expect(try names(deadIn: dead) == "P")
    }

    @Test(arguments: [2, 9]) mutating func aRowsOwnDeletionBeatsItsKeepingFromACascade(time: Int64) throws {
        var deleted = try #require(live["X"])
        deleted.setDeleted(true, Edit(time: time))
        dead["X"]?.keep()
        #expect(try names(deadIn: dead) == "EP")
        dead["X"] = dead["X"]?.joined(with: deleted)
        #expect(try names(deadIn: dead) == "EPX")
    }

    @Test mutating func aCutEscapesAndBeatsNoMove() throws {
        dead["E"]?.cut("owner")
        #expect(try names(deadIn: dead) == "P")
        #expect(try dead["E"]?.joined(with: moving(live["E"], at: 0))[Self.link]?.value == .link("Q"))
    }

    @Test func aLongChainIsFollowedToItsTopAndACycleHasNone() throws {
        var records: [String: Record] = [:]
        for number in 0..<20_000 {
            records["\(number)"] = Record(type: "T")
            records["\(number)"]?.mark(
                Self.link, with: CascadeMark(stamp: Stamp(time: 5), following: "\((number + 1) % 20_000)"))
        }
        #expect(try names(deadIn: records) == "")
        records["7"]?.setDeleted(true, Edit(time: 6))
        var deadness = Deadness { records[$0] }
        #expect(try records.values.count { try deadness.isDead($0) } == 20_000)
    }
}
