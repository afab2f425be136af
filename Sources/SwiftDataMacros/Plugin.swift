import SwiftSyntaxMacros

@main
struct Plugin {
    let providingMacros: [any Macro.Type] = [
        ModelMacro.self, PersistedPropertyMacro.self, MarkerMacro.self, ModelActorMacro.self,
        CompositionMacro.self,
    ]
}
