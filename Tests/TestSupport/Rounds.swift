/// How often a random test repeats: in full in a release build, which CI runs too, and a fifth as often in a debug one.
public func rounds<Count: BinaryInteger>(_ full: Count) -> Count {
    #if DEBUG
    max(1, full / 5)
    #else
    full
    #endif
}
