@_exported import Observation

/// Makes a class a persistent model. Its stored instance properties are saved and observed.
///
/// ```swift
/// @Model final class Trip {
///     var name: String
///     init(name: String) { self.name = name }
/// }
/// ```
@attached(
    member, conformances: _TopmostModel, names: named(_$record), named(_$class), named(_$ownClass),
    named(_$firstIndex),
    named(_$ownFirstIndex), named(_$declare), named(_$keyPaths), named(_$read), named(_$rules), named(init))
@attached(memberAttribute)
@attached(extension, conformances: Observable, PersistentModel, _TopmostModel)
public macro Model() = #externalMacro(module: "SwiftDataMacros", type: "ModelMacro")

/// Sets how an attribute is stored.
///
/// - Parameters:
///   - options: The attribute's options.
///   - originalName: The name in the previous version of the schema, whose data it takes over.
///   - hashModifier: Text that tells this version of the attribute from one that looks the same.
@attached(peer)
public macro Attribute(
    _ options: Schema.Attribute.Option..., originalName: String? = nil, hashModifier: String? = nil
) = #externalMacro(module: "SwiftDataMacros", type: "MarkerMacro")

/// Sets how a relationship behaves.
///
/// - Parameters:
///   - options: The relationship's options.
///   - deleteRule: What deleting the owner does to the related models.
///   - minimumModelCount: The fewest models that a to-many can be saved with.
///   - maximumModelCount: The most models that a to-many can be saved with. Zero is no limit.
///   - originalName: The name in the previous version of the schema, whose data it takes over.
///   - inverse: The relationship that points back. Write it on one side only.
///   - hashModifier: Text that tells this version of the relationship from one that looks the same.
@attached(peer)
public macro Relationship(
    _ options: Schema.Relationship.Option..., deleteRule: Schema.Relationship.DeleteRule = .nullify,
    minimumModelCount: Int? = 0, maximumModelCount: Int? = 0, originalName: String? = nil,
    inverse: AnyKeyPath? = nil, hashModifier: String? = nil
) = #externalMacro(module: "SwiftDataMacros", type: "MarkerMacro")

/// Keeps a property out of the store, and out of Observation. It needs a default unless it is optional.
@attached(peer)
public macro Transient() = #externalMacro(module: "SwiftDataMacros", type: "MarkerMacro")

/// Makes each list of properties unique. An insert that clashes updates the existing row, at the save.
@freestanding(declaration)
public macro Unique<T: PersistentModel>(_ constraints: [PartialKeyPath<T>]...) =
    #externalMacro(module: "SwiftDataMacros", type: "MarkerMacro")

/// Indexes each list of properties.
@freestanding(declaration)
public macro Index<T: PersistentModel>(_ indices: [PartialKeyPath<T>]...) =
    #externalMacro(module: "SwiftDataMacros", type: "MarkerMacro")

/// Indexes each list of properties, by kind of index.
@freestanding(declaration)
public macro Index<T: PersistentModel>(_ indices: Schema.Index<T>.Types<T>...) =
    #externalMacro(module: "SwiftDataMacros", type: "MarkerMacro")

/// Gives an actor a context of its own, and an `init(modelContainer:)`.
@attached(member, names: named(modelExecutor), named(modelContainer), named(init))
@attached(extension, conformances: ModelActor)
public macro ModelActor() = #externalMacro(module: "SwiftDataMacros", type: "ModelActorMacro")

/// Applied by `@Model` to each persisted property.
@attached(accessor, names: named(get), named(set), named(_modify))
@attached(peer, names: prefixed(`_`))
public macro _PersistedProperty(_ index: Int) =
    #externalMacro(module: "SwiftDataMacros", type: "PersistedPropertyMacro")

/// The same in a class that may have a superclass, whose initializers set their properties before `super.init`.
@attached(accessor, names: named(init), named(get), named(set), named(_modify))
@attached(peer, names: prefixed(`_`))
public macro _InitializedProperty(_ index: Int) =
    #externalMacro(module: "SwiftDataMacros", type: "PersistedPropertyMacro")
