import Observation
import StoreContract
import SwiftData

/// Tells this context's newcomers from other writers' rows, where a save can come and go with no `willSave`.
///
/// Setting a child's to-one does not announce its owner's array, and bringing in what others saved does. So a row that
/// has joined a list since it was read, with no announcement, was given its owner here.
final class ArrayObservers {
    private final class Observer: @unchecked Sendable {
        weak var owner: AnyObject?
        private let isAnnounced = Locked(false)

        var hasHeard: Bool { isAnnounced.withLock { $0 } }

        func hear() { isAnnounced.withLock { $0 = true } }
    }

    private var observers: [ListKey: Observer] = [:]
    private var pruningCount: Int = 64

    /// Whether a list was read before, and its array has not been announced since.
    func sawNoOtherWriter(of list: ListReference) -> Bool {
        guard !observers.isEmpty, let observer = observers[list.key] else { return false }
        return observer.owner === list.owner && !observer.hasHeard
    }

    /// Starts again from what a list holds now. Its every row must have been noted in ``KeyOrigins``.
    func watch(_ list: ListReference) {
        guard let form = list.form.owned, form.isJoinable, !sawNoOtherWriter(of: list) else { return }
        if observers.count >= pruningCount {
            observers = observers.filter { $0.value.owner != nil }
            pruningCount = 2 * observers.count + 64
        }
        let observer = Observer()
        observer.owner = list.owner
        observers[list.key] = observer
        withObservationTracking {
            _ = form.holders(of: list.owner)
        } onChange: {
            observer.hear()
        }
    }

    /// Runs a list's own change of its array, which is no sign of another writer.
    func ignoring(_ list: ListReference, _ change: () -> Void) {
        let wasQuiet: Bool = sawNoOtherWriter(of: list)
        change()
        if wasQuiet { watch(list) }
    }
}
