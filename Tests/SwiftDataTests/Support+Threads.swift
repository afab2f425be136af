import Foundation
import RowStore
import SwiftData
import Testing

/// A step of a scripted race. The time limit only turns a deadlock into a failure.
final class Signal: Sendable {
    private let semaphore = DispatchSemaphore(value: 0)

    func send() { semaphore.signal() }

    func wait(sourceLocation: SourceLocation = #_sourceLocation) {
        if semaphore.wait(timeout: .now() + 60) == .timedOut {
            Issue.record("A thread never reached its next step.", sourceLocation: sourceLocation)
        }
    }
}

/// Work on a thread of its own.
final class Background<Value: Sendable>: Sendable {
    private let done = Signal()
    private let results = Log<Result<Value, any Error>>()

    init(_ work: @escaping @Sendable () throws -> Value) {
        Thread { [done, results] in
            results.append(Result(catching: work))
            done.send()
        }.start()
    }

    @discardableResult
    func join(sourceLocation: SourceLocation = #_sourceLocation) throws -> Value {
        done.wait(sourceLocation: sourceLocation)
        return try #require(results.values.first, sourceLocation: sourceLocation).get()
    }
}

/// Threads that each stay inside a read or a write of a store until they are released.
struct Holders {
    private let leave = Signal()
    private var threads: [Background<Void>] = []

    /// Returns once all are inside.
    init(count: Int, enter: @escaping @Sendable (_ stay: () -> Void) throws -> Void) {
        let inside = Signal()
        threads = (0..<count).map { [leave] _ in
            Background {
                try enter {
                    inside.send()
                    leave.wait()
                }
            }
        }
        for _ in threads { inside.wait() }
    }

    init(readers count: Int, of store: Store) {
        self.init(count: count) { stay in try store.read { _ in stay() } }
    }

    init(writerOf store: Store) {
        self.init(count: 1) { stay in try store.feed.write(to: [store]) { _ in stay() } }
    }

    func release() throws {
        for _ in threads { leave.send() }
        for thread in threads { try thread.join() }
    }
}

/// Calls `body` once, when anything that `read` reads changes.
func observe(_ read: () -> Any?, onChange body: @escaping () throws -> Void) {
    nonisolated(unsafe) let body = body
    withObservationTracking {
        _ = read()
    } onChange: {
        #expect(throws: Never.self, performing: body)
    }
}
