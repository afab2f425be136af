import SwiftDiagnostics
import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

/// `@OrderedRelationship`: generates the array, its `OrderedList`, and in the linked form the entry model.
struct OrderedRelationshipMacro: PeerMacro {
    static func expansion(
        of node: AttributeSyntax, providingPeersOf declaration: some DeclSyntaxProtocol,
        in context: some MacroExpansionContext
    ) throws -> [DeclSyntax] {
        let arguments = try MacroArguments(node)
        try FormChoice.check(declaration, attribute: node, arguments)
        let property = try OrderedProperty(
            declaration, attribute: node, isDirect: arguments.position != nil)
        let enclosing: String = try enclosingModel(in: context, attribute: node)
        let peers = ListPeers(
            property: property, arguments: arguments, enclosing: enclosing,
            array: try property.arrayName(given: arguments.array, attribute: node))
        if let position = arguments.position { return peers.direct(position: position) }
        let entry: Name = try property.entryName()
        let item: String = try arguments.item ?? property.inferredItemName(from: entry)
        if let remark = DeleteRuleRemark.make(for: property, attribute: node) { context.diagnose(remark) }
        return peers.linked(entry: entry.source, item: item)
    }

    private static func enclosingModel(in context: some MacroExpansionContext, attribute: AttributeSyntax)
        throws -> String
    {
        guard let owner = context.lexicalContext.first?.as(ClassDeclSyntax.self) else {
            throw misuse(
                "@OrderedRelationship belongs on a property in the body of a @Model class", at: attribute)
        }
        return owner.name.trimmedDescription
    }
}
