/// An exact set of a model's property indices, which needs no memory of its own for the first 64.
struct PropertySet: Hashable {
    private(set) var low: UInt64 = 0
    private(set) var high: Set<Int>? = nil

    init(low: UInt64 = 0, high: Set<Int>? = nil) {
        self.low = low
        self.high = high
    }

    var isEmpty: Bool { low == 0 && high == nil }

    var mask: PropertyMask {
        let overflows: Bool = high != nil || low >> UInt64(PropertyMask.lastIndex) != 0
        return PropertyMask(rawValue: low & (.max >> 1)).union(overflows ? PropertyMask(index: .max) : [])
    }

    func contains(_ index: Int) -> Bool {
        index < 64 ? low >> UInt64(index) & 1 == 1 : high?.contains(index) ?? false
    }

    mutating func insert(_ index: Int) {
        if index < 64 { low |= 1 << UInt64(index) } else { high = (high ?? []).union([index]) }
    }
}

/// Properties that may have changed, in one word. All those from ``lastIndex`` on share a bit.
struct PropertyMask: OptionSet, Sendable {
    static let lastIndex: Int = 62
    /// Stands for `isDeleted` where a property's index is expected.
    static let deletionIndex: Int = -1
    static let deletion = PropertyMask(index: deletionIndex)
    static let all = PropertyMask(rawValue: .max)

    let rawValue: UInt64

    init(rawValue: UInt64) {
        self.rawValue = rawValue
    }

    init(index: Int) {
        rawValue = 1 << UInt64(Self.bit(for: index))
    }

    static func bit(for index: Int) -> Int {
        Swift.min(index, lastIndex) & 63
    }
}
