import StoreContract
import SwiftData

/// A context's unsaved insertions and edits. Each answer may have more than was asked for.
struct PendingChanges {
    private let store: (any UnsavedChanges)?
    private var inserted: [AnyObject] = []
    private var changed: [AnyObject] = []
    /// One model of each class among those that are inserted or changed.
    let samples: [AnyObject]

    init(in session: ListSession) {
        store = session.services?.unsavedChanges
        if store == nil {
            inserted = session.context.insertedModelsArray
            changed = session.context.changedModelsArray
        }
        var seen: Set<ObjectIdentifier> = []
        samples =
            store?.samples
            ?? (inserted + changed).filter { seen.insert(ObjectIdentifier(type(of: $0))).inserted }
    }

    /// The inserted models of a class and its subclasses, in the order of their insertion.
    func inserted(_ type: Any.Type) -> [AnyObject] {
        store?.inserted(type) ?? models(of: type, among: inserted)
    }

    /// The models of a property's type that are inserted, or may have had the property set.
    func models(setting keyPath: AnyKeyPath) -> [AnyObject] {
        store?.models(setting: keyPath) ?? models(of: type(of: keyPath).rootType, among: inserted + changed)
    }

    private func models(of wanted: Any.Type, among models: [AnyObject]) -> [AnyObject] {
        guard let wanted = wanted as? any PersistentModel.Type else { return [] }
        let types: [Any.Type] = samples.map { type(of: $0) }.filter { wanted.includes($0) }
        return types.isEmpty ? [] : models.filter { model in types.contains { $0 == type(of: model) } }
    }
}
