import StoreContract

/// Finds out whether a context's models have been read inside `withObservationTracking`.
///
/// Until they are, they need no registrars, which would take more time and memory than the models do.
final class TrackingProbe {
    private let tracking = TrackingTest()
    /// What ``hasSeenTracking`` is, where that is known without a test. With no reliable test, every read counts.
    @exclusivity(unchecked) private var answer: Bool? = TrackingTest.isReliable ? nil : true

    /// Whether this read is tracked, or an earlier one was.
    var hasSeenTracking: Bool { answer ?? test() }

    /// Runs work that starts no tracking of its own, so that one test serves all its reads.
    func testingOnce(_ body: () -> Void) {
        guard answer == nil, !test() else { return body() }
        answer = false
        body()
        answer = nil
    }

    private func test() -> Bool {
        guard tracking.isTracking else { return false }
        answer = true
        return true
    }
}
