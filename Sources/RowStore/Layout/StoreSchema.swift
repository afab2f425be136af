import SwiftDataSQLite

/// The part of a container's schema that lives in one store.
package struct StoreSchema: Sendable {
    /// What only a model's class knows of an attribute.
    package struct Attribute: Sendable {
        /// Evaluates the default anew. It returns `nil` if there is none.
        let makeDefault: @Sendable () throws -> SQLValue?
        /// The type's empty value, such as 0 or "", if it has one.
        let placeholder: SQLValue?
        /// Whether the value goes into the history when its row is deleted.
        let isPreserved: Bool

        package init(
            placeholder: SQLValue?, isPreserved: Bool, makeDefault: @escaping @Sendable () throws -> SQLValue?
        ) {
            self.placeholder = placeholder
            self.isPreserved = isPreserved
            self.makeDefault = makeDefault
        }

        /// The same attribute, with its type's empty value as the default if it has no other.
        var defaultingToPlaceholder: Attribute {
            Attribute(placeholder: placeholder, isPreserved: isPreserved) { try makeDefault() ?? placeholder }
        }
    }

    package let layout: StoreLayout
    let tables: [Table]
    /// By `Entity.attribute`.
    let attributes: [String: Attribute]

    package init(layout: StoreLayout, tables: [Table], attributes: [String: Attribute]) {
        self.layout = layout
        self.tables = tables
        self.attributes = attributes
    }

    subscript(entity: String, attribute: String) -> Attribute? { attributes["\(entity).\(attribute)"] }

    /// What stands for an attribute in a row that was given no value: its default, or else its type's empty value.
    func fallback(for attribute: StoreLayout.Attribute, of entity: String) -> AttributeDefault? {
        guard let source = self[entity, attribute.name] else { return nil }
        guard let first = try? source.makeDefault() else {
            return source.placeholder.map(AttributeDefault.init)
        }
        return AttributeDefault(first, try? source.makeDefault(), of: attribute.kind)
    }
}
