import OrderingCore
import Testing

extension ReorderPlan {
    init(from old: [Position?], to new: [Int?]) {
        self.init(orders: old.map { $0?.order ?? .min }, to: new) { old[$0] }
    }
}

@Suite struct ReorderPlanTests {
    func permutations(_ values: [Int]) -> [[Int]] {
        guard let first = values.first else { return [[]] }
        return permutations(Array(values.dropFirst())).flatMap { rest in
            (0...rest.count).map { Array(rest[..<$0]) + [first] + rest[$0...] }
        }
    }

    /// Whether the rows at `kept` can keep their positions while all the others get new ones.
    func canKeep(_ kept: [Int], old: [Position?], new: [Int?]) -> Bool {
        var last = (offset: -1, source: -1)
        for offset in kept {
            guard let source = new[offset], source > last.source else { return false }
            if offset > last.offset + 1 {
                guard let upper = old[source], upper != Position(order: .min) else { return false }
                if last.source >= 0 && old[last.source] == upper { return false }
            }
            last = (offset, source)
        }
        return true
    }

    func check(old: [Position?], new: [Int?]) {
        let written = ReorderPlan(from: old, to: new).runs.flatMap(\.offsets)
        let kept = new.indices.filter { !written.contains($0) }
        let isBeaten = (0..<1 << new.count).contains { mask in
            mask.nonzeroBitCount > kept.count
                && canKeep(new.indices.filter { mask >> $0 & 1 == 1 }, old: old, new: new)
        }
        #expect(canKeep(kept, old: old, new: new), "\(old.map { $0?.order }) to \(new)")
        #expect(!isBeaten, "\(old.map { $0?.order }) to \(new)")
    }

    @Test(arguments: 0...7) func everyPermutationTakesTheFewestWrites(count: Int) {
        let old = (0..<count).map { Position(order: Int64($0)) }
        for new in permutations(Array(0..<count)) { check(old: old, new: new) }
    }

    @Test func tiesAndRowsWithNoRoomTakeTheFewestWrites() {
        var random = SplitMix64(seed: 4)
        for _ in 0..<3_000 {
            let ranks = (0..<Int.random(in: 0...5, using: &random)).map { _ in
                Int64.random(in: 0...4, using: &random)
            }
            let old = ranks.sorted().map { $0 == 0 ? nil : Position(order: $0 == 1 ? .min : $0) }
            var new: [Int?] = Array(old.indices)
            if Bool.random(using: &random) { new.shuffle(using: &random) }
            for _ in 0..<Int.random(in: 0...2, using: &random) {
                new.insert(nil, at: .random(in: 0...new.count, using: &random))
            }
            check(old: old, new: new)
        }
    }

    @Test func aRunIsBoundedByTheRowsThatStay() {
        let old = (0..<3).map { Position(order: $0) }
        let runs = ReorderPlan(from: old, to: [nil, 0, nil, nil, 2, nil]).runs
        #expect(runs.map(\.offsets) == [0..<1, 2..<4, 5..<6])
        #expect(runs.map(\.lower) == [nil, old[0], old[2]])
        #expect(runs.map(\.upper) == [old[0], old[2], nil])
    }
}
