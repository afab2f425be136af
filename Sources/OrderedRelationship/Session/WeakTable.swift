import Foundation

/// Keeps a value for each of some objects, without keeping the objects. Any thread can use it.
final class WeakTable<Key: AnyObject, Value>: @unchecked Sendable {
    private struct Slot {
        weak var key: Key?
        let value: Value
    }

    private let lock: NSLock = NSLock()
    private var slots: [ObjectIdentifier: Slot] = [:]
    private var pruningCount: Int = 0

    func value(for key: Key, making make: () -> Value) -> Value {
        if let value = lock.withLock({ existing(key) }) { return value }
        return store(make(), for: key)
    }

    /// Returns the key's value afterwards. Those of keys that are gone are dropped, once the lock is free.
    private func store(_ value: Value, for key: Key) -> Value {
        var old: [ObjectIdentifier: Slot] = [:]
        defer { withExtendedLifetime(old) {} }
        return lock.withLock {
            if let existing = existing(key) { return existing }
            // While there are few, it looks every time, since a value can hold a great many models.
            if slots.count < 64 || slots.count >= pruningCount {
                old = slots
                slots = slots.filter { $0.value.key != nil }
                pruningCount = 2 * slots.count
            }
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
