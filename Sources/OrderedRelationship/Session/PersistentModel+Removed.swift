import StoreContract
import SwiftData

extension PersistentIdentifier {
    /// Whether the model has ever been saved. Until then its identifier names no store.
    var wasSaved: Bool { storeIdentifier != nil }
}

extension PersistentModel {
    /// Whether the model's deletion has been saved, when `isDeleted` is false again and it has no context.
    ///
    /// A model whose context has been released looks the same on Apple's store, but can still be read.
    var wasRemoved: Bool { wasRemoved(from: nil) }

    /// The same, given the context of the models beside it.
    func wasRemoved(from context: @autoclosure () -> ModelContext?) -> Bool {
        guard modelContext == nil, persistentModelID.wasSaved else { return false }
        let services: (any ContextServices.Type)? =
            (ModelContext.self as Any.Type) as? any ContextServices.Type
        return services?.wasRemoved(self) ?? (context() != nil || LastContexts.context(of: self) != nil)
    }
}

/// The context that each owner of a list was last seen in. An owner that has left a living context was deleted.
enum LastContexts {
    private final class Slot {
        weak var context: ModelContext?
    }

    private static let byOwner = WeakTable<AnyObject, Slot>()

    static func note(_ context: ModelContext, for owners: [AnyObject]) {
        for owner in owners { byOwner.value(for: owner, making: Slot.init).context = context }
    }

    static func context(of owner: AnyObject) -> ModelContext? {
        byOwner.value(for: owner)?.context
    }
}
