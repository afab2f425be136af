import Foundation

/// Keeps the user's code out of the store's operations.
///
/// The store can set off two kinds of it: Observation's `onChange`, and a model's `deinit`. Either may fetch,
/// edit or save, so it must not run under a lock, or while two ends of a relationship disagree. Each operation
/// therefore runs inside ``deferring(_:)``, and hands over its notices and the references that it drops. They
/// wait until the thread has left its outermost operation.
///
/// Releasing from one loop also keeps a long chain of models from overflowing the stack, as ARC's recursion would.
final class Callbacks {
    private static let key: pthread_key_t = {
        var key: pthread_key_t = 0
        pthread_key_create(&key) {
            if let pointer = $0 { Unmanaged<Callbacks>.fromOpaque(pointer).release() }
        }
        return key
    }()

    private static var current: Callbacks {
        if let pointer = pthread_getspecific(key) {
            return Unmanaged.fromOpaque(pointer).takeUnretainedValue()
        }
        let new = Callbacks()
        pthread_setspecific(key, Unmanaged.passRetained(new).toOpaque())
        return new
    }

    @exclusivity(unchecked) private var depth: Int = 0
    @exclusivity(unchecked) private var tasks: [() -> Void] = []
    @exclusivity(unchecked) private var notices: [ChangeNotice] = []
    @exclusivity(unchecked) private var dropped: [AnyObject] = []
    private var isReleasing: Bool = false

    static var areDeferred: Bool { current.depth > 0 }

    @inline(__always)
    static func deferring<Result>(_ body: () throws -> Result) rethrows -> Result {
        let callbacks: Callbacks = current
        callbacks.depth += 1
        defer {
            callbacks.depth -= 1
            callbacks.runIfFree()
        }
        return try body()
    }

    static func post(_ notice: ChangeNotice?) {
        guard let notice else { return }
        current.notices.append(notice)
        current.runIfFree()
    }

    /// Runs some of the store's own work when the operation has ended, before its observers are told.
    static func whenFree(_ task: @escaping () -> Void) {
        current.tasks.append(task)
        current.runIfFree()
    }

    /// Takes over a reference that may be the last to a model.
    static func release(_ object: consuming AnyObject?) {
        guard object != nil else { return }
        let callbacks: Callbacks = current
        if let object = consume object { callbacks.dropped.append(object) }
        callbacks.runIfFree()
    }

    static func release<Element>(all elements: consuming [Element]) {
        if !elements.isEmpty { release(Box(elements)) }
    }

    private func runIfFree() {
        guard depth == 0 else { return }
        if !tasks.isEmpty {
            for task in exchange(&tasks, with: []) { task() }
        }
        if !notices.isEmpty {
            let due: [ChangeNotice] = notices
            notices = []
            for notice in due { notice.post() }
        }
        guard !dropped.isEmpty, !isReleasing else { return }
        isReleasing = true
        while let object = dropped.popLast() { withExtendedLifetime(object) {} }
        isReleasing = false
    }

    private final class Box<Value> {
        private let value: Value

        init(_ value: Value) {
            self.value = value
        }
    }
}
