import Observation

/// Finds out whether code is running inside `withObservationTracking`, as a view's body does.
///
/// Observation has no such query, but it puts the key paths that it tracks in a set, and so hashes them.
package struct TrackingTest {
    private final class Tripwire: Hashable {
        @exclusivity(unchecked) var isTripped: Bool = false

        static func == (lhs: Tripwire, rhs: Tripwire) -> Bool { lhs === rhs }

        func hash(into hasher: inout Hasher) { isTripped = true }
    }

    private struct Subject: Observable {
        subscript(tripwire: Tripwire) -> Int { 0 }
    }

    /// Whether this version of Observation trips the wire. If not, ``isTracking`` is never true.
    package static let isReliable: Bool = withObservationTracking({ TrackingTest().isTracking }, onChange: {})

    private let registrar = ObservationRegistrar()
    private let tripwire = Tripwire()
    private let keyPath: KeyPath<Subject, Int>

    package init() {
        keyPath = \Subject[tripwire]
    }

    package var isTracking: Bool {
        registrar.access(Subject(), keyPath: keyPath)
        guard tripwire.isTripped else { return false }
        // The end of an earlier tracking trips it too.
        tripwire.isTripped = false
        registrar.access(Subject(), keyPath: keyPath)
        return tripwire.isTripped
    }
}
