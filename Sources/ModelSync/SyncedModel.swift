import SwiftData

/// A model that tells sync more than its schema does. Both properties are optional.
///
/// ```swift
/// extension Playlist: SyncedModel {
///     static var syncIdentity: [PartialKeyPath<Playlist>] { [\.role] }
/// }
/// ```
///
/// Only ``SyncEngine`` reads these. CloudKit has nothing like them.
public protocol SyncedModel: PersistentModel, _GroupedModel {
    /// The class that declares the conformance. Swift infers it.
    associatedtype SyncedClass = Self

    /// The attributes that identify a model across devices.
    ///
    /// Models that have the same values in all of them become one, which has the relationships of both. A model
    /// that has `nil` or an empty string in one has no identity. Set them before the first save, and leave them.
    static var syncIdentity: [PartialKeyPath<SyncedClass>] { get }

    /// Groups of attributes and to-one relationships, each of which comes whole from one device.
    ///
    /// Use one where the values make sense only together, as a latitude and a longitude do.
    static var syncGroups: [[PartialKeyPath<SyncedClass>]] { get }
}

extension SyncedModel {
    /// No attributes: each insert makes a model of its own.
    public static var syncIdentity: [PartialKeyPath<SyncedClass>] { [] }

    /// No groups: each field merges by itself.
    public static var syncGroups: [[PartialKeyPath<SyncedClass>]] { [] }

    /// The groups, as a context reads them.
    public static var _groups: [[AnyKeyPath]] { syncGroups }
}
