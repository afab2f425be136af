import Observation

/// Finds out whether code is running inside `withObservationTracking`, as a view's body does.
///
/// Observation has no such query, but it puts the key paths that it tracks in a set, and so hashes them.
package struct TrackingTest {
    private final class HashDetector: Hashable {
        var wasHashed: Bool = false

        static func == (lhs: HashDetector, rhs: HashDetector) -> Bool { lhs === rhs }

        func hash(into hasher: inout Hasher) { wasHashed = true }
    }

    private struct Subject: Observable {
        subscript(detector: HashDetector) -> Int { 0 }
    }

    /// Whether this version of Observation hashes them. If not, ``isTracking`` is never true.
    package static let isReliable: Bool = withObservationTracking({ TrackingTest().isTracking }, onChange: {})

    private let registrar = ObservationRegistrar()
    private let detector = HashDetector()
    private let keyPath: KeyPath<Subject, Int>

    package init() {
        keyPath = \Subject[detector]
    }

    package var isTracking: Bool {
        registrar.access(Subject(), keyPath: keyPath)
        guard detector.wasHashed else { return false }
        // The end of an earlier tracking hashes it too.
        detector.wasHashed = false
        registrar.access(Subject(), keyPath: keyPath)
        return detector.wasHashed
    }
}
