import SwiftSyntax
import SwiftSyntaxBuilder

/// The declarations that `@OrderedRelationship` puts beside its property.
///
/// Every key path that a fetch may use is written here, for concrete types. Types in expressions are not
/// qualified, since there the name of the module means the macro.
struct ListPeers {
    let property: OrderedProperty
    let arguments: MacroArguments
    let enclosing: String
    let array: Name

    private var owner: String { arguments.owner ?? enclosing }

    func direct(position: Name) -> [DeclSyntax] {
        let item: String = property.elementType.trimmedDescription
        let legacy: String =
            arguments.legacy.map {
                ".\(arguments.writesLegacy ? "writing" : "reading")(legacy: \\\(item).\($0.source))"
            } ?? ""
        // The compiler stops at a closure's first bad statement, so a mistyped position is reported once.
        let definition: String = """
            {
                let key = \\\(item).\(position.source)
                let column = _KeyColumn<\(item)>(key, read: { $0.\(position.source) }, write: { $0.\(position.source) = $1 })
                return .init(_children: \(rows(of: item)), column: column\(legacy))
            }()
            """
        return accessors(of: item, definition: definition)
    }

    func linked(entry: String, item: String) -> [DeclSyntax] {
        let access: String = property.entryAccess
        let inverse: String = "\\\(item).\(arguments.inverse?.source ?? "superitem")"
        let index: String = arguments.isIndexed ? "#Index<_Indexed>([\\.container, \\.order])\n    " : ""
        // Apple's @Model ignores a member's attribute that is written with its module.
        let model: DeclSyntax = """
            @SwiftData.Model
            \(raw: access)final class \(raw: entry): OrderedRelationship._OrderedEntry {
                \(raw: index)\(raw: access)var order: Swift.Int64 = 0
                \(raw: access)var position: Swift.String = _ContextObserver.noKey
                @Relationship(deleteRule: .\(raw: arguments.deleteRule), inverse: \(raw: inverse))
                \(raw: access)var item: \(raw: item)? = nil
                @Relationship(inverse: \\\(raw: owner).\(raw: property.name.source))
                \(raw: access)var container: \(raw: owner)? = nil

                \(raw: access)init() {}

                \(raw: access)init(order: Swift.Int64, item: \(raw: item)? = nil, container: \(raw: owner)? = nil) {
                    self.order = order
                    self.item = item
                    self.container = container
                }

                \(raw: access)static var _property: OrderedRelationship.OrderedListProperty<\(raw: item)> {
                    \(raw: enclosing).$\(raw: array.text)
                }
            }
            """
        let paths: String = ["order", "position", "item", "container"].map { "\\\(entry).\($0), " }.joined()
        let definition: String = """
            .init(
                _entries: \(rows(of: entry)),
                paths: _EntryPaths<\(entry)>(\(paths)\\\(item).persistentModelID),
                inverse: _EntryInverse<\(item), \(entry)>(\(arguments.deleteRule == "cascade" ? "deleting" : "keeping"): \(inverse)),
                repeats: \(arguments.repeats))
            """
        return [model] + accessors(of: item, definition: definition)
    }

    private func rows(of holder: String) -> String {
        "_OwnedRows<\(owner), \(holder)>(\\\(owner).\(property.name.source), named: \"\(property.name.text)\", "
            + "ownerID: \\\(owner).persistentModelID, holderID: \\\(holder).persistentModelID, indexed: \(arguments.isIndexed))"
    }

    private func accessors(of item: String, definition: String) -> [DeclSyntax] {
        let handle: String = "$\(array.text)"
        return [
            """
            \(raw: property.access)var \(raw: array.source): [\(raw: item)] {
                get { self.\(raw: handle).elements }
                set { self.\(raw: handle)._assign(newValue) }
                _modify {
                    var edit = _ArrayEdit(self.\(raw: handle))
                    defer { edit.finish() }
                    yield &edit.elements
                }
            }
            """,
            """
            \(raw: property.setterAccess)var \(raw: handle): OrderedRelationship.OrderedList<\(raw: item)> {
                \(raw: enclosing).\(raw: handle)._list(of: self)
            }
            """,
            """
            \(raw: property.setterAccess)nonisolated static let \(raw: handle): OrderedRelationship.OrderedListProperty<\(raw: item)> = \(raw: definition)
            """,
            // By these two the list code finds the property from an owner, and the Linux store from its class.
            """
            private let _$declares_\(raw: array.text): OrderedRelationship.OrderedListProperty<\(raw: item)> = \(raw: enclosing).\(raw: handle)
            """,
            """
            private nonisolated static func _$rules(\(raw: property.name.source) _: Swift.Void) -> Any { \(raw: enclosing).\(raw: handle) }
            """,
        ]
    }
}
