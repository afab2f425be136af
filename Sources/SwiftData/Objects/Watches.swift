import StoreContract

/// A context's watches. Each has a bit, which the models that it watches carry, so a change costs no look-up.
final class Watches {
    @exclusivity(unchecked) private var slots: [Watch?] = []

    func make(on mask: PropertyMask, of modelClass: _ModelClass, in workspace: Workspace) -> Watch? {
        let slot: Int = slots.firstIndex { $0 == nil } ?? slots.count
        guard slot < UInt64.bitWidth else { return nil }
        if slot == slots.count { slots.append(nil) }
        slots[slot] = Watch(
            slot: slot, mask: mask.union(.deletion), modelClass: modelClass, workspace: workspace)
        return slots[slot]
    }

    /// A bit can outlast its watch, and its context. The slot's next watch then hears of a change too many, which is safe.
    func noteChange(of record: _ModelRecord, _ mask: PropertyMask, isFromOutside: Bool = false) {
        var bits: UInt64 = record.watchBits
        while bits != 0 {
            let slot: Int = bits.trailingZeroBitCount
            if slot < slots.count, let watch = slots[slot], watch.modelClass === record.modelClass,
                !watch.mask.isDisjoint(with: mask)
            {
                watch.noteChange(isFromOutside: isFromOutside)
            }
            bits &= bits - 1
        }
    }

    func noteChangeOfAll() {
        for watch in slots { watch?.noteChange(isFromOutside: true) }
    }

    fileprivate func free(_ slot: Int) {
        slots[slot] = nil
    }
}

/// A ``ModelWatch``. Observation knows it as a model that has one property.
final class Watch: ModelWatch {
    @exclusivity(unchecked) var isPaused: Bool = false
    fileprivate let mask: PropertyMask
    fileprivate let modelClass: _ModelClass
    private let slot: Int
    /// It is held until ``end()``: a weak reference would slow every retain of it.
    @exclusivity(unchecked) private var workspace: Workspace?
    @exclusivity(unchecked) private var isSet: Bool = false
    @exclusivity(unchecked) private var observers: ModelObservers?

    fileprivate init(slot: Int, mask: PropertyMask, modelClass: _ModelClass, workspace: Workspace) {
        self.slot = slot
        self.mask = mask
        self.modelClass = modelClass
        self.workspace = workspace
    }

    var hasChanged: Bool {
        guard let workspace else { return true }
        if observers == nil && workspace.probe.hasSeenTracking {
            let new = ModelObservers()
            observers = new
            workspace.observerRegistry.add(new, of: modelClass, mask)
        }
        observers?.access(PropertyMask.deletionIndex)
        workspace.catchUp()
        return isSet
    }

    var isObserved: Bool { observers != nil }

    func add(_ model: AnyObject) {
        modelClass.withRecord(of: model) { $0.watchBits |= 1 << UInt64(slot) }
    }

    func remove(_ model: AnyObject) {
        modelClass.withRecord(of: model) { $0.watchBits &= ~(1 << UInt64(slot)) }
    }

    func reset() {
        isSet = false
    }

    func end() {
        guard let workspace else { return }
        self.workspace = nil
        workspace.watches.free(slot)
        guard let observers else { return }
        // Its observers would hear nothing more, so they must read again.
        workspace.observerRegistry.remove(observers)
        if !workspace.isClosed { Callbacks.post(ChangeNotice(observers, .deletion)) }
    }

    /// A change that another context has committed counts even during a pause.
    fileprivate func noteChange(isFromOutside: Bool) {
        if isFromOutside || !isPaused { isSet = true }
        Callbacks.post(observers.map { ChangeNotice($0, .deletion) })
    }
}
