import SwiftDataSQLite

/// What only the model classes know of the rules that a store's rows keep.
package struct ModelRules {
    package struct Property: Hashable {
        let entity: String
        let name: String

        package init(_ name: String, of entity: String) {
            self.entity = entity
            self.name = name
        }
    }

    /// The layout of the classes. A store that awaits a migration has another.
    let layout: StoreLayout
    /// For each attribute: why a column value does not decode, or `nil` if it does.
    package var decoders: [Property: (SQLValue) -> String?] = [:]
    /// The to-ones whose delete rule lets them name a row that was deleted.
    package var danglingLinks: Set<Property> = []

    package init(layout: StoreLayout) {
        self.layout = layout
    }

    /// The decoder of a stored attribute, unless the classes declare that attribute in another way.
    func decoder(of attribute: StoreLayout.Attribute, in entity: String) -> ((SQLValue) -> String?)? {
        layout[entity]?.attributes.contains(attribute) == true
            ? decoders[Property(attribute.name, of: entity)] : nil
    }

    /// A store does not record delete rules, so a to-one that the classes lack gets the benefit of the doubt.
    func mayDangle(_ toOne: StoreLayout.Relationship, in entity: String) -> Bool {
        layout[entity]?.relationships.contains(toOne) == true
            ? danglingLinks.contains(Property(toOne.name, of: entity))
            : toOne.isOptional && toOne.inverse != nil
    }
}
