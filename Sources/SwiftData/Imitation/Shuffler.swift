import RowStore
import StoreContract

/// Takes the order out of to-many arrays, the same way in every run.
package final class Shuffler: Sendable {
    private struct Generator: RandomNumberGenerator {
        var state: UInt64

        mutating func next() -> UInt64 {
            state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
            return state
        }
    }

    private let generator: Locked<Generator>

    package init(seed: UInt64) {
        generator = Locked(Generator(state: seed))
    }

    func shuffle(_ models: inout [AnyObject]) {
        var own = Generator(state: generator.withLock { $0.next() >> 16 })
        models.shuffle(using: &own)
    }
}
