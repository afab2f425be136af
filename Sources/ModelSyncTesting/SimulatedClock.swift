import RowStore
import StoreContract

/// The time of all the devices of one cloud. It moves on by a millisecond whenever it is read.
final class SimulatedClock: Sendable {
    private let milliseconds = Locked<Double>(1.7e12)

    /// The time as SQLite's `julianday` gives it. The half keeps rounding from taking a millisecond off.
    func readJulianDay(addingMilliseconds offset: Double) -> Double {
        milliseconds.withLock {
            $0 += 1
            return ($0 + offset.rounded() + 0.5) / 86_400_000 + 2_440_587.5
        }
    }
}
