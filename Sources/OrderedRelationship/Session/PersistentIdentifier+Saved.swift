import SwiftData

extension PersistentIdentifier {
    /// Whether the model has ever been saved. Until then its identifier names no store.
    var wasSaved: Bool { storeIdentifier != nil }
}

extension PersistentModel {
    /// Whether the model's deletion has been saved, when `isDeleted` is false again, or its context has gone.
    var wasRemoved: Bool { modelContext == nil && persistentModelID.wasSaved }

    /// The same, given the context of the models beside it. If that has gone too, the model can still be read.
    func wasRemoved(from context: @autoclosure () -> ModelContext?) -> Bool {
        wasRemoved && context() != nil
    }
}
