import Foundation

/// Keeps a value for each of some objects, without keeping the objects. Any thread can use it.
///
/// Looking at a weak reference can make this thread the last owner of another thread's object. So nothing is
/// released under the lock, and keys that report their own release are never looked at.
final class WeakTable<Key: AnyObject, Value>: @unchecked Sendable {
    /// A class, since copying a weak reference is slow.
    private final class Slot {
        weak var key: Key?
        let value: Value

        init(key: Key, value: Value) {
            (self.key, self.value) = (key, value)
        }
    }

    private let lock: NSLock = NSLock()
    private let isToldOfReleases: Bool
    private var slots: [ObjectIdentifier: Slot] = [:]
    private var pruningCount: Int = 0

    /// - Parameter isToldOfReleases: Whether ``removeValue(forKey:)`` is called for every key that is released.
    init(isToldOfReleases: Bool = false) {
        self.isToldOfReleases = isToldOfReleases
    }

    func value(for key: Key) -> Value? {
        lock.withLock { existing(key) }
    }

    func value(for key: Key, making make: () -> Value) -> Value {
        if let value = value(for: key) { return value }
        let value: Value = make()
        var held: (slots: [Slot], keys: [Key?]) = ([], [])
        defer { withExtendedLifetime(held) {} }
        return lock.withLock {
            if let existing = existing(key) { return existing }
            // While there are few, it looks every time, since a value can hold a great many models.
            if !isToldOfReleases && (slots.count < 64 || slots.count >= pruningCount) {
                held = (Array(slots.values), slots.values.map(\.key))
                slots = slots.filter { $0.value.key != nil }
                pruningCount = 2 * slots.count
            }
            if let old = slots.updateValue(Slot(key: key, value: value), forKey: ObjectIdentifier(key)) {
                held.slots.append(old)
            }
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
