import SwiftSyntax

/// A property that Apple's `@Model` persists: one that is stored, not static, and not `@Transient`.
struct StoredProperty {
    let variable: VariableDeclSyntax
    let binding: PatternBindingSyntax
    /// The name, without backticks.
    let name: String

    init?(_ declaration: some DeclSyntaxProtocol) {
        guard let variable = declaration.as(VariableDeclSyntax.self), let binding = variable.bindings.first,
            let pattern = binding.pattern.as(IdentifierPatternSyntax.self)
        else { return nil }
        self.variable = variable
        self.binding = binding
        self.name = pattern.identifier.text.filter { $0 != "`" }
        guard isStored, !isStatic, attribute(named: "Transient") == nil else { return nil }
    }

    /// The placeholder that the property's init accessor initializes.
    var storage: String { "_" + name }

    /// The property's element of `schemaMetadata`, which repeats its default value and its attribute's arguments.
    func metadata(in model: String) -> String {
        let options: String? = (attribute(named: "Attribute") ?? attribute(named: "Relationship")).map {
            "SwiftData.Schema.\($0.attributeName.trimmed)(\($0.arguments?.trimmedDescription ?? ""))"
        }
        return """
            SwiftData.Schema.PropertyMetadata(
                name: "\(name)", keypath: \\\(model).\(name),
                defaultValue: \(binding.initializer?.value.trimmedDescription ?? "nil"), metadata: \(options ?? "nil"))
            """
    }

    private var isStatic: Bool { variable.modifiers.contains { ["static", "class"].contains($0.name.text) } }

    private var isStored: Bool {
        switch binding.accessorBlock?.accessors {
        case nil: true
        case .accessors(let list):
            list.allSatisfy { ["willSet", "didSet"].contains($0.accessorSpecifier.text) }
        default: false
        }
    }

    /// An attribute that is written with its module, such as `@SwiftData.Relationship`, is not found.
    private func attribute(named name: String) -> AttributeSyntax? {
        variable.attributes.compactMap { $0.as(AttributeSyntax.self) }
            .first { $0.attributeName.trimmedDescription == name }
    }
}
