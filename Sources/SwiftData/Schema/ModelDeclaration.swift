import Foundation
import StoreContract

/// Collects a model's properties from the code that `@Model` generates.
///
/// Each property comes with its key path, the same key path from an optional model (to recognise
/// `\.trip?.name`), the getter and setter of its slot, and its default value if it has one.
public final class _ModelDeclaration {
    let name: String
    private(set) var properties: [ModelProperty] = []
    private(set) var uniques: [[AnyKeyPath]] = []
    var indexes: [[AnyKeyPath]] = []
    private(set) var problems: [String] = []

    init(name: String) {
        self.name = name
    }

    @_disfavoredOverload
    public func add<Model: _DeclaredModel, Value: Codable, Chained>(
        _ name: String, _ keyPath: KeyPath<Model, Value>, _ chained: KeyPath<Model?, Chained>,
        _ get: @escaping (Model) -> Value?, _ set: @escaping (Model, Value?) -> Void,
        _ makeDefault: (() -> Value)?,
        attribute: Schema.Attribute = .init(), relationship: Schema.Relationship? = nil
    ) {
        if relationship != nil {
            problems.append(
                "\(self.name).\(name) holds no models, so it is no relationship. Remove @Relationship.")
        }
        properties.append(
            AttributeProperty(
                site(name, keyPath, chained), attribute, codec: .standard, get: get, set: set,
                makeDefault: makeDefault))
    }

    public func addTransformable<Model: _DeclaredModel, Value, Chained>(
        _ name: String, _ keyPath: KeyPath<Model, Value>, _ chained: KeyPath<Model?, Chained>,
        _ get: @escaping (Model) -> Value?, _ set: @escaping (Model, Value?) -> Void,
        _ makeDefault: (() -> Value)?,
        attribute: Schema.Attribute
    ) {
        let codec: Codec<Value> = .transformed(by: attribute.transformer)
        properties.append(
            AttributeProperty(
                site(name, keyPath, chained), attribute, codec: codec, get: get, set: set,
                makeDefault: makeDefault))
    }

    public func add<Model: _DeclaredModel, Value: _RelationshipType, Chained>(
        _ name: String, _ keyPath: KeyPath<Model, Value>, _ chained: KeyPath<Model?, Chained>,
        _ get: @escaping (Model) -> Value?, _ set: @escaping (Model, Value?) -> Void,
        _ makeDefault: (() -> Value)?,
        attribute: Schema.Attribute? = nil, relationship: Schema.Relationship = .init()
    ) {
        if attribute != nil {
            problems.append(
                "\(self.name).\(name) is a relationship. Write @Relationship in place of @Attribute.")
        }
        properties.append(
            RelationshipProperty(site(name, keyPath, chained), relationship, shape: Value._shape) {
                makeDefault?()._holdsModels ?? false
            })
    }

    /// Takes what another macro says of the property that was added last.
    public func addRules(_ provider: Any) {
        (properties.last as? RelationshipProperty)?.rules =
            (provider as? any RelationshipRulesProvider)?.rules
    }

    public func addUnique<Model: _DeclaredModel>(_: Model.Type, _ constraints: [PartialKeyPath<Model>]...) {
        uniques += constraints
    }

    public func addIndex<Model: _DeclaredModel>(_: Model.Type, _ indices: [PartialKeyPath<Model>]...) {
        indexes += indices
    }

    private func site(_ name: String, _ keyPath: AnyKeyPath, _ chained: AnyKeyPath) -> ModelProperty.Site {
        ModelProperty.Site(
            entity: self.name, name: name, index: properties.count, keyPath: keyPath, chained: chained)
    }
}
