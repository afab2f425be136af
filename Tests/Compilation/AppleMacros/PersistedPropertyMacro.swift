import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

/// Moves a property's value into the model's backing data, and leaves a placeholder in the class.
struct PersistedPropertyMacro: AccessorMacro, PeerMacro {
    static func expansion(
        of node: AttributeSyntax, providingAccessorsOf declaration: some DeclSyntaxProtocol,
        in context: some MacroExpansionContext
    ) -> [AccessorDeclSyntax] {
        guard let property = StoredProperty(declaration) else { return [] }
        let path: String = "\\.\(property.name)"
        let initializer: AccessorDeclSyntax = """
            @storageRestrictions(accesses: _$backingData, initializes: \(raw: property.storage))
            init(initialValue) {
                _$backingData.setValue(forKey: \(raw: path), to: initialValue)
                \(raw: property.storage) = _SwiftDataNoType()
            }
            """
        let getter: AccessorDeclSyntax = """
            get {
                _$observationRegistrar.access(self, keyPath: \(raw: path))
                return self.getValue(forKey: \(raw: path))
            }
            """
        let setter: AccessorDeclSyntax = """
            set {
                _$observationRegistrar.withMutation(of: self, keyPath: \(raw: path)) {
                    self.setValue(forKey: \(raw: path), to: newValue)
                }
            }
            """
        return [initializer, getter] + (property.variable.bindingSpecifier.text == "var" ? [setter] : [])
    }

    static func expansion(
        of node: AttributeSyntax, providingPeersOf declaration: some DeclSyntaxProtocol,
        in context: some MacroExpansionContext
    ) -> [DeclSyntax] {
        guard let property = StoredProperty(declaration) else { return [] }
        let ending: String? = property.binding.typeAnnotation?.type.lastToken(viewMode: .sourceAccurate)?.text
        let mark: String = ["?", "!"].first { $0 == ending } ?? ""
        let value: String = property.binding.initializer == nil ? "" : " = _SwiftDataNoType()"
        return ["@Transient private var \(raw: property.storage): _SwiftDataNoType\(raw: mark + value)"]
    }
}
