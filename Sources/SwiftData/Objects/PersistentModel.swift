import Observation

/// A class whose instances a ``ModelContext`` saves. Conform with ``Model()``, never by hand.
///
/// Names that start with an underscore are for the code that the macro generates.
public protocol PersistentModel: AnyObject, Observable, Hashable, Identifiable, SendableMetatype,
    _DeclaredModel, _RelationshipValue
{
    var _$record: _ModelRecord { get }
}

extension PersistentModel {
    /// The model's identity in its store. It is temporary until the first save.
    public var persistentModelID: PersistentIdentifier { node.identifier }

    /// The same as ``persistentModelID``, unless the model declares an `id` of its own.
    public var id: PersistentIdentifier { persistentModelID }

    /// Whether the model is inserted, changed or deleted, and not yet saved.
    public var hasChanges: Bool {
        _$record.life == .inserted || _$record.life.awaitsDeletion || _$record.isListedAsChanged
    }

    /// Whether the next save deletes the model, or another context has deleted it.
    @inlinable public var isDeleted: Bool { _$record.readIsDeleted(self) }

    /// Returns whether two models are the same instance.
    public static func == (lhs: Self, rhs: Self) -> Bool {
        lhs === rhs
    }

    /// Hashes the instance's identity.
    public func hash(into hasher: inout Hasher) {
        hasher.combine(ObjectIdentifier(self))
    }

    // Compiled with the model's own class, the closure is one load.
    @inlinable public static var _objectAccess: _ObjectAccess {
        _ObjectAccess(identifierKeyPaths: _$identifierKeyPaths) {
            .passUnretained(unsafeDowncast($0, to: Self.self)._$record)
        }
    }

    @usableFromInline static var _$identifierKeyPaths: [AnyKeyPath] {
        let id: KeyPath<Self, PersistentIdentifier> = \.id
        return [\Self.persistentModelID, id]
    }

    var node: Node {
        let node = Node(model: self, record: _$record)
        if node.record.isUnprepared { node.prepare() }
        return node
    }
}
