import SwiftDiagnostics
import SwiftSyntax
import SwiftSyntaxBuilder

/// A peer macro cannot give its property a delete rule, so it points out when none is written.
struct DeleteRuleRemark: DiagnosticMessage {
    let message: String =
        "Deleting the owner leaves its entries behind; add @Relationship(deleteRule: .cascade)"
    let diagnosticID = MessageID(domain: "OrderedRelationship", id: "ownerDeleteRule")
    let severity: DiagnosticSeverity = .remark

    static func make(for property: OrderedProperty, attribute: AttributeSyntax) -> Diagnostic? {
        let written: AttributeSyntax? = property.declaration.attributes.compactMap {
            $0.as(AttributeSyntax.self)
        }
        .first { ["Relationship", "SwiftData.Relationship"].contains($0.attributeName.trimmedDescription) }
        let arguments: [LabeledExprSyntax] =
            written?.arguments?.as(LabeledExprListSyntax.self).map(Array.init) ?? []
        guard !arguments.contains(where: { $0.label?.text == "deleteRule" }) else { return nil }
        var texts: [String] = arguments.map { $0.with(\.trailingComma, nil).trimmedDescription }
        texts.insert("deleteRule: .cascade", at: arguments.prefix { $0.label == nil }.count)
        let rule: AttributeSyntax = "@Relationship(\(raw: texts.joined(separator: ", ")))"
        let old: AttributeSyntax = written ?? attribute
        let new = AttributeListSyntax(
            written == nil
                ? [.attribute(rule.with(\.trailingTrivia, .space)), .attribute(attribute.trimmed)]
                : [.attribute(rule)])
        let change: FixIt = fix(
            "Delete the entries with their owner", replacing: old,
            with: new.with(\.leadingTrivia, old.leadingTrivia).with(\.trailingTrivia, old.trailingTrivia))
        return Diagnostic(node: attribute, message: DeleteRuleRemark(), fixIt: change)
    }
}
