import Foundation

/// Keeps a value for each of some objects, without keeping the objects. Any thread can use it.
final class WeakTable<Key: AnyObject, Value>: @unchecked Sendable {
    private struct Slot {
        weak var key: Key?
        let value: Value
    }

    private let lock: NSLock = NSLock()
    private var slots: [ObjectIdentifier: Slot] = [:]

    func value(for key: Key, making make: () -> Value) -> Value {
        if let value = lock.withLock({ existing(key) }) { return value }
        return store(make(), for: key, replacing: false)
    }

    /// Returns the key's value afterwards. Those of keys that are gone are dropped, once the lock is free.
    @discardableResult
    func store(_ value: Value, for key: Key, replacing: Bool = true) -> Value {
        var old: [ObjectIdentifier: Slot] = [:]
        defer { withExtendedLifetime(old) {} }
        return lock.withLock {
            if !replacing, let existing = existing(key) { return existing }
            old = slots
            slots = slots.filter { $0.value.key != nil }
            slots[ObjectIdentifier(key)] = Slot(key: key, value: value)
            return value
        }
    }

    /// Takes out the value of a key that is being released.
    func removeValue(forKey key: ObjectIdentifier) {
        let slot: Slot? = lock.withLock { slots.removeValue(forKey: key) }
        withExtendedLifetime(slot) {}
    }

    private func existing(_ key: Key) -> Value? {
        slots[ObjectIdentifier(key)].flatMap { $0.key === key ? $0.value : nil }
    }
}
