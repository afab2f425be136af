import SwiftDiagnostics
import SwiftSyntax
import SwiftSyntaxMacros

/// The misuses of `@Model`.
enum ModelDiagnostics {
    static func all(for declaration: some DeclGroupSyntax, attribute: AttributeSyntax) -> [Diagnostic] {
        guard let model = declaration.as(ClassDeclSyntax.self) else {
            guard let keyword = declaration.as(StructDeclSyntax.self)?.structKeyword else {
                return [error("@Model needs a class", at: attribute)]
            }
            return [error("@Model needs a class, not a struct", at: keyword, replacement: .class)]
        }
        if let generics = model.genericParameterClause {
            return [error("A @Model class cannot be generic", at: generics)]
        }
        return model.memberBlock.members.flatMap { problems(ofMember: $0.decl) }
            + model.memberBlock.members.flatMap { qualifiedAttributes(of: $0.decl) }
            + model.persistedProperties.flatMap(observers)
            + problems(ofInitializersIn: model)
    }

    private static func observers(of property: PersistedProperty) -> [Diagnostic] {
        guard case .accessors(let accessors) = property.binding.accessorBlock?.accessors else { return [] }
        return accessors.map(\.accessorSpecifier).map {
            Diagnostic(
                node: $0,
                message: MacroExpansionWarningMessage(
                    "'\($0.text)' never runs on a persisted property; do its work in a method or a computed property"
                ))
        }
    }

    private static func qualifiedAttributes(of member: DeclSyntax) -> [Diagnostic] {
        (member.as(VariableDeclSyntax.self)?.attributes ?? []).compactMap { attribute in
            guard let name = attribute.as(AttributeSyntax.self)?.attributeName.as(MemberTypeSyntax.self),
                name.baseType.trimmedDescription == "SwiftData",
                ["Attribute", "Relationship", "Transient"].contains(name.name.text)
            else { return nil }
            return Diagnostic(
                node: name,
                message: MacroExpansionWarningMessage(
                    "Apple's @Model is reported to ignore an attribute that is written with its module"),
                fixIt: .replace(
                    message: MacroExpansionFixItMessage("Write '@\(name.name.text)'"), oldNode: name,
                    newNode: IdentifierTypeSyntax(name: name.name)))
        }
    }

    private static func problems(ofMember member: DeclSyntax) -> [Diagnostic] {
        if let block = member.as(IfConfigDeclSyntax.self) {
            return block.clauses.flatMap { $0.elements?.as(MemberBlockItemListSyntax.self) ?? [] }
                .compactMap { PersistedProperty($0.decl) }
                .map {
                    error(
                        "A persisted property cannot be inside #if; move it out, or mark it @Transient",
                        at: $0.binding)
                }
        }
        guard let variable = member.as(VariableDeclSyntax.self), variable.isStoredInstanceProperty else {
            return []
        }
        guard let property = PersistedProperty(variable) else {
            guard variable.attribute(named: "Transient") != nil else {
                return [error("Declare each persisted property on its own", at: variable.bindings)]
            }
            return variable.bindings.filter {
                $0.initializer == nil && $0.typeAnnotation?.type.wrappedType == nil
            }
            .map { error("A @Transient property needs a default value, or an optional type", at: $0) }
        }
        if let modifier = variable.ownershipModifier {
            let message: String =
                "A persisted property cannot be '\(modifier.name.text)'; remove that, or mark it @Transient"
            return [error(message, at: modifier)]
        }
        return property.isExpandable
            ? [] : [error("Declare each persisted property on its own", at: variable.bindings)]
    }

    /// Slots hide a property that was never set from the compiler's own check, so this stands in for it.
    private static func problems(ofInitializersIn model: ClassDeclSyntax) -> [Diagnostic] {
        let initializers: [InitializerDeclSyntax] = model.memberBlock.members
            .compactMap { $0.decl.as(InitializerDeclSyntax.self) }
            .filter { !$0.modifiers.contains { $0.name.text == "convenience" } }
        guard !initializers.isEmpty else { return [missingInitializer(in: model)] }
        let required: [PersistedProperty] = model.persistedProperties.filter { !$0.hasDefault }
        return initializers.flatMap { initializer -> [Diagnostic] in
            guard let body = initializer.body else { return [] }
            let words = Set<String>(
                body.tokens(viewMode: .sourceAccurate).map { $0.text.filter { $0 != "`" } })
            guard words.isDisjoint(with: ["fatalError", "preconditionFailure"]) else { return [] }
            return required.filter { !words.contains($0.name) }
                .map { error("This initializer does not set '\($0.name)'", at: initializer.initKeyword) }
        }
    }

    private static func missingInitializer(in model: ClassDeclSyntax) -> Diagnostic {
        let required: [PersistedProperty] = model.persistedProperties.filter { !$0.hasDefault }
        let parameters: String = required.map { "\($0.identifier): \($0.type ?? "Any")" }.joined(
            separator: ", ")
        let body: String = required.map { "\n        self.\($0.identifier) = \($0.identifier)" }.joined()
        let initializer: DeclSyntax =
            "\n\n    \(raw: model.witnessAccess)init(\(raw: parameters)) {\(raw: body.isEmpty ? "" : body + "\n    ")}"
        let members: MemberBlockItemListSyntax = model.memberBlock.members
        return Diagnostic(
            node: model.name, message: MacroExpansionErrorMessage("A @Model class needs an initializer"),
            fixIt: .replace(
                message: MacroExpansionFixItMessage("Add an initializer"), oldNode: members,
                newNode: members + [MemberBlockItemSyntax(decl: initializer)]))
    }

    private static func error(_ message: String, at node: some SyntaxProtocol) -> Diagnostic {
        Diagnostic(node: node, message: MacroExpansionErrorMessage(message))
    }

    private static func error(_ message: String, at token: TokenSyntax, replacement: Keyword) -> Diagnostic {
        let new: TokenSyntax = token.with(\.tokenKind, .keyword(replacement))
        return Diagnostic(
            node: token, message: MacroExpansionErrorMessage(message),
            fixIt: .replace(
                message: MacroExpansionFixItMessage("Use '\(new.text)'"), oldNode: token, newNode: new))
    }
}
