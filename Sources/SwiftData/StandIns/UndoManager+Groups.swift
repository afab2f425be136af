import Foundation
import StoreContract

// Opening, closing and running groups.
extension UndoManager {
    /// Adds an action to the last step, for a change that follows from it. What can be redone stays.
    func amendLastStep<Target: AnyObject>(withTarget target: Target, handler: @escaping (Target) -> Void) {
        let isRecording: Bool = isUndoing || isRedoing || openGroups.contains { !$0.isEmpty }
        (isRecording ? openGroups.last : undoSteps.last)?.members.append(.action(UndoAction(target, handler)))
    }

    /// Closes the event's group. One that the user has left open inside it keeps it open until a later event.
    func endEvent() {
        if isEventOpen && openGroups.count == 1 && !isUndoing && !isRedoing { closeGroup() }
    }

    func openEventIfNeeded() {
        guard groupsByEvent, openGroups.isEmpty else { return }
        isEventOpen = true
        openGroup()
        scheduleEndOfEvent()
    }

    func openGroup() {
        openGroups.append(UndoGroup())
        post(.NSUndoManagerDidOpenUndoGroup)
    }

    func closeGroup() {
        post(.NSUndoManagerWillCloseUndoGroup)
        guard let group = openGroups.popLast() else { return }
        let isEvent: Bool = isEventOpen && openGroups.isEmpty
        if isEvent { isEventOpen = false }
        // Only a group that the user began is a step when it is empty.
        if !isEvent || !group.members.isEmpty {
            if openGroups.isEmpty && group.isEmpty { _ = exchange(&redoSteps, with: []) }
            file(group)
        }
        if isEventOpen && openGroups.count == 1 { scheduleEndOfEvent() }
        post(.NSUndoManagerDidCloseUndoGroup)
    }

    /// Puts a finished group into the one around it, or makes it a step.
    func file(_ group: UndoGroup) {
        if let outer = openGroups.last { return outer.members.append(.group(group)) }
        undoSteps.append(group)
        dropOldSteps()
    }

    /// Runs a step's actions, the last first. Returns what they registered, or `nil` if they cannot be taken back.
    func run(_ step: UndoGroup) -> UndoGroup? {
        let inverse = UndoGroup()
        let depth: Int = openGroups.count
        inverse.name = step.name
        openGroups.append(inverse)
        step.run()
        precondition(openGroups.count == depth + 1, "An undo handler must end the groups that it begins.")
        openGroups.removeLast()
        return inverse.isEmpty && !step.isEmpty ? nil : inverse
    }

    func removeActions(where isRemoved: (UndoAction) -> Bool) {
        // Releasing an action can run any code, so none is released while an array is being changed.
        var removed: [UndoAction] = []
        for group in openGroups { _ = group.remove(where: isRemoved, into: &removed) }
        undoSteps = undoSteps.filter { !$0.remove(where: isRemoved, into: &removed) }
        redoSteps = redoSteps.filter { !$0.remove(where: isRemoved, into: &removed) }
        withExtendedLifetime(removed) {}
    }

    func dropOldSteps() {
        guard levelsOfUndo > 0 else { return }
        _ = exchange(&undoSteps, with: undoSteps.suffix(levelsOfUndo))
        _ = exchange(&redoSteps, with: redoSteps.suffix(levelsOfUndo))
    }

    func post(_ name: Notification.Name) {
        NotificationCenter.default.post(name: name, object: self)
    }

    private func scheduleEndOfEvent() {
        guard MainQueue.isCurrent, let event = openGroups.first, !event.isEndScheduled else { return }
        event.isEndScheduled = true
        // The manager is in use on the main queue, and that is where the block runs.
        nonisolated(unsafe) weak let manager: UndoManager? = self
        nonisolated(unsafe) weak let scheduled: UndoGroup? = event
        DispatchQueue.main.async {
            scheduled?.isEndScheduled = false
            if manager?.openGroups.first === scheduled { manager?.endEvent() }
        }
    }
}

// swift-format-ignore: AlwaysUseLowerCamelCase
extension Notification.Name {
    /// Posted by an ``UndoManager`` before it begins or ends a group, undoes or redoes.
    public static let NSUndoManagerCheckpoint = Self("NSUndoManagerCheckpointNotification")
    /// Posted by an ``UndoManager`` before it undoes a step.
    public static let NSUndoManagerWillUndoChange = Self("NSUndoManagerWillUndoChangeNotification")
    /// Posted by an ``UndoManager`` after it has undone a step.
    public static let NSUndoManagerDidUndoChange = Self("NSUndoManagerDidUndoChangeNotification")
    /// Posted by an ``UndoManager`` before it redoes a step.
    public static let NSUndoManagerWillRedoChange = Self("NSUndoManagerWillRedoChangeNotification")
    /// Posted by an ``UndoManager`` after it has redone a step.
    public static let NSUndoManagerDidRedoChange = Self("NSUndoManagerDidRedoChangeNotification")
    /// Posted by an ``UndoManager`` after it has opened a group.
    public static let NSUndoManagerDidOpenUndoGroup = Self("NSUndoManagerDidOpenUndoGroupNotification")
    /// Posted by an ``UndoManager`` before it closes a group.
    public static let NSUndoManagerWillCloseUndoGroup = Self(
        "NSUndoManagerWillCloseUndoGroupNotification")
    /// Posted by an ``UndoManager`` after it has closed a group.
    public static let NSUndoManagerDidCloseUndoGroup = Self(
        "NSUndoManagerDidCloseUndoGroupNotification")
}
