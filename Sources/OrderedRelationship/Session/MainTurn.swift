import Foundation
import StoreContract

/// One turn of the main actor: the work that it does before it takes up anything else that is queued.
///
/// Any thread can ask whether a turn has ended, so the end itself need touch no context.
final class MainTurn: @unchecked Sendable {
    /// Only the main queue uses it.
    nonisolated(unsafe) private static var latest: MainTurn?

    private let isOver = Locked(false)
    /// Only the main queue uses these.
    private var actions: [() -> Void] = []

    /// The turn under way, or `nil` off the main actor.
    static var current: MainTurn? {
        guard MainQueue.isCurrent else { return nil }
        if let turn = latest { return turn }
        let turn = MainTurn()
        latest = turn
        DispatchQueue.main.async { turn.end() }
        return turn
    }

    var hasEnded: Bool { isOver.withLock { $0 } }

    /// Runs `action` on the main queue when the turn ends. Call it there.
    func atEnd(_ action: @escaping () -> Void) {
        assert(MainQueue.isCurrent)
        actions.append(action)
    }

    private func end() {
        Self.latest = nil
        isOver.withLock { $0 = true }
        let due: [() -> Void] = actions
        actions = []
        for action in due { action() }
    }
}
