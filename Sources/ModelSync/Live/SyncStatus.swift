import Observation
import RowStore
import StoreContract

/// What an engine is doing, and what is in its way.
public struct SyncStatus: Sendable {
    /// What an engine can be doing.
    public enum Phase: Sendable {
        /// It has nothing to do, or has not been started.
        case idle
        /// Records are moving.
        case syncing
        /// The server cannot be reached.
        case offline
        /// The last try ended with another error.
        case failed
    }

    /// How far one direction of a sync has come, in records.
    public struct Progress: Hashable, Sendable {
        /// The records that are done.
        public internal(set) var completed: Int = 0
        /// Those, and the ones that are known to follow. It can grow.
        public internal(set) var total: Int = 0
    }

    /// What the engine is doing.
    public internal(set) var phase: Phase = .idle
    /// The uploads of the present sync, or of the last.
    public internal(set) var upload = Progress()
    /// The downloads of the present sync, or of the last.
    public internal(set) var download = Progress()
    /// The records that are saved here, and that the server does not have yet.
    public internal(set) var waiting: Int = 0
    /// The records that do not sync, or that have a value which this version of the app cannot read. At most 1,000 are listed.
    public internal(set) var problems: [SyncProblem] = []
    /// Why the engine is offline, or has failed.
    public internal(set) var error: (any Error)?
}

/// An engine's status, which any thread can observe and change.
final class StatusPublisher: Observable, Sendable {
    private struct State {
        var status = SyncStatus()
        /// An upload and a download can be under way at once.
        var activities: Int = 0
    }

    private let registrar = ObservationRegistrar()
    private let state = Locked<State>(State())

    var status: SyncStatus {
        registrar.access(self, keyPath: \.status)
        return state.withLock { $0.status }
    }

    func update(_ body: (inout SyncStatus) -> Void) {
        change { body(&$0.status) }
    }

    func begin() {
        change {
            if $0.activities == 0 {
                $0.status.upload = .init()
                $0.status.download = .init()
            }
            $0.activities += 1
            $0.status.phase = .syncing
            $0.status.error = nil
        }
    }

    func end(with error: (any Error)?) {
        change { state in
            state.activities -= 1
            if state.activities == 0 && state.status.phase == .syncing { state.status.phase = .idle }
            state.status.note(error)
        }
    }

    /// Observers are told after the change, so that one on another thread cannot read too early and miss it.
    private func change(_ body: (inout State) -> Void) {
        state.withLock(body)
        registrar.withMutation(of: self, keyPath: \.status) {}
    }
}

extension SyncStatus {
    mutating func note(_ error: (any Error)?) {
        guard let error, !(error is CancellationError) else { return }
        phase = (error as? SyncError)?.kind == .unreachable ? .offline : .failed
        self.error = error
    }
}
