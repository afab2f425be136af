import Foundation
import RowStore
import StoreContract

/// Hands each element to every stream that is open.
package final class Broadcast<Element: Sendable>: Sendable {
    private let listeners = Locked<[UUID: AsyncStream<Element>.Continuation]>([:])

    package init() {}

    deinit {
        for listener in listeners.withLock({ $0.values }) { listener.finish() }
    }

    var hasListeners: Bool { listeners.withLock { !$0.isEmpty } }

    package func stream(_ policy: AsyncStream<Element>.Continuation.BufferingPolicy = .unbounded)
        -> AsyncStream<Element>
    {
        AsyncStream(bufferingPolicy: policy) { listener in
            let key = UUID()
            listeners.withLock { $0[key] = listener }
            listener.onTermination = { [listeners] _ in _ = listeners.withLock { $0.removeValue(forKey: key) }
            }
        }
    }

    package func send(_ element: Element) {
        for listener in listeners.withLock({ $0.values }) { listener.yield(element) }
    }
}
