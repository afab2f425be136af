import RowStore
import StoreContract

/// A persisted property of a model class. It does not change once its class is published.
package class ModelProperty: @unchecked Sendable {
    /// Where a property is declared.
    struct Site {
        /// The name of the topmost class.
        let entity: String
        let declaringType: any _DeclaredModel.Type
        /// If that is a subclass: whether a type is it, or inherits from it.
        let isOfType: ((Any.Type) -> Bool)?
        let name: String
        let index: Int
        let keyPath: AnyKeyPath
        let chained: AnyKeyPath
        /// What `@Attribute` or `@Relationship` says, if it was written.
        let settings: (any SchemaProperty)?

        /// A subclass's properties are stored as `Subclass.property`. An original name can give its class in that way too.
        func storedName(for name: String) -> String {
            if name.hasPrefix(entity + ".") { return String(name.dropFirst(entity.count + 1)) }
            return isOfType == nil || name.isEmpty || name.contains(".") ? name : "\(declaringType).\(name)"
        }
    }

    /// The name in the store.
    package final let name: String
    /// The name that it was stored by before its last rename, or the empty string.
    package final let originalName: String
    /// The name as it is written.
    package final let declaredName: String
    final let declaringType: any _DeclaredModel.Type
    final let declaredSettings: (any SchemaProperty)?
    /// The offset among the persisted properties of all the classes that share a table.
    package final let index: Int
    package final let isOptional: Bool
    /// `Entity.property`, for messages.
    package final let path: String
    final let keyPath: AnyKeyPath
    /// The key path from an optional model.
    final let chainedKeyPath: AnyKeyPath
    /// False for an ephemeral attribute.
    final let isStored: Bool
    /// The column in the class's table, or 0 if there is none.
    package final var column: Int = 0
    private final let isOfType: ((Any.Type) -> Bool)?

    init(_ site: Site, isOptional: Bool, isStored: Bool) {
        self.name = site.storedName(for: site.name)
        self.originalName = site.storedName(for: site.settings?.originalName ?? "")
        self.declaredName = site.name
        self.declaringType = site.declaringType
        self.declaredSettings = site.settings
        self.isOfType = site.isOfType
        self.index = site.index
        self.path = "\(site.entity).\(name)"
        self.keyPath = site.keyPath
        self.chainedKeyPath = site.chained
        self.isOptional = isOptional
        self.isStored = isStored
    }

    final var mask: PropertyMask { PropertyMask(index: index) }

    /// Whether a model's class has the property. It may be another subclass's.
    final func belongs(to model: AnyObject) -> Bool {
        isOfType?(type(of: model)) ?? true
    }

    package final func belongs(to concrete: ConcreteClass) -> Bool {
        isOfType?(concrete.type) ?? true
    }
}

/// A relationship of a model class.
package final class RelationshipProperty: ModelProperty, @unchecked Sendable {
    package let isToMany: Bool
    let options: Schema.Relationship
    let destinationType: any _DeclaredModel.Type
    let makeDefault: () -> (any _RelationshipType)?
    /// Takes the models that an initializer left in a model's slot, if it did.
    let takeInitialValue: (AnyObject) -> (any _RelationshipType)?
    /// Its place among a model's links.
    let linkIndex: Int

    /// What another macro on the property asks of the store.
    var rules: RelationshipRules?

    // Set while the classes are linked to each other.
    @exclusivity(unchecked) package internal(set) var owner: _ModelClass!
    @exclusivity(unchecked) package private(set) var destination: _ModelClass!
    /// The class of the targets, if that is a subclass.
    @exclusivity(unchecked) private(set) var destinationSubclass: ConcreteClass?
    @exclusivity(unchecked) package internal(set) var inverse: RelationshipProperty?
    package internal(set) var edges: Edges!

    init<Model: AnyObject, Value: _RelationshipType>(
        _ site: Site, _ options: Schema.Relationship, linkIndex: Int, get: @escaping (Model) -> Value?,
        set: @escaping (Model, Value?) -> Void, makeDefault: (() -> Value)?
    ) {
        self.isToMany = Value._shape.isToMany
        self.options = options
        self.destinationType = Value._shape.destination
        self.linkIndex = linkIndex
        self.makeDefault = { makeDefault.map { $0() } }
        self.takeInitialValue = { object in
            let model: Model = unsafeDowncast(object, to: Model.self)
            guard let value = get(model), value._holdsModels else { return nil }
            set(model, makeDefault?())
            return value
        }
        super.init(site, isOptional: Value._shape.isOptional, isStored: true)
    }

    func lead(to modelClass: _ModelClass) {
        let concrete: ConcreteClass = modelClass.concreteClass(of: destinationType)
        destination = modelClass
        destinationSubclass = concrete.superclass == nil ? nil : concrete
    }

    /// Whether a model can be a target. Another version of the models may have stored a link to another class's row.
    func accepts(_ model: AnyObject) -> Bool {
        destinationSubclass?.includes(type(of: model)) ?? true
    }

    /// The to-one on the other side that decides what this to-many holds, if there is one.
    var decidingInverse: RelationshipProperty? { inverse?.isToMany == false ? inverse : nil }

    package var isOneToOne: Bool { !isToMany && inverse?.isToMany == false }
}
