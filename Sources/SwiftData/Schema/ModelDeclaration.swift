import Foundation
import RowStore
import StoreContract

/// Collects a model's properties from the code that `@Model` generates.
///
/// Each property comes with its key path, the same key path from an optional model (to recognise
/// `\.trip?.name`), the getter and setter of its slot, and its default value if it has one.
public final class _ModelDeclaration {
    /// The class that the code was generated for.
    private(set) var type: any _DeclaredModel.Type
    private(set) var superclass: (any _DeclaredModel.Type)?
    private(set) var mayInherit: Bool = false
    /// Those of the superclass's properties, from this class and from an optional of it.
    private(set) var inheritedKeyPaths: [(AnyKeyPath, AnyKeyPath)] = []
    private(set) var properties: [ModelProperty] = []
    private(set) var uniques: [[AnyKeyPath]] = []
    var indexes: [[AnyKeyPath]] = []
    private(set) var problems: [String] = []
    /// The name of the topmost class.
    private let entity: String
    private var next: PropertyOffsets

    private var name: String { String(describing: type) }

    init(
        of type: any _DeclaredModel.Type, in topmost: (any _DeclaredModel.Type)? = nil,
        from start: PropertyOffsets = PropertyOffsets()
    ) {
        self.type = type
        entity = String(describing: topmost ?? type)
        next = start
        type._$declare(in: self)
    }

    public func begin(_ type: any _DeclaredModel.Type, mayInherit: Bool) {
        self.type = type
        self.mayInherit = mayInherit
    }

    public func begin(
        _ type: any _DeclaredModel.Type, superclass: any _DeclaredModel.Type,
        inheriting keyPaths: [(AnyKeyPath, AnyKeyPath)]
    ) {
        self.type = type
        self.superclass = superclass
        inheritedKeyPaths = keyPaths
    }

    @_disfavoredOverload
    public func add<Model: _DeclaredModel, Value: Codable, Chained>(
        _ name: String, _ keyPath: KeyPath<Model, Value>, _ chained: KeyPath<Model?, Chained>,
        _ get: @escaping (Model) -> Value?, _ set: @escaping (Model, Value?) -> Void,
        _ makeDefault: (() -> Value)?,
        attribute: Schema.Attribute? = nil, relationship: Schema.Relationship? = nil
    ) {
        if relationship != nil {
            problems.append(
                "\(self.name).\(name) holds no models, so it is no relationship. Remove @Relationship.")
        }
        properties.append(
            AttributeProperty(
                site(name, keyPath, chained, attribute), attribute ?? .init(), codec: .standard, get: get,
                set: set,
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
                site(name, keyPath, chained, attribute), attribute, codec: codec, get: get, set: set,
                makeDefault: makeDefault))
    }

    public func add<Model: _DeclaredModel, Value: _RelationshipType, Chained>(
        _ name: String, _ keyPath: KeyPath<Model, Value>, _ chained: KeyPath<Model?, Chained>,
        _ get: @escaping (Model) -> Value?, _ set: @escaping (Model, Value?) -> Void,
        _ makeDefault: (() -> Value)?,
        attribute: Schema.Attribute? = nil, relationship: Schema.Relationship? = nil
    ) {
        if attribute != nil {
            problems.append(
                "\(self.name).\(name) is a relationship. Write @Relationship in place of @Attribute.")
        }
        properties.append(
            RelationshipProperty(
                site(name, keyPath, chained, relationship), relationship ?? .init(), linkIndex: next.link,
                get: get, set: set, makeDefault: makeDefault))
        next.link += 1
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

    /// The attribute that names a row's class. It is preserved, so that the history can tell what a deleted row was.
    func classAttribute<Model: _DeclaredModel>(_: Model.Type, for classes: [ConcreteClass])
        -> AttributeProperty
    {
        let names: [ObjectIdentifier: String] = Dictionary(
            uniqueKeysWithValues: classes.dropFirst().map { (ObjectIdentifier($0.type), $0.name) })
        return AttributeProperty(
            site(Table.className, \Model.self, \Model?.self, nil), Schema.Attribute(.preserveValueOnDeletion),
            codec: Codec<String?>.standard,
            get: { (model: Model) in .some(names[ObjectIdentifier(Swift.type(of: model))]) },
            set: { _, _ in },
            makeDefault: { nil })
    }

    private func site<Model>(
        _ name: String, _ keyPath: PartialKeyPath<Model>, _ chained: AnyKeyPath,
        _ settings: (any SchemaProperty)?
    ) -> ModelProperty.Site {
        defer { next.property += 1 }
        return ModelProperty.Site(
            entity: entity, declaringType: type, isOfType: superclass == nil ? nil : { $0 is Model.Type },
            name: name, index: next.property, keyPath: keyPath, chained: chained, settings: settings)
    }
}
