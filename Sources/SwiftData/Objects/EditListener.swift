/// Something that follows a context's unsaved changes, on the context's own thread.
///
/// The calls come in the middle of an operation, so they must run none of the user's code.
protocol EditListener: AnyObject {
    /// With no index, the model was inserted or deleted, or its deletion was taken back.
    func didEdit(_ node: Node, _ index: Int?)
    /// The changes were saved, or rolled back.
    func didSettle()
    /// A save has taken a model out of the context. A cascade may have done that, with no edit of the model.
    func didRemove(_ node: Node)
}

extension EditListener {
    func didRemove(_ node: Node) {}
}

/// A context's edit listeners. It does not keep them.
struct EditListeners {
    private struct Slot {
        weak var listener: (any EditListener)?
    }

    private var slots: [Slot] = []

    var isEmpty: Bool { slots.isEmpty }

    mutating func add(_ listener: any EditListener) {
        slots = slots.filter { $0.listener != nil } + [Slot(listener: listener)]
    }

    func tell(_ body: (any EditListener) -> Void) {
        Callbacks.deferring {
            for slot in slots { slot.listener.map(body) }
        }
    }
}
