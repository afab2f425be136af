/// Makes positions between others, without ever changing those others.
///
/// ```swift
/// var generator = PositionGenerator()
/// let first = generator.position(between: nil, and: nil)
/// let last = generator.position(between: first, and: nil)
/// let middle = generator.position(between: first, and: last)
/// ```
///
/// Positions made one beside another form a *run*. A run starts at a random point and takes small
/// steps, so two devices that fill the same gap get two separate runs and no equal keys. The
/// generator remembers its last two runs: use one generator for a list.
public struct PositionGenerator: Sendable {
    private var random: SplitMix64
    private var runs = RecentRuns()

    /// Creates a generator with a random seed.
    public init() {
        self.init(seed: .random(in: .min ... .max))
    }

    /// Creates a generator whose positions repeat for a seed. Give each device a seed of its own.
    public init(seed: UInt64) {
        random = SplitMix64(seed: seed)
    }

    /// Returns a position strictly between two bounds, where `nil` is an open end.
    ///
    /// - Precondition: There is room: `lower < upper`, and `upper` is above `Position(order: .min)`.
    /// - Complexity: O(length of the bounds' keys).
    public mutating func position(between lower: Position?, and upper: Position?) -> Position {
        let gap = Gap(between: lower, and: upper)
        var walk: Walk = walk(of: 1, in: gap, from: runs.enter(between: lower, and: upper))
        let position: Position = gap[walk.advance(using: &random)]
        assert(lower.map { $0 < position } ?? true, "A position is not above its lower bound.")
        assert(upper.map { position < $0 } ?? true, "A position is not below its upper bound.")
        runs.remember(position)
        return position
    }

    /// Returns ascending positions strictly between two bounds, as one run.
    ///
    /// - Precondition: `count` is not negative, and there is room, as for ``position(between:and:)``.
    /// - Complexity: O(`count` × length of the bounds' keys).
    public mutating func positions(
        _ count: Int, between lower: Position?, and upper: Position?
    ) -> [Position] {
        precondition(count >= 0, "The count of positions is negative.")
        guard count > 0 else { return [] }
        let gap = Gap(between: lower, and: upper)
        var walk: Walk = walk(of: count, in: gap, from: runs.enter(between: lower, and: upper))
        var positions: [Position] = (0..<count).map { _ in gap[walk.advance(using: &random)] }
        if walk.isBackward { positions.reverse() }
        assert(lower.map { $0 < positions[0] } ?? true, "A run is not above its lower bound.")
        assert(upper.map { positions[count - 1] < $0 } ?? true, "A run is not below its upper bound.")
        runs.remember(positions)
        return positions
    }

    /// Whether a key beside this position would continue one of the generator's runs.
    package func remembers(_ position: Position) -> Bool {
        runs.contains(position)
    }

    /// A gap has at least 2^44 points. A new run starts at a random one in its middle quarter, so two devices do not pick the
    /// same key. Beside one of its own recent keys the generator goes on from that, in steps of about 2^-24 of the gap, so a
    /// run stays whole when another device fills the same gap.
    private mutating func walk(of count: Int, in gap: Gap, from anchor: RecentRuns.Anchor?) -> Walk {
        // However long it is, a run covers at most a quarter of the gap.
        let step: UInt64 = min(gap.width >> 24, gap.width / 8 / UInt64(count))
        switch anchor {
        case .lower:
            return Walk(point: 0, step: step, isBackward: false)
        case .upper:
            return Walk(point: gap.width, step: step, isBackward: true)
        case nil:
            let start: UInt64 = gap.width / 8 * 3 + random.next(upperBound: gap.width / 4)
            return Walk(point: start, step: step, isBackward: false)
        }
    }
}

/// Steps through the points of a gap, each step between one and two times `step`.
private struct Walk {
    var point: UInt64
    let step: UInt64
    let isBackward: Bool

    mutating func advance(using random: inout SplitMix64) -> UInt64 {
        let distance: UInt64 = step + random.next(upperBound: step)
        point = isBackward ? point - distance : point + distance
        return point
    }
}
