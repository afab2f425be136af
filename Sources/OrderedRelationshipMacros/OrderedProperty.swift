import SwiftSyntax

/// The property that `@OrderedRelationship` is attached to, checked.
struct OrderedProperty {
    private static let accessWords: [String] = [
        "open", "public", "package", "internal", "fileprivate", "private",
    ]

    let declaration: VariableDeclSyntax
    let name: Name
    let elementType: TypeSyntax
    private let identifier: TokenSyntax

    init(_ attached: some DeclSyntaxProtocol, attribute: AttributeSyntax, isDirect: Bool) throws {
        guard let variable = attached.as(VariableDeclSyntax.self), let binding = variable.bindings.first
        else {
            throw misuse("@OrderedRelationship belongs on a property", at: attribute)
        }
        try Self.checkIsStored(variable, binding)
        guard variable.bindings.count == 1,
            let identifier = binding.pattern.as(IdentifierPatternSyntax.self)?.identifier,
            let name = Name(identifier.text)
        else {
            throw misuse(
                "An ordered relationship needs a declaration of its own",
                at: variable.bindings.last?.pattern ?? binding.pattern)
        }
        self.declaration = variable
        self.identifier = identifier
        self.name = name
        self.elementType = try Self.elementType(of: binding, isDirect: isDirect)
    }

    /// The modifiers of the array: the property's own.
    var access: String { modifiers.map { "\(Self.word($0))\($0.detail == nil ? "" : "(set)") " }.joined() }

    /// The modifier of `$items`, which can edit the list, and so is no more visible than the setter.
    var setterAccess: String {
        (modifiers.first { $0.detail != nil } ?? modifiers.first).map { Self.word($0) + " " } ?? ""
    }

    /// The modifier of the entry class. It is at least internal, since the item names it, and never `package`,
    /// since Apple's `@Model` does not compile on such a class.
    var entryAccess: String {
        let isSeenByOtherModules: Bool = modifiers.contains {
            $0.detail == nil && ["public", "package"].contains(Self.word($0))
        }
        return isSeenByOtherModules ? "public " : ""
    }

    func arrayName(given: Name?, attribute: AttributeSyntax) throws -> Name {
        guard let array = given ?? name.droppingFirstWord?.lowercasingFirstWord else {
            throw misuse(
                "The array's name cannot be inferred from '\(name.text)'; give the property a first word to drop, "
                    + "as in 'orderedItems', or pass 'arrayVariableName'", at: identifier)
        }
        guard array != name else {
            throw misuse("'arrayVariableName' must differ from the property's name", at: attribute)
        }
        return array
    }

    func entryName() throws -> Name {
        let token: TokenSyntax? =
            elementType.as(IdentifierTypeSyntax.self)?.name ?? elementType.as(MemberTypeSyntax.self)?.name
        guard let name = token.flatMap({ Name($0.text) }) else {
            throw misuse(
                "The element type must be a name for the entry class, such as 'OrderedItem'", at: elementType)
        }
        return name
    }

    func inferredItemName(from entry: Name) throws -> String {
        guard let item = entry.droppingFirstWord else {
            throw misuse(
                "The item's class cannot be inferred from '\(entry.text)'; name the entry as in 'OrderedItem' or pass "
                    + "'itemClassName', or pass 'positionName' if '\(entry.text)' is your own model",
                at: elementType)
        }
        return item.source
    }

    private var modifiers: [DeclModifierSyntax] {
        declaration.modifiers.filter { Self.accessWords.contains($0.name.text) }
    }

    private static func word(_ modifier: DeclModifierSyntax) -> String {
        modifier.name.text == "open" ? "public" : modifier.name.text
    }

    private static func checkIsStored(_ variable: VariableDeclSyntax, _ binding: PatternBindingSyntax) throws
    {
        if let modifier = variable.modifiers.first(where: { ["static", "class"].contains($0.name.text) }) {
            let removal: TokenSyntax = modifier.name.with(\.tokenKind, .identifier("")).with(
                \.trailingTrivia, [])
            throw misuse(
                "An ordered relationship cannot be static", at: modifier,
                fix: fix("Remove '\(modifier.name.text)'", replacing: modifier.name, with: removal))
        }
        let specifier: TokenSyntax = variable.bindingSpecifier
        guard specifier.tokenKind == .keyword(.var) else {
            throw misuse(
                "An ordered relationship must be a 'var'", at: specifier,
                fix: fix("Use 'var'", replacing: specifier, with: specifier.with(\.tokenKind, .keyword(.var)))
            )
        }
        if let block = binding.accessorBlock {
            throw misuse("An ordered relationship must be a stored property, with no accessors", at: block)
        }
    }

    private static func elementType(of binding: PatternBindingSyntax, isDirect: Bool) throws -> TypeSyntax {
        let example: String = isDirect ? "'[Item]?'" : "'[OrderedItem]?'"
        guard let type = binding.typeAnnotation?.type else {
            throw misuse(
                "An ordered relationship needs its type written out, as in \(example)", at: binding.pattern)
        }
        let wrapped: TypeSyntax? =
            type.as(OptionalTypeSyntax.self)?.wrappedType ?? argument(of: type, named: "Optional")
        let array: TypeSyntax = wrapped ?? type
        guard let element = array.as(ArrayTypeSyntax.self)?.element ?? argument(of: array, named: "Array"),
            element.is(IdentifierTypeSyntax.self) || element.is(MemberTypeSyntax.self)
        else {
            throw misuse(
                "An ordered relationship must be an optional array of models, as in \(example)", at: type)
        }
        guard wrapped != nil || isDirect else {
            let optional = OptionalTypeSyntax(
                wrappedType: type.with(\.trailingTrivia, []), trailingTrivia: type.trailingTrivia)
            throw misuse(
                "The array of entries must be optional, as CloudKit requires", at: type,
                fix: fix("Make it optional", replacing: type, with: optional))
        }
        return element
    }

    /// `T`, in `Name<T>` or `Swift.Name<T>`.
    private static func argument(of type: TypeSyntax, named name: String) -> TypeSyntax? {
        let plain: IdentifierTypeSyntax? = type.as(IdentifierTypeSyntax.self)
        let member: MemberTypeSyntax? = type.as(MemberTypeSyntax.self)
        guard (plain?.name ?? member?.name)?.text == name else { return nil }
        return (plain?.genericArgumentClause ?? member?.genericArgumentClause)?.arguments.first
            .flatMap { Syntax($0.argument).as(TypeSyntax.self) }
    }
}
