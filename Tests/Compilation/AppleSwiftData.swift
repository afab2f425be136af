// The part of Apple's SwiftData, as iOS 17 has it, that the list, its tests, the demo and the example may use.
// CI compiles them against this file and AppleMacros, in place of the Linux module. It is never linked or run.
//
// Add a declaration only after finding it, available on iOS 17, in the SDK's SwiftData.swiftinterface.

import Foundation
@_exported import Observation

// MARK: Macros

@attached(
    member, conformances: Observable, PersistentModel, Sendable,
    names: named(init), named(schemaMetadata), named(persistentBackingData), named(access),
    named(withMutation), named(_$backingData), named(_$observationRegistrar), named(_SwiftDataNoType))
@attached(memberAttribute)
@attached(extension, conformances: Observable, PersistentModel, Sendable)
public macro Model() = #externalMacro(module: "AppleMacros", type: "ModelMacro")

@attached(accessor, names: named(init), named(get), named(set))
@attached(peer, names: prefixed(`_`))
public macro _PersistedProperty() = #externalMacro(module: "AppleMacros", type: "PersistedPropertyMacro")

@attached(peer)
public macro Attribute(_ options: Schema.Attribute.Option..., originalName: String? = nil) =
    #externalMacro(module: "AppleMacros", type: "MarkerMacro")

@attached(peer)
public macro Relationship(
    deleteRule: Schema.Relationship.DeleteRule = .nullify, minimumModelCount: Int? = 0,
    maximumModelCount: Int? = 0, originalName: String? = nil, inverse: AnyKeyPath? = nil
) = #externalMacro(module: "AppleMacros", type: "MarkerMacro")

@attached(peer)
public macro Transient() = #externalMacro(module: "AppleMacros", type: "MarkerMacro")

// MARK: Models

public protocol PersistentModel: AnyObject, Observable, Hashable, Identifiable, SendableMetatype {
    associatedtype Root: PersistentModel = Self

    static var schemaMetadata: [Schema.PropertyMetadata] { get }
    var persistentBackingData: any BackingData<Self> { get set }
    init(backingData: any BackingData<Self>)
}

extension PersistentModel {
    public var modelContext: ModelContext? { fatalError() }
    public var persistentModelID: PersistentIdentifier { fatalError() }
    public var id: PersistentIdentifier { fatalError() }
    public var hasChanges: Bool { fatalError() }
    public var isDeleted: Bool { fatalError() }
    public static func == (lhs: Self, rhs: Self) -> Bool { fatalError() }
    public func hash(into hasher: inout Hasher) {}

    public static func createBackingData<P: PersistentModel>() -> some BackingData<P> { Backing<P>() }

    @_disfavoredOverload public func getValue<V: Decodable>(forKey: KeyPath<Self, V>) -> V { fatalError() }
    public func getValue<V: PersistentModel>(forKey: KeyPath<Self, V>) -> V { fatalError() }
    public func getValue<V: PersistentModel>(forKey: KeyPath<Self, V?>) -> V? { nil }
    public func getValue<V: RelationshipCollection>(forKey: KeyPath<Self, V>) -> V { fatalError() }

    @_disfavoredOverload public func setValue<V: Encodable>(forKey: KeyPath<Self, V>, to newValue: V) {}
    public func setValue<V: PersistentModel>(forKey: KeyPath<Self, V>, to newValue: V) {}
    public func setValue<V: PersistentModel>(forKey: KeyPath<Self, V?>, to newValue: V?) {}
    public func setValue<V: RelationshipCollection>(forKey: KeyPath<Self, V>, to newValue: V) {}
}

public protocol BackingData<Model> {
    associatedtype Model: PersistentModel
}

extension BackingData {
    // These two, and `Root`, are of iOS 26. Only the expansion of a subclass uses them.
    public func _generateCurrentClassBackingData<C: PersistentModel>() -> any BackingData<C> { fatalError() }
    public func _superClassBackingData<S: PersistentModel>(of: any PersistentModel.Type) -> any BackingData<S>
    { fatalError() }

    @_disfavoredOverload public func setValue<V: Encodable>(forKey: KeyPath<Model, V>, to newValue: V) {}
    public func setValue<V: PersistentModel>(forKey: KeyPath<Model, V>, to newValue: V) {}
    public func setValue<V: PersistentModel>(forKey: KeyPath<Model, V?>, to newValue: V?) {}
    public func setValue<V: RelationshipCollection>(forKey: KeyPath<Model, V>, to newValue: V) {}
}

private struct Backing<Model: PersistentModel>: BackingData {}

public protocol RelationshipCollection {
    associatedtype PersistentElement: PersistentModel
}

extension Array: RelationshipCollection where Element: PersistentModel {
    public typealias PersistentElement = Element
}

extension Optional: RelationshipCollection where Wrapped: Sequence, Wrapped.Element: PersistentModel {
    public typealias PersistentElement = Wrapped.Element
}

public struct PersistentIdentifier: Hashable, Identifiable, Comparable, Codable, Sendable {
    public struct ID: Hashable, Sendable {}

    public var id: ID { fatalError() }
    public var entityName: String { fatalError() }
    public var storeIdentifier: String? { fatalError() }
    public static func < (lhs: Self, rhs: Self) -> Bool { fatalError() }
}

// MARK: Containers and contexts

public struct ModelConfiguration: Hashable, Sendable {
    public struct CloudKitDatabase: Sendable {
        public static var automatic: Self { fatalError() }
        public static var none: Self { fatalError() }
    }

    public var url: URL { fatalError() }
    public init(isStoredInMemoryOnly: Bool = false) {}
    public init(
        _ name: String? = nil, schema: Schema? = nil, isStoredInMemoryOnly: Bool = false,
        allowsSave: Bool = true, cloudKitDatabase: CloudKitDatabase = .automatic
    ) {}
    public init(
        _ name: String? = nil, schema: Schema? = nil, url: URL, allowsSave: Bool = true,
        cloudKitDatabase: CloudKitDatabase = .automatic
    ) {}
}

public class ModelContainer: Equatable, @unchecked Sendable {
    public var schema: Schema { fatalError() }
    public var configurations: Set<ModelConfiguration> = []
    @MainActor public var mainContext: ModelContext { fatalError() }
    public init(
        for forTypes: any PersistentModel.Type..., migrationPlan: (any SchemaMigrationPlan.Type)? = nil,
        configurations: ModelConfiguration...
    ) throws {}
    public init(
        for givenSchema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)? = nil,
        configurations: ModelConfiguration...
    ) throws {}
    public init(
        for givenSchema: Schema, migrationPlan: (any SchemaMigrationPlan.Type)? = nil,
        configurations: [ModelConfiguration]
    ) throws {}
    public static func == (lhs: ModelContainer, rhs: ModelContainer) -> Bool { fatalError() }
}

// Foundation's, on Apple systems. Current SDKs isolate it to the main actor, so the list code calls none of it.
@MainActor public class UndoManager {
    public var groupsByEvent: Bool = true
    public var canUndo: Bool { false }
    public var canRedo: Bool { false }
    public init() {}
    public func beginUndoGrouping() {}
    public func endUndoGrouping() {}
    public func undo() {}
    public func redo() {}
    public func removeAllActions() {}
}

// These are Foundation's too.
// swift-format-ignore: AlwaysUseLowerCamelCase
extension Notification.Name {
    public static var NSUndoManagerDidUndoChange: Self { fatalError() }
    public static var NSUndoManagerDidRedoChange: Self { fatalError() }
}

public class ModelContext: Equatable, SendableMetatype {
    public enum NotificationKey: String {
        case insertedIdentifiers, updatedIdentifiers, deletedIdentifiers, invalidatedAllIdentifiers
    }

    public static var willSave: Notification.Name { fatalError() }
    public static var didSave: Notification.Name { fatalError() }
    public var undoManager: UndoManager?
    public var autosaveEnabled: Bool = true
    public var container: ModelContainer { fatalError() }
    public var hasChanges: Bool { false }
    public var insertedModelsArray: [any PersistentModel] { [] }
    public var changedModelsArray: [any PersistentModel] { [] }
    public var deletedModelsArray: [any PersistentModel] { [] }

    public init(_ container: ModelContainer) {}
    public func model(for persistentModelID: PersistentIdentifier) -> any PersistentModel { fatalError() }
    public func registeredModel<T: PersistentModel>(for persistentModelID: PersistentIdentifier) -> T? { nil }
    public func fetch<T>(_ descriptor: FetchDescriptor<T>) throws -> [T] { [] }
    public func fetchCount<T>(_ descriptor: FetchDescriptor<T>) throws -> Int { 0 }
    public func fetchIdentifiers<T>(_ descriptor: FetchDescriptor<T>) throws -> [PersistentIdentifier] { [] }
    public func insert<T: PersistentModel>(_ model: T) {}
    public func delete<T: PersistentModel>(_ model: T) {}
    public func delete<T: PersistentModel>(model: T.Type, where predicate: Predicate<T>? = nil) throws {}
    public func processPendingChanges() {}
    public func transaction(block: () throws -> Void) throws {}
    public func save() throws {}
    public func rollback() {}
    public static func == (lhs: ModelContext, rhs: ModelContext) -> Bool { fatalError() }
}

@available(*, unavailable)
extension ModelContext: @unchecked Sendable {}

public struct FetchDescriptor<T: PersistentModel> {
    public var predicate: Predicate<T>?
    public var sortBy: [SortDescriptor<T>] = []
    public var fetchLimit: Int?
    public var fetchOffset: Int?
    public var includePendingChanges: Bool = true
    public var propertiesToFetch: [PartialKeyPath<T>] = []
    public var relationshipKeyPathsForPrefetching: [PartialKeyPath<T>] = []
    public init(predicate: Predicate<T>? = nil, sortBy: [SortDescriptor<T>] = []) {}
}

// MARK: Schemas

public protocol SchemaProperty: Hashable {}

extension SchemaProperty {
    public var name: String { fatalError() }
    public var valueType: any Any.Type { fatalError() }
    public var isOptional: Bool { fatalError() }
    public var isTransient: Bool { fatalError() }
    public var isUnique: Bool { fatalError() }
    public static func == (lhs: Self, rhs: Self) -> Bool { fatalError() }
    public func hash(into hasher: inout Hasher) {}
}

// The SDK of Xcode 27 makes a schema and its parts Sendable. Nothing here may rely on that.
public final class Schema {
    public var encodingVersion: Version { fatalError() }
    public var entities: [Entity] { fatalError() }
    public var entitiesByName: [String: Entity] { fatalError() }
    public init(_ types: [any PersistentModel.Type], version: Version = Version(1, 0, 0)) {}
    public init(versionedSchema: any VersionedSchema.Type) {}

    public struct Version: Hashable, Sendable {
        public init(_ major: Int, _ minor: Int, _ patch: Int) {}
    }

    public struct PropertyMetadata {
        public init(
            name: String, keypath: AnyKeyPath, defaultValue: Any? = nil, metadata: (any SchemaProperty)? = nil
        ) {}
    }

    public final class Entity {
        public var name: String { fatalError() }
        public var superentityName: String? { fatalError() }
        public var attributes: Set<Attribute> { fatalError() }
        public var attributesByName: [String: Attribute] { fatalError() }
        public var relationships: Set<Relationship> { fatalError() }
        public var relationshipsByName: [String: Relationship] { fatalError() }
        public var properties: [any SchemaProperty] { fatalError() }
        public var uniquenessConstraints: [[String]] { fatalError() }
    }

    public class Attribute: SchemaProperty {
        public struct Option {
            public static var unique: Self { fatalError() }
            public static var externalStorage: Self { fatalError() }
        }

        public var options: [Option] { fatalError() }
        public var defaultValue: Any? { fatalError() }
        public init(_ options: Option..., originalName: String? = nil) {}
    }

    public final class Relationship: SchemaProperty {
        public enum DeleteRule: String {
            case noAction, nullify, cascade, deny
        }

        public var destination: String { fatalError() }
        public var deleteRule: DeleteRule { fatalError() }
        public var keypath: AnyKeyPath? { fatalError() }
        public var inverseName: String? { fatalError() }
        public var inverseKeyPath: AnyKeyPath? { fatalError() }
        public var isToOneRelationship: Bool { fatalError() }
        public init(
            deleteRule: DeleteRule = .nullify, minimumModelCount: Int? = 0, maximumModelCount: Int? = 0,
            originalName: String? = nil, inverse: AnyKeyPath? = nil
        ) {}
    }
}

public protocol VersionedSchema: SendableMetatype {
    static var versionIdentifier: Schema.Version { get }
    static var models: [any PersistentModel.Type] { get }
}

public protocol SchemaMigrationPlan: SendableMetatype {
    static var schemas: [any VersionedSchema.Type] { get }
    static var stages: [MigrationStage] { get }
}

public enum MigrationStage: Sendable {
    case lightweight(fromVersion: any VersionedSchema.Type, toVersion: any VersionedSchema.Type)
    case custom(
        fromVersion: any VersionedSchema.Type, toVersion: any VersionedSchema.Type,
        willMigrate: (@Sendable (ModelContext) throws -> Void)?,
        didMigrate: (@Sendable (ModelContext) throws -> Void)?)
}
