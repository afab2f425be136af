import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

/// `@Model`: describes the class to the runtime, and gives its stored properties accessors.
struct ModelMacro: MemberMacro, MemberAttributeMacro, ExtensionMacro {
    static func expansion(
        of node: AttributeSyntax, providingMembersOf declaration: some DeclGroupSyntax,
        conformingTo protocols: [TypeSyntax], in context: some MacroExpansionContext
    ) -> [DeclSyntax] {
        if let inheritance = ModelDiagnostics.inheritance(of: declaration, lacking: protocols) {
            context.diagnose(inheritance)
            // Without this, the compiler would add an error of its own.
            return ["public required init(_$blank: SwiftData._Blank) { super.init(_$blank: _$blank) }"]
        }
        ModelDiagnostics.all(for: declaration, attribute: node).forEach(context.diagnose)
        guard let model = modelClass(declaration) else { return [] }
        let name: String = model.name.trimmedDescription
        let access: String = model.witnessAccess
        let statements: [String] =
            model.persistedProperties.map { statement(declaring: $0, in: name) }
            + model.memberBlock.members.compactMap { statement(forConstraint: $0.decl, in: name) }
        let reads: [String] = model.persistedProperties.enumerated().map { "_$row.read(\($0), &\($1.slot))" }
        // A peer of the property can declare the same function for `Void`, which is then preferred.
        let defaultRules: [DeclSyntax] = model.persistedProperties.filter(\.hasOtherAttributes).map {
            "private nonisolated static func _$rules<Marker>(\($0.identifier) _: Marker) -> Any { () }"
        }
        return defaultRules + [
            "\(raw: access)let _$record: SwiftData._ModelRecord = .init(\(raw: name)._$class)",
            "\(raw: access)nonisolated static let _$class: SwiftData._ModelClass = .of(\(raw: name).self)",
            "\(raw: access)required init(_$blank: SwiftData._Blank) {}",
            """
            \(raw: access)nonisolated static func _$declare(in _$model: SwiftData._ModelDeclaration) {
            \(raw: statements.joined(separator: "\n"))
            }
            """,
            """
            \(raw: access)func _$read(from _$row: inout SwiftData._RowReader) {
            \(raw: reads.joined(separator: "\n"))
            }
            """,
        ]
    }

    static func expansion(
        of node: AttributeSyntax, attachedTo declaration: some DeclGroupSyntax,
        providingAttributesFor member: some DeclSyntaxProtocol, in context: some MacroExpansionContext
    ) -> [AttributeSyntax] {
        guard let name = PersistedProperty(member)?.name,
            let index = modelClass(declaration)?.persistedProperties.firstIndex(where: { $0.name == name })
        else { return [] }
        return ["@SwiftData._PersistedProperty(\(raw: index))"]
    }

    static func expansion(
        of node: AttributeSyntax, attachedTo declaration: some DeclGroupSyntax,
        providingExtensionsOf type: some TypeSyntaxProtocol, conformingTo protocols: [TypeSyntax],
        in context: some MacroExpansionContext
    ) throws -> [ExtensionDeclSyntax] {
        guard modelClass(declaration) != nil else { return [] }
        return try protocols.map { try ExtensionDeclSyntax("extension \(type): nonisolated \($0) {}") }
    }

    private static func modelClass(_ declaration: some DeclGroupSyntax) -> ClassDeclSyntax? {
        declaration.as(ClassDeclSyntax.self).flatMap { $0.genericParameterClause == nil ? $0 : nil }
    }

    private static func statement(declaring property: PersistedProperty, in model: String) -> String {
        let options: [String] = ["Attribute", "Relationship"].compactMap { kind in
            property.declaration.attribute(named: kind).map {
                "\(kind.lowercased()): .init(\($0.arguments?.trimmedDescription ?? "")\n)"
            }
        }
        let arguments: [String] = [
            "\"\(property.name)\"",
            "\\\(model).\(property.identifier)",
            "\\.?.\(property.identifier)",
            "{ $0.\(property.slot) }",
            "{ $0.\(property.slot) = $1 }",
            property.defaultValue.map { "{ \($0) }" } ?? "nil",
        ]
        let method: String = property.isTransformable ? "addTransformable" : "add"
        let rules: String = "\n_$model.addRules(\(model)._$rules(\(property.label): ()))"
        return "_$model.\(method)(\((arguments + options).joined(separator: ", ")))"
            + (property.hasOtherAttributes ? rules : "")
    }

    private static func statement(forConstraint member: DeclSyntax, in model: String) -> String? {
        guard let macro = member.as(MacroExpansionDeclSyntax.self),
            ["Unique", "Index"].contains(macro.macroName.text), !macro.arguments.isEmpty
        else { return nil }
        return "_$model.add\(macro.macroName.text)(\(model).self, \(macro.arguments.trimmedDescription))"
    }
}
