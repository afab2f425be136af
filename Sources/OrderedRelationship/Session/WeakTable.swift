import StoreContract

/// Keeps a value for each of some objects, without keeping the objects. Any thread can use it.
///
/// Looking at a weak reference can make this thread the last owner of another thread's object. So nothing is
/// released under the lock, and keys that report their own release are never looked at.
final class WeakTable<Key: AnyObject, Value>: Sendable {
    /// A class, since copying a weak reference is slow.
    private final class Slot {
        weak var key: Key?
        let value: Value

        init(key: Key, value: Value) {
            self.key = key
            self.value = value
        }
    }

    private struct State {
        var slots: [ObjectIdentifier: Slot] = [:]
        var pruningCount: Int = 0

        func value(for key: Key) -> Value? {
            slots[ObjectIdentifier(key)].flatMap { $0.key === key ? $0.value : nil }
        }
    }

    private let state = Locked(State())
    private let isToldOfReleases: Bool

    /// - Parameter isToldOfReleases: Whether ``removeValue(forKey:)`` is called for every key that is released.
    init(isToldOfReleases: Bool = false) {
        self.isToldOfReleases = isToldOfReleases
    }

    func value(for key: Key) -> Value? {
        state.withLock { $0.value(for: key) }
    }

    func value(for key: Key, making make: () -> Value) -> Value {
        if let value = value(for: key) { return value }
        let value: Value = make()
        var held: (slots: [Slot], keys: [Key?]) = ([], [])
        defer { withExtendedLifetime(held) {} }
        return state.withLock { state in
            if let existing = state.value(for: key) { return existing }
            // While there are few, it looks every time, since a value can hold a great many models.
            if !isToldOfReleases && (state.slots.count < 64 || state.slots.count >= state.pruningCount) {
                held = (Array(state.slots.values), state.slots.values.map(\.key))
                state.slots = state.slots.filter { $0.value.key != nil }
                state.pruningCount = 2 * state.slots.count
            }
            if let old = state.slots.updateValue(Slot(key: key, value: value), forKey: ObjectIdentifier(key))
            {
                held.slots.append(old)
            }
            return value
        }
    }

    /// Takes out the value of a key that is being released.
    func removeValue(forKey key: ObjectIdentifier) {
        let slot: Slot? = state.withLock { $0.slots.removeValue(forKey: key) }
        withExtendedLifetime(slot) {}
    }
}
