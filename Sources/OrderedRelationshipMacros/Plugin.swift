import SwiftSyntaxMacros

@main
struct Plugin {
    let providingMacros: [any Macro.Type] = [OrderedRelationshipMacro.self]
}
