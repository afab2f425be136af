import Observation

/// What views depend on where the store announces nothing that would refresh them.
final class ListSignals: Observable {
    enum Signal {
        /// Any edit or save. It is for what is read without reading an owner's relationship: pages, lists with no
        /// owner, and outlines.
        case anyEdit
        /// A change to some list that its owner's relationship does not announce, such as a deletion. Every read
        /// depends on this where the store does not announce every change.
        case unannouncedChange
    }

    private let registrar = ObservationRegistrar()
    private var edits: Void { () }
    private var unannouncedChanges: Void { () }
    /// Until something has depended on a signal, sending it is skipped.
    private var isWanted: (anyEdit: Bool, unannouncedChange: Bool) = (false, false)

    /// Makes the view that is being drawn depend on a signal.
    func depend(on signal: Signal) {
        switch signal {
        case .anyEdit:
            isWanted.anyEdit = true
            registrar.access(self, keyPath: \.edits)
        case .unannouncedChange:
            isWanted.unannouncedChange = true
            registrar.access(self, keyPath: \.unannouncedChanges)
        }
    }

    /// An unannounced change counts as an edit too.
    func send(_ signal: Signal) {
        if signal == .unannouncedChange && isWanted.unannouncedChange {
            isWanted.unannouncedChange = false
            registrar.withMutation(of: self, keyPath: \.unannouncedChanges) {}
        }
        guard isWanted.anyEdit else { return }
        isWanted.anyEdit = false
        registrar.withMutation(of: self, keyPath: \.edits) {}
    }
}
