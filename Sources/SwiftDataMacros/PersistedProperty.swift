import SwiftParser
import SwiftSyntax

/// A stored instance property that `@Model` persists.
struct PersistedProperty {
    let declaration: VariableDeclSyntax
    let binding: PatternBindingSyntax
    /// The name as it is written, backticks included.
    let identifier: TokenSyntax

    init?(_ declaration: some DeclSyntaxProtocol) {
        guard let variable = declaration.as(VariableDeclSyntax.self), variable.isStoredInstanceProperty,
            variable.attribute(named: "Transient") == nil, let binding = variable.bindings.first,
            let pattern = binding.pattern.as(IdentifierPatternSyntax.self)
        else { return nil }
        self.declaration = variable
        self.binding = binding
        self.identifier = pattern.identifier.trimmed
    }

    var name: String { identifier.text.filter { $0 != "`" } }

    /// The name as the label of an argument, where backticks that it does not need get a warning.
    var label: String {
        name != "inout" && name.isValidSwiftIdentifier(for: .memberAccess) ? name : identifier.text
    }

    /// The typed storage that stands behind the property.
    var slot: String { "_\(name)" }

    /// Whether accessors can be attached. `ModelDiagnostics` reports the properties where they cannot.
    var isExpandable: Bool {
        declaration.bindings.count == 1 && declaration.ownershipModifier == nil
    }

    var type: TypeSyntax? { binding.typeAnnotation?.type.trimmed }

    /// The value that the property has before any initializer sets it.
    var defaultValue: ExprSyntax? {
        binding.initializer?.value.trimmed ?? (type?.wrappedType == nil ? nil : ExprSyntax("nil"))
    }

    var hasDefault: Bool { defaultValue != nil }

    var isArray: Bool {
        guard let type = type.map({ $0.wrappedType ?? $0 }) else { return false }
        return type.is(ArrayTypeSyntax.self) || type.as(IdentifierTypeSyntax.self)?.name.text == "Array"
    }

    /// Whether it has an attribute that is not SwiftData's, which may be a macro that has rules for the store.
    var hasOtherAttributes: Bool {
        declaration.attributes.count > ["Attribute", "Relationship"].compactMap(declaration.attribute).count
    }

    var isTransformable: Bool {
        declaration.attribute(named: "Attribute")?.tokens(viewMode: .sourceAccurate)
            .contains { $0.tokenKind == .identifier("transformable") } ?? false
    }
}

extension DeclGroupSyntax {
    /// The properties that get accessors. Their offsets here identify them at run time.
    var persistedProperties: [PersistedProperty] {
        memberBlock.members.compactMap { PersistedProperty($0.decl) }.filter(\.isExpandable)
    }

    /// The first type that it inherits from, unless that is known to be a protocol.
    var possibleSuperclass: TypeSyntax? {
        let protocols: Set<String> = [
            "Codable", "Decodable", "Encodable", "Comparable", "Equatable", "Hashable", "Identifiable",
            "Sendable",
            "CustomStringConvertible", "CustomDebugStringConvertible", "PersistentModel",
        ]
        guard let first = inheritanceClause?.inheritedTypes.first?.type.trimmed,
            let name = first.lastToken(viewMode: .sourceAccurate)?.text
        else { return nil }
        return protocols.contains(name) || name.hasPrefix("_") ? nil : first
    }

    /// The modifier that lets a generated member satisfy a protocol for this type.
    var witnessAccess: String {
        let words: [String] = modifiers.map(\.name.text)
        return words.contains("public") || words.contains("open")
            ? "public " : words.contains("package") ? "package " : ""
    }
}

extension VariableDeclSyntax {
    var isStoredInstanceProperty: Bool {
        guard !modifiers.contains(where: { ["static", "class", "override"].contains($0.name.text) }) else {
            return false
        }
        guard let block = bindings.first?.accessorBlock else { return true }
        guard case .accessors(let accessors) = block.accessors else { return false }
        return accessors.allSatisfy { ["willSet", "didSet"].contains($0.accessorSpecifier.text) }
    }

    var ownershipModifier: DeclModifierSyntax? {
        modifiers.first { ["weak", "unowned", "lazy"].contains($0.name.text) }
    }

    func attribute(named name: String) -> AttributeSyntax? {
        attributes.compactMap { $0.as(AttributeSyntax.self) }
            .first { [name, "SwiftData.\(name)"].contains($0.attributeName.trimmedDescription) }
    }
}

extension TypeSyntax {
    /// `T`, for any spelling of an optional `T`.
    var wrappedType: TypeSyntax? {
        if let optional = self.as(OptionalTypeSyntax.self) { return optional.wrappedType }
        if let optional = self.as(ImplicitlyUnwrappedOptionalTypeSyntax.self) { return optional.wrappedType }
        guard let named = self.as(IdentifierTypeSyntax.self), named.name.text == "Optional" else {
            return nil
        }
        return named.genericArgumentClause?.arguments.first.flatMap {
            Syntax($0.argument).as(TypeSyntax.self)
        }
    }
}
