import SwiftSyntax
import SwiftSyntaxBuilder

/// The members that `@Model` adds to a class.
struct ModelMembers {
    let model: ClassDeclSyntax
    /// The superclass, if that is a model.
    let superclass: TypeSyntax?

    private var name: String { model.name.trimmedDescription }
    private var access: String { model.witnessAccess }
    private var isFinal: Bool { model.modifiers.contains { $0.name.text == "final" } }

    /// The modifiers of the members that a subclass overrides.
    private var overridable: String {
        let isOpen: Bool = model.modifiers.contains { $0.name.text == "open" }
        return (isOpen ? "open " : access) + (superclass == nil ? "" : "override ")
    }

    var all: [DeclSyntax] {
        // A peer of the property can declare the same function for `Void`, which is then preferred.
        let defaultRules: [DeclSyntax] = model.persistedProperties.filter(\.hasOtherAttributes).map {
            "private nonisolated static func _$rules<Marker>(\($0.identifier) _: Marker) -> Any { () }"
        }
        return defaultRules + (superclass == nil ? topmostMembers : subclassMembers) + [
            "private nonisolated static let _$ownClass: SwiftData._ModelClass = .of(\(raw: name).self)",
            "\(raw: overridable)nonisolated class var _$class: SwiftData._ModelClass { \(raw: name)._$ownClass }",
            declaration, reader,
        ] + (isFinal ? [] : [keyPaths])
    }

    private var topmostMembers: [DeclSyntax] {
        [
            "\(raw: access)let _$record: SwiftData._ModelRecord = .init(\(raw: name)._$ownClass)",
            "private nonisolated var _$firstIndex: Swift.Int { 0 }",
            "\(raw: access)required init(_$blank: SwiftData._Blank) {}",
        ]
    }

    private var subclassMembers: [DeclSyntax] {
        [
            "private nonisolated static let _$ownFirstIndex: Swift.Int = SwiftData._ModelClass.firstIndex(of: \(raw: name).self)",
            "private nonisolated var _$firstIndex: Swift.Int { \(raw: name)._$ownFirstIndex }",
            "\(raw: access)required init(_$blank: SwiftData._Blank) { super.init(_$blank: _$blank) }",
        ]
    }

    private var declaration: DeclSyntax {
        let lineage: String =
            superclass.map {
                "superclass: \($0).self, inheriting: \($0)._$keyPaths(from: \(name).self, \($0).self)"
            }
            ?? "mayInherit: \(!isFinal || model.possibleSuperclass != nil)"
        let statements: [String] =
            ["_$model.begin(\(name).self, \(lineage))"] + model.persistedProperties.map(statement(declaring:))
            + model.memberBlock.members.compactMap { statement(forConstraint: $0.decl) }
        return """
            \(raw: overridable)nonisolated class func _$declare(in _$model: SwiftData._ModelDeclaration) {
            \(raw: statements.joined(separator: "\n"))
            }
            """
    }

    private var reader: DeclSyntax {
        let reads: [String] =
            (superclass == nil ? [] : ["super._$read(from: &_$row)"])
            + model.persistedProperties.enumerated().map { "_$row.read(_$firstIndex + \($0), &\($1.slot))" }
        return """
            \(raw: overridable)func _$read(from _$row: inout SwiftData._RowReader) {
            \(raw: reads.joined(separator: "\n"))
            }
            """
    }

    /// `\Chore.title` and `\Row.title` are different key paths, and a subclass's macro cannot see what it inherits.
    private var keyPaths: DeclSyntax {
        let inherited: String =
            superclass.map { "\($0)._$keyPaths(from: _Subclass.self, \($0).self) + " } ?? ""
        let own: [String] = model.persistedProperties.map {
            "(\\_Subclass.\($0.identifier), \\_Subclass?.?.\($0.identifier))"
        }
        return """
            \(raw: access)nonisolated static func _$keyPaths<_Subclass: \(raw: name)>(from _: _Subclass.Type, _: \(raw: name).Type) -> [(Swift.AnyKeyPath, Swift.AnyKeyPath)] {
            let own: [(Swift.AnyKeyPath, Swift.AnyKeyPath)] = [\(raw: own.joined(separator: ",\n"))]
            return \(raw: inherited)own
            }
            """
    }

    private func statement(declaring property: PersistedProperty) -> String {
        let options: [String] = ["Attribute", "Relationship"].compactMap { kind in
            property.declaration.attribute(named: kind).map {
                "\(kind.lowercased()): .init(\($0.arguments?.trimmedDescription ?? "")\n)"
            }
        }
        let arguments: [String] = [
            "\"\(property.name)\"",
            "\\\(name).\(property.identifier)",
            "\\.?.\(property.identifier)",
            "{ $0.\(property.slot) }",
            "{ $0.\(property.slot) = $1 }",
            property.defaultValue.map { "{ \($0) }" } ?? "nil",
        ]
        let method: String = property.isTransformable ? "addTransformable" : "add"
        let rules: String = "\n_$model.addRules(\(name)._$rules(\(property.label): ()))"
        return "_$model.\(method)(\((arguments + options).joined(separator: ", ")))"
            + (property.hasOtherAttributes ? rules : "")
    }

    private func statement(forConstraint member: DeclSyntax) -> String? {
        guard let macro = member.as(MacroExpansionDeclSyntax.self),
            ["Unique", "Index"].contains(macro.macroName.text), !macro.arguments.isEmpty
        else { return nil }
        return "_$model.add\(macro.macroName.text)(\(name).self, \(macro.arguments.trimmedDescription))"
    }
}
