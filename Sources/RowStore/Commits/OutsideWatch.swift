import Foundation

/// Looks for other processes' commits whenever a store's log is written, and sleeps while it is not.
///
/// A commit can be seen only some time after its last write, once the disk has it, and nothing announces that. So
/// after a write the watch looks again and again, twice as late each time. If the system has no watches to give, it
/// looks every second.
final class OutsideWatch: @unchecked Sendable {
    /// It also gathers a burst of commits into one look.
    private static let firstDelay: TimeInterval = 0.1
    private static let lastDelay: TimeInterval = 30
    private static let pollingDelay: TimeInterval = 1

    /// Guards what follows. Observers are told on it.
    private let queue = DispatchQueue(label: "SwiftData.OutsideWatch")
    private let timer: any DispatchSourceTimer
    private var subscription: FileEvents.Subscription?
    private var delay: TimeInterval = .infinity

    init(log path: String, look: @escaping @Sendable () -> Void) {
        timer = DispatchSource.makeTimerSource(queue: queue)
        timer.setEventHandler { [weak self] in
            look()
            self?.didLook()
        }
        queue.sync {
            subscription = FileEvents.shared.subscribe(toWritesOf: path) { [weak self, queue] in
                queue.async { [weak self] in self?.didWrite() }
            }
            didWrite()
        }
        timer.activate()
    }

    deinit {
        timer.cancel()
    }

    private func didWrite() {
        if delay > Self.firstDelay { schedule(after: Self.firstDelay) }
    }

    private func didLook() {
        if subscription == nil {
            schedule(after: Self.pollingDelay)
        } else if delay < Self.lastDelay {
            schedule(after: 2 * delay)
        }
    }

    private func schedule(after interval: TimeInterval) {
        delay = interval
        timer.schedule(deadline: .now() + interval)
    }
}
