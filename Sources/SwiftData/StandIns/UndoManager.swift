import Foundation

/// Records how to take changes back, as Foundation's class of this name does on Apple systems.
///
/// ```swift
/// context.undoManager = UndoManager()
/// song.title = "B"
/// context.undoManager?.undo()
/// ```
///
/// Use it from one thread or actor at a time: that of its context, if it has one.
open class UndoManager: NSObject {
    /// Whether all that is registered during one event is one step.
    ///
    /// An event is a job of the main actor or of a ``ModelActor``, and consecutive calls to an actor can be one job.
    /// Elsewhere it lasts until the next ``undo()``. If this is false, each registration outside a group is a step.
    open var groupsByEvent: Bool = true

    /// The most steps that are kept, or 0 for no limit.
    open var levelsOfUndo: Int = 0 {
        didSet { dropOldSteps() }
    }

    /// Whether ``undo()`` is running.
    open private(set) var isUndoing: Bool = false
    /// Whether ``redo()`` is running.
    open private(set) var isRedoing: Bool = false

    var undoSteps: [UndoGroup] = []
    var redoSteps: [UndoGroup] = []
    /// The outermost comes first.
    var openGroups: [UndoGroup] = []
    /// Whether the outermost group was opened for an event, whose end closes it.
    var isEventOpen: Bool = false
    private var disablingCount: Int = 0

    /// Creates a manager that has no steps.
    public override init() {}

    /// Whether there is a step to undo.
    open var canUndo: Bool { !undoSteps.isEmpty || openGroups.contains { !$0.isEmpty } }
    /// Whether there is a step to redo.
    open var canRedo: Bool { !redoSteps.isEmpty }
    /// How many times ``undo()`` can be called.
    open var undoCount: Int { undoSteps.count + (openGroups.contains { !$0.isEmpty } ? 1 : 0) }
    /// How many times ``redo()`` can be called.
    open var redoCount: Int { redoSteps.count }
    /// How many groups are open, that of the event included.
    open var groupingLevel: Int { openGroups.count }
    /// Whether registrations are recorded.
    open var isUndoRegistrationEnabled: Bool { disablingCount == 0 }

    /// Records how to take a change back. Unless it is called by an undo or a redo, nothing can be redone after it.
    ///
    /// The target is not retained, and the handler is not called once the target is gone.
    public func registerUndo<TargetType: AnyObject>(
        withTarget target: TargetType, handler: @escaping (TargetType) -> Void
    ) {
        guard isUndoRegistrationEnabled else { return }
        let isAlone: Bool = openGroups.isEmpty && !groupsByEvent
        if isAlone { openGroup() } else { openEventIfNeeded() }
        openGroups.last?.members.append(.action(UndoAction(target, handler)))
        if !isUndoing && !isRedoing { _ = exchange(&redoSteps, with: []) }
        if isAlone { closeGroup() }
    }

    /// Starts a group, whose registrations are undone together. Groups can nest.
    open func beginUndoGrouping() {
        openEventIfNeeded()
        post(.NSUndoManagerCheckpoint)
        openGroup()
    }

    /// Ends the group that was started last.
    open func endUndoGrouping() {
        precondition(
            !openGroups.isEmpty, "endUndoGrouping() was called with no matching beginUndoGrouping().")
        post(.NSUndoManagerCheckpoint)
        closeGroup()
    }

    /// Ends the event's group, and takes back the last step. Any other group must have been ended.
    open func undo() {
        if openGroups.count == 1 && !isUndoing && !isRedoing { closeGroup() }
        precondition(openGroups.isEmpty, "undo() was called inside a group. Call endUndoGrouping() first.")
        undoNestedGroup()
    }

    /// Takes back the group that was ended last, even if that is inside one that is still open.
    open func undoNestedGroup() {
        precondition(!isUndoing && !isRedoing, "An undo or a redo cannot start another.")
        post(.NSUndoManagerCheckpoint)
        guard let step = openGroups.isEmpty ? undoSteps.popLast() : openGroups.last?.popNestedGroup() else {
            return
        }
        post(.NSUndoManagerWillUndoChange)
        isUndoing = true
        if let inverse = run(step) { redoSteps.append(inverse) }
        isUndoing = false
        post(.NSUndoManagerDidUndoChange)
    }

    /// Makes again the step that was undone last.
    open func redo() {
        precondition(!isUndoing && !isRedoing, "An undo or a redo cannot start another.")
        endEvent()
        post(.NSUndoManagerCheckpoint)
        guard let step = redoSteps.popLast() else { return }
        post(.NSUndoManagerWillRedoChange)
        isRedoing = true
        if let inverse = run(step) { file(inverse) }
        isRedoing = false
        post(.NSUndoManagerDidRedoChange)
    }

    /// Ignores registrations until a matching ``enableUndoRegistration()``.
    open func disableUndoRegistration() {
        disablingCount += 1
    }

    /// Takes back one call of ``disableUndoRegistration()``.
    open func enableUndoRegistration() {
        precondition(
            disablingCount > 0,
            "enableUndoRegistration() was called with no matching disableUndoRegistration().")
        disablingCount -= 1
    }

    /// Forgets every step, and enables registration.
    open func removeAllActions() {
        removeActions { _ in true }
        undoSteps = []
        redoSteps = []
        disablingCount = 0
        endEvent()
    }

    /// Forgets what was registered for one target.
    open func removeAllActions(withTarget target: Any) {
        let identity = ObjectIdentifier(target as AnyObject)
        removeActions { $0.target == identity }
    }

    /// The name of the step that ``undo()`` would take back, or the empty string.
    open var undoActionName: String { currentStep?.name ?? "" }
    /// The name of the step that ``redo()`` would make again, or the empty string.
    open var redoActionName: String { redoSteps.last?.name ?? "" }
    /// The title of an Undo command, such as "Undo Move".
    open var undoMenuItemTitle: String { undoMenuTitle(forUndoActionName: undoActionName) }
    /// The title of a Redo command, such as "Redo Move".
    open var redoMenuItemTitle: String { redoMenuTitle(forUndoActionName: redoActionName) }

    /// Names the step of this event or group. If there is neither, it names the last step.
    open func setActionName(_ actionName: String) {
        guard isUndoRegistrationEnabled else { return }
        openEventIfNeeded()
        currentStep?.name = actionName
    }

    /// Returns the title of an Undo command, in English.
    open func undoMenuTitle(forUndoActionName actionName: String) -> String {
        actionName.isEmpty ? "Undo" : "Undo \(actionName)"
    }

    /// Returns the title of a Redo command, in English.
    open func redoMenuTitle(forUndoActionName actionName: String) -> String {
        actionName.isEmpty ? "Redo" : "Redo \(actionName)"
    }

    private var currentStep: UndoGroup? {
        isUndoing || isRedoing ? openGroups.last : openGroups.first ?? undoSteps.last
    }
}
