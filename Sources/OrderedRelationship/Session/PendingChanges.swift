import StoreContract
import SwiftData

/// A context's unsaved insertions and edits. Each answer may have more than was asked for.
struct PendingChanges {
    private let store: (any UnsavedChanges)?
    private var insertedByType: [ObjectIdentifier: [AnyObject]] = [:]
    private var changedByType: [ObjectIdentifier: [AnyObject]] = [:]
    /// The types of the models that are inserted or changed.
    private(set) var types: [Any.Type] = []

    init(in session: ListSession) {
        store = session.services?.unsavedChanges
        if let store {
            types = store.types
            return
        }
        for model in session.context.insertedModelsArray {
            insertedByType[noteType(of: model), default: []].append(model)
        }
        for model in session.context.changedModelsArray {
            changedByType[noteType(of: model), default: []].append(model)
        }
    }

    func inserted(_ type: Any.Type) -> [AnyObject] {
        store?.inserted(type) ?? insertedByType[ObjectIdentifier(type)] ?? []
    }

    /// The models of a property's type that are inserted, or may have had the property set.
    func models(setting keyPath: AnyKeyPath) -> [AnyObject] {
        let root: Any.Type = type(of: keyPath).rootType
        return store?.models(setting: keyPath) ?? inserted(root)
            + (changedByType[ObjectIdentifier(root)] ?? [])
    }

    private mutating func noteType(of model: AnyObject) -> ObjectIdentifier {
        let key = ObjectIdentifier(type(of: model))
        if insertedByType[key] == nil && changedByType[key] == nil { types.append(type(of: model)) }
        return key
    }
}
