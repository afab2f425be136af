import Foundation
import Observation
import SwiftData

/// Tells this context's newcomers from other writers' rows, where a save can come and go with no `willSave`.
///
/// Setting a child's to-one does not announce its owner's array, and bringing in what others saved does. So a row that
/// has joined a list since it was read, with no announcement, was given its owner here.
final class JoinWitnesses {
    private final class Witness: @unchecked Sendable {
        weak var owner: AnyObject?
        private let lock = NSLock()
        private var isAnnounced: Bool = false

        var hasHeard: Bool { lock.withLock { isAnnounced } }

        func hear() { lock.withLock { isAnnounced = true } }
    }

    private var witnesses: [ListKey: Witness] = [:]
    private var pruningCount: Int = 64

    /// Whether a list was read before, and its array has not been announced since.
    func sawNoOtherWriter(of list: ListReference) -> Bool {
        guard !witnesses.isEmpty, let witness = witnesses[list.key] else { return false }
        return witness.owner === list.owner && !witness.hasHeard
    }

    /// Starts again from what a list holds now. Its every row must have been noted in ``KeyOrigins``.
    func watch(_ list: ListReference) {
        guard let form = list.form.owned, form.isJoinable, !sawNoOtherWriter(of: list) else { return }
        if witnesses.count >= pruningCount {
            witnesses = witnesses.filter { $0.value.owner != nil }
            pruningCount = 2 * witnesses.count + 64
        }
        let witness = Witness()
        witness.owner = list.owner
        witnesses[list.key] = witness
        withObservationTracking {
            _ = form.holders(of: list.owner)
        } onChange: {
            witness.hear()
        }
    }

    /// Runs a list's own change of its array, which is no sign of another writer.
    func ignoring(_ list: ListReference, _ change: () -> Void) {
        let wasQuiet: Bool = sawNoOtherWriter(of: list)
        change()
        if wasQuiet { watch(list) }
    }
}
