import Foundation

/// A value that one thread can use at a time.
///
/// On Linux the thread sanitizer cannot see a `Mutex` change hands, so it reports every contended use of one as a
/// race, in users' programs too. It does see this lock.
package final class Locked<Value>: @unchecked Sendable {
    private let lock = NSLock()
    private var value: Value

    package init(_ value: Value) {
        self.value = value
    }

    package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
        lock.lock()
        defer { lock.unlock() }
        return try body(&value)
    }
}
