import Foundation
import SwiftData

/// Passes the saves of every context on to its session. It starts when a program first meets a list.
public enum _ContextObserver {
    /// The position of an entry that has none yet.
    ///
    /// Making a schema reads it. So a program that only deletes items, and never loads an owner, is observed too.
    public static var noKey: String {
        start()
        return ""
    }

    private static let registration: Void = {
        observe(ModelContext.willSave) { (context: ModelContext) in ListSession.of(context).willSave() }
        observe(ModelContext.didSave) { (context: ModelContext) in ListSession.of(context).didSave() }
    }()

    static func start() {
        _ = registration
    }

    private static func observe<Sender: SendableMetatype>(
        _ name: Notification.Name, _ body: @escaping @Sendable (Sender) -> Void
    ) {
        _ = NotificationCenter.default.addObserver(forName: name, object: nil, queue: nil) {
            if let sender = $0.object as? Sender { body(sender) }
        }
    }
}
