import Foundation
import SwiftData

/// Tells a context's session of each undo and redo.
final class UndoListener {
    /// An undo manager posts on the thread that it is used on, which is its context's.
    private struct Target: @unchecked Sendable {
        weak var context: ModelContext?
    }

    private weak var manager: AnyObject?
    private var observers: [any NSObjectProtocol] = []

    deinit {
        stop()
    }

    /// Listens to the undo manager that a context has now.
    func listen(to context: ModelContext) {
        guard let present = context.undoManager, present !== manager else { return }
        stop()
        manager = present
        let target = Target(context: context)
        observers = [Notification.Name.NSUndoManagerDidUndoChange, .NSUndoManagerDidRedoChange].map {
            NotificationCenter.default.addObserver(forName: $0, object: present, queue: nil) { _ in
                target.context.map(ListSession.of)?.didUndo()
            }
        }
    }

    private func stop() {
        for observer in observers { NotificationCenter.default.removeObserver(observer) }
    }
}
