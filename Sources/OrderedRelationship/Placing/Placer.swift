import OrderingCore

/// How a list's positions get on with a legacy attribute, which old versions of the app still use.
enum LegacyRule {
    case none
    case read
    /// Each position's whole part is written to it.
    case written(_LegacySpacing)
}

/// Chooses the positions for a gap of one list. Only a gap at an end leaves a choice.
struct Placer {
    /// Where a list that has a legacy attribute starts: far below any index that an old version appends with.
    private static var legacyStart: Int64 { -(1 << 62) }

    let list: ListReference
    let memoryKey: PositionMemory.ListID
    let session: ListSession?

    func positions(_ count: Int, between lower: Position?, and upper: Position?) -> [Position] {
        switch (lower, upper) {
        case (let lower?, nil): append(count, after: lower)
        case (nil, let upper?): prepend(count, before: upper)
        case (nil, nil): start(count)
        default: generate(count, lower, upper)
        }
    }

    private func start(_ count: Int) -> [Position] {
        switch list.form.legacyRule {
        case .none: generate(count, nil, nil)
        case .written(let spacing) where !spacing.spansAllOrders: wholes(count, from: 0, by: spacing.step)
        case .read, .written: generate(count, nil, Position(order: Self.legacyStart))
        }
    }

    /// An old version's next row gets a higher legacy value than any, so new rows stay below the next such value.
    private func append(_ count: Int, after lower: Position) -> [Position] {
        var limit: Position? = list.form.outsideNeighbor(of: lower, isAbove: true, in: session)
        switch list.form.legacyRule {
        case .written(let spacing) where lower.order >= -Self.room(count) || !spacing.spansAllOrders:
            if lower.order < .max - Self.room(count) {
                return wholes(count, from: lower.order + spacing.step, by: spacing.step)
            }
        case .read where lower.order < .max, .written:
            let next = Position(order: max(0, lower.order + 1))
            limit = min(limit ?? next, next)
        case .none, .read:
            break
        }
        return generate(count, lower, limit.map { lower.slightly(toward: $0) })
    }

    private func prepend(_ count: Int, before upper: Position) -> [Position] {
        if case .written(let spacing) = list.form.legacyRule, !spacing.spansAllOrders,
            upper.order > .min + Self.room(count)
        {
            return wholes(count, from: upper.order - Int64(count) * spacing.step, by: spacing.step)
        }
        let limit: Position? = list.form.outsideNeighbor(of: upper, isAbove: false, in: session)
        return generate(count, limit.map { upper.slightly(toward: $0) }, upper)
    }

    /// Positions that each have a whole part of their own.
    private func wholes(_ count: Int, from first: Int64, by step: Int64) -> [Position] {
        (0..<Int64(count)).flatMap {
            generate(1, Position(order: first + $0 * step), Position(order: first + $0 * step + 1))
        }
    }

    /// More than that many rows can take, at any spacing.
    private static func room(_ count: Int) -> Int64 {
        (Int64(count) + 1) << 25
    }

    private func generate(_ count: Int, _ lower: Position?, _ upper: Position?) -> [Position] {
        (session?.memory ?? .beforeInsertion).positions(
            count, between: lower, and: upper, in: memoryKey)
    }
}
