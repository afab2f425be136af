import SwiftDiagnostics
import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

/// The error for `@OrderedRelationship var songs: [Song] = []`, which is neither form. It offers both.
enum FormChoice {
    static func check(
        _ declaration: some DeclSyntaxProtocol, attribute: AttributeSyntax, _ arguments: MacroArguments
    ) throws {
        guard arguments.position == nil, arguments.item == nil, arguments.array == nil,
            let property = try? OrderedProperty(declaration, attribute: attribute, isDirect: true),
            let element = try? property.entryName(), !element.text.hasPrefix("Ordered"),
            let binding = property.declaration.bindings.first
        else { return }
        let isOptional: Bool =
            (try? OrderedProperty(declaration, attribute: attribute, isDirect: false)) != nil
        guard !isOptional || (element.droppingFirstWord == nil && !property.name.text.hasPrefix("ordered"))
        else { return }
        let array: String = property.name.text
        let item: String = property.elementType.trimmedDescription
        let words: String = array.prefix(1).uppercased() + array.dropFirst()
        func rewriting(_ message: String, macro: String, name: String, type: String) -> FixIt {
            let old: VariableDeclSyntax = property.declaration
            let others: [String] = old.attributes.map(\.trimmedDescription).filter {
                $0 != attribute.trimmedDescription
            }
            let hasRule: Bool = others.contains { $0.hasPrefix("@Relationship") }
            let start: [String] = others + (hasRule ? [] : ["@Relationship(deleteRule: .cascade)"]) + [macro]
            let head: String = (start + old.modifiers.map(\.trimmedDescription)).joined(separator: " ")
            let new: DeclSyntax = "\(raw: head) var \(raw: name): [\(raw: type)]? = []"
            return fix(
                message, replacing: old,
                with: new.with(\.leadingTrivia, old.leadingTrivia).with(\.trailingTrivia, old.trailingTrivia))
        }
        let fixes: [FixIt] = [
            rewriting(
                "Use the linked form, and give \(item) 'var superitem', an optional Ordered\(element.text)",
                macro: attribute.trimmedDescription, name: "ordered" + words, type: "Ordered" + element.text),
            rewriting(
                "Use the direct form, and give \(item) 'var position: String = \"\"' and an optional owner",
                macro: #"@OrderedRelationship(positionName: "position")"#, name: "stored" + words, type: item),
        ]
        let message: String =
            "@OrderedRelationship goes on the unordered storage, and generates '\(array)' beside it; "
            + "choose where the positions are stored: in generated entries, or in each \(item)"
        throw DiagnosticsError(diagnostics: [
            Diagnostic(node: binding.pattern, message: MacroExpansionErrorMessage(message), fixIts: fixes)
        ])
    }
}
