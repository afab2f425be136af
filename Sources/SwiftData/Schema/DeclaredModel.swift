/// What a model class says about itself, in the code that `@Model` generates.
public protocol _DeclaredModel: AnyObject, SendableMetatype, _RelationshipType {
    init(_$blank: _Blank)
    static var _$class: _ModelClass { get }
    static func _$declare(in model: _ModelDeclaration)
    func _$read(from row: inout _RowReader)
    static var _objectAccess: _ObjectAccess { get }
}

/// A model class whose superclass is no model. `@Model` can tell a subclass by its having this conformance already.
public protocol _TopmostModel {}

/// Returns an empty slot for the type of a value, which it does not evaluate.
@inlinable public func _emptySlot<Value>(for value: @autoclosure () -> Value) -> Value? { nil }

/// Selects the initializer that the runtime calls before it fills a model from a row.
public struct _Blank {}

/// What a class's description keeps for the layer that manages its objects.
public struct _ObjectAccess {
    /// Returns a model's record, which the model keeps alive.
    let record: (AnyObject) -> Unmanaged<AnyObject>
    /// `persistentModelID`, and the `id` that stands for it.
    let identifierKeyPaths: [AnyKeyPath]

    @usableFromInline
    init(identifierKeyPaths: [AnyKeyPath], record: @escaping (AnyObject) -> Unmanaged<AnyObject>) {
        self.identifierKeyPaths = identifierKeyPaths
        self.record = record
    }
}

/// A type that a relationship can have: a model, an array of models, or an optional of either.
public protocol _RelationshipType {
    static var _shape: _RelationshipShape { get }
    var _holdsModels: Bool { get }
}

/// What a relationship's type says about it.
public struct _RelationshipShape {
    let destination: any _DeclaredModel.Type
    var isToMany: Bool = false
    var isOptional: Bool = false
}

extension _DeclaredModel {
    public static var _shape: _RelationshipShape { _RelationshipShape(destination: Self.self) }

    public var _holdsModels: Bool { true }
}

extension Array: _RelationshipType where Element: _DeclaredModel {
    public static var _shape: _RelationshipShape {
        _RelationshipShape(destination: Element.self, isToMany: true)
    }

    public var _holdsModels: Bool { !isEmpty }
}

extension Optional: _RelationshipType where Wrapped: _RelationshipType {
    public static var _shape: _RelationshipShape {
        var shape: _RelationshipShape = Wrapped._shape
        shape.isOptional = true
        return shape
    }

    public var _holdsModels: Bool { self?._holdsModels ?? false }
}
