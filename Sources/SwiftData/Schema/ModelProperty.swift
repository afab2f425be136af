import RowStore
import StoreContract

/// A persisted property of a model class. It does not change once its class is published.
package class ModelProperty: @unchecked Sendable {
    /// Where a property is declared.
    struct Site {
        let entity: String
        let name: String
        let index: Int
        let keyPath: AnyKeyPath
        let chained: AnyKeyPath
    }

    package final let name: String
    /// The offset among the class's persisted properties, in the order written.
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
    @exclusivity(unchecked) package final var column: Int = 0

    init(_ site: Site, isOptional: Bool, isStored: Bool) {
        self.name = site.name
        self.index = site.index
        self.path = "\(site.entity).\(site.name)"
        self.keyPath = site.keyPath
        self.chainedKeyPath = site.chained
        self.isOptional = isOptional
        self.isStored = isStored
    }

    final var mask: PropertyMask { PropertyMask(index: index) }
}

/// A relationship of a model class.
package final class RelationshipProperty: ModelProperty, @unchecked Sendable {
    package let isToMany: Bool
    let options: Schema.Relationship
    let destinationType: any _DeclaredModel.Type
    /// Whether the default value holds a model.
    let defaultHoldsModels: () -> Bool

    /// What another macro on the property asks of the store.
    var rules: RelationshipRules?

    // Set while the classes are linked to each other.
    @exclusivity(unchecked) package internal(set) var owner: _ModelClass!
    @exclusivity(unchecked) package internal(set) var destination: _ModelClass!
    @exclusivity(unchecked) package internal(set) var inverse: RelationshipProperty?
    @exclusivity(unchecked) package internal(set) var edges: Edges!
    /// The offset among the class's relationships.
    @exclusivity(unchecked) var linkIndex: Int = 0

    init(
        _ site: Site, _ options: Schema.Relationship, shape: _RelationshipShape,
        defaultHoldsModels: @escaping () -> Bool
    ) {
        self.isToMany = shape.isToMany
        self.options = options
        self.destinationType = shape.destination
        self.defaultHoldsModels = defaultHoldsModels
        super.init(site, isOptional: shape.isOptional, isStored: true)
    }

    /// The to-one on the other side that decides what this to-many holds, if there is one.
    var decidingInverse: RelationshipProperty? { inverse?.isToMany == false ? inverse : nil }

    package var isOneToOne: Bool { !isToMany && inverse?.isToMany == false }
}
