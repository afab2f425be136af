import Foundation
import StoreContract

/// One turn of the main actor: the work that it does before it takes up anything else that is queued.
///
/// Any thread can ask whether a turn has ended, so the end itself need touch no context.
final class MainTurn: @unchecked Sendable {
    /// Only the main queue uses it.
    nonisolated(unsafe) private static var latest: MainTurn?

    private let lock = NSLock()
    private var isOver: Bool = false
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

    var hasEnded: Bool { lock.withLock { isOver } }

    /// Runs `action` on the main queue when the turn ends. Call it there.
    func atEnd(_ action: @escaping () -> Void) {
        actions.append(action)
    }

    private func end() {
        Self.latest = nil
        lock.withLock { isOver = true }
        let due: [() -> Void] = actions
        actions = []
        for action in due { action() }
    }
}
