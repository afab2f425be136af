import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

/// `@Model`: describes the class to the runtime, and gives its stored properties accessors.
struct ModelMacro: MemberMacro, MemberAttributeMacro, ExtensionMacro {
    static func expansion(
        of node: AttributeSyntax, providingMembersOf declaration: some DeclGroupSyntax,
        conformingTo protocols: [TypeSyntax], in context: some MacroExpansionContext
    ) -> [DeclSyntax] {
        ModelDiagnostics.all(for: declaration, attribute: node).forEach(context.diagnose)
        guard let model = modelClass(declaration) else { return [] }
        // A macro cannot look a type up. But only a superclass can have given the class this conformance.
        let isTopmost: Bool = protocols.contains {
            $0.lastToken(viewMode: .sourceAccurate)?.text == "_TopmostModel"
        }
        return ModelMembers(model: model, superclass: isTopmost ? nil : model.possibleSuperclass).all
    }

    static func expansion(
        of node: AttributeSyntax, attachedTo declaration: some DeclGroupSyntax,
        providingAttributesFor member: some DeclSyntaxProtocol, in context: some MacroExpansionContext
    ) -> [AttributeSyntax] {
        guard let name = PersistedProperty(member)?.name,
            let index = modelClass(declaration)?.persistedProperties.firstIndex(where: { $0.name == name })
        else { return [] }
        let macro: String =
            declaration.possibleSuperclass == nil ? "_PersistedProperty" : "_InitializedProperty"
        return ["@SwiftData.\(raw: macro)(\(raw: index))"]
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
}
