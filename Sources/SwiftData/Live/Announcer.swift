import Foundation
import StoreContract

/// Tells Observation that a live object has changed, on the actor that made the object.
final class Announcer: Sendable {
    private let observers = ModelObservers()
    private let actor: (any Actor)?

    init(on actor: (any Actor)?) {
        self.actor = actor
    }

    func access() {
        observers.access(PropertyMask.deletionIndex)
    }

    /// For a change that was made where the object belongs.
    func announceHere() {
        Callbacks.post(ChangeNotice(observers, .deletion))
    }

    /// For a change that any thread may have made.
    func announce() {
        guard let actor, !(actor === MainActor.shared && MainQueue.isCurrent) else { return announceHere() }
        Task { await announce(on: actor) }
    }

    private func announce(on actor: isolated any Actor) {
        announceHere()
    }
}
