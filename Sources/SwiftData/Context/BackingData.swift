/// A model's persisted values, by key path.
///
/// Here a model holds its own values, so its backing data only forwards to it.
public protocol BackingData<Model> {
    /// The model's class.
    associatedtype Model: PersistentModel

    /// The model's identity in its store.
    var persistentModelID: PersistentIdentifier? { get }

    /// Returns the value of a persisted property.
    func getValue<Value>(forKey: KeyPath<Model, Value>) -> Value

    /// Sets a persisted property.
    func setValue<Value>(forKey: KeyPath<Model, Value>, to newValue: Value)
}

extension BackingData {
    /// Returns the value of a transformable attribute.
    public func getTransformableValue<Value>(forKey: KeyPath<Model, Value>) -> Value {
        getValue(forKey: forKey)
    }

    /// Sets a transformable attribute.
    public func setTransformableValue<Value>(forKey: KeyPath<Model, Value>, to newValue: Value) {
        setValue(forKey: forKey, to: newValue)
    }
}

/// The type of a to-many relationship: an array of models, or an optional one.
public protocol RelationshipCollection {
    /// The models' class.
    associatedtype PersistentElement: PersistentModel
}

extension Array: RelationshipCollection where Element: PersistentModel {
    /// The models' class.
    public typealias PersistentElement = Element
}

extension Optional: RelationshipCollection where Wrapped: Sequence, Wrapped.Element: PersistentModel {
    /// The models' class.
    public typealias PersistentElement = Wrapped.Element
}

extension PersistentModel {
    /// The model's persisted values.
    public var persistentBackingData: any BackingData<Self> { ModelBacking(model: self) }

    /// Returns the value of a persisted property, as its getter does.
    public func getValue<Value>(forKey: KeyPath<Self, Value>) -> Value {
        self[keyPath: forKey]
    }

    /// Sets a persisted property, as its setter does.
    ///
    /// - Precondition: The key path is that of a persisted property.
    public func setValue<Value>(forKey: KeyPath<Self, Value>, to newValue: Value) {
        guard let writable = forKey as? ReferenceWritableKeyPath<Self, Value> else {
            preconditionFailure("\(forKey) is not a persisted property that can be set.")
        }
        self[keyPath: writable] = newValue
    }

    /// Returns the value of a transformable attribute.
    public func getTransformableValue<Value>(forKey: KeyPath<Self, Value>) -> Value {
        getValue(forKey: forKey)
    }

    /// Sets a transformable attribute.
    public func setTransformableValue<Value>(forKey: KeyPath<Self, Value>, to newValue: Value) {
        setValue(forKey: forKey, to: newValue)
    }
}

private struct ModelBacking<Model: PersistentModel>: BackingData {
    let model: Model

    var persistentModelID: PersistentIdentifier? { model.persistentModelID }

    func getValue<Value>(forKey: KeyPath<Model, Value>) -> Value {
        model.getValue(forKey: forKey)
    }

    func setValue<Value>(forKey: KeyPath<Model, Value>, to newValue: Value) {
        model.setValue(forKey: forKey, to: newValue)
    }
}
