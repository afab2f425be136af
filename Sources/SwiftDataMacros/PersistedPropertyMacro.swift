import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

/// Turns a stored property into a typed slot, with accessors that forward to the runtime.
///
/// Every slot has a value from the start, `nil` if nothing else. An assignment in an initializer
/// therefore calls the ordinary setter, which has `self` and so can keep the inverse up to date. Before `super.init`
/// there is no `self`, so a class that may have a superclass also gets an `init` accessor, which only fills the slot.
struct PersistedPropertyMacro: AccessorMacro, PeerMacro {
    static func expansion(
        of node: AttributeSyntax, providingAccessorsOf declaration: some DeclSyntaxProtocol,
        in context: some MacroExpansionContext
    ) -> [AccessorDeclSyntax] {
        guard let property = PersistedProperty(declaration), let offset = node.arguments else { return [] }
        let index: ExprSyntax = "_$firstIndex + \(offset)"
        let slot: TokenSyntax = .identifier(property.slot)
        let getter: AccessorDeclSyntax = "get { _$get(\(index), \(slot)) }"
        let setter: AccessorDeclSyntax = "set { _$set(\(index), newValue) { \(slot) = $0 } }"
        let modifier: AccessorDeclSyntax = """
            _modify {
                var value = _$lend(\(index), \(slot))
                defer { _$set(\(index), value) { \(slot) = $0 } }
                yield &value
            }
            """
        let initializer: AccessorDeclSyntax = """
            @storageRestrictions(initializes: \(slot))
            init(initialValue) { \(slot) = .some(initialValue) }
            """
        return (hasInitAccessor(node) ? [initializer] : []) + [getter, setter]
            + (property.isArray ? [modifier] : [])
    }

    static func expansion(
        of node: AttributeSyntax, providingPeersOf declaration: some DeclSyntaxProtocol,
        in context: some MacroExpansionContext
    ) -> [DeclSyntax] {
        guard let property = PersistedProperty(declaration) else { return [] }
        // Only the accessors use a slot, and none of them lends it out, so no access can overlap another.
        let slot: TokenSyntax = .identifier(property.slot)
        let value: ExprSyntax = property.binding.initializer?.value.trimmed ?? "nil"
        // An `init` accessor is given the default, which must not be evaluated twice.
        let isFilledLater: Bool = hasInitAccessor(node) && property.binding.initializer != nil
        guard let type = property.type else {
            let initial: ExprSyntax =
                isFilledLater ? "SwiftData._emptySlot(for: \(value))" : "Swift.Optional.some(\(value))"
            return ["@exclusivity(unchecked) private var \(slot) = \(initial)"]
        }
        let stored: TypeSyntax = type.wrappedType.map { "Swift.Optional<\($0)>" } ?? type
        let initial: ExprSyntax = property.hasDefault && !isFilledLater ? ".some(\(value))" : ".none"
        return ["@exclusivity(unchecked) private var \(slot): Swift.Optional<\(stored)> = \(initial)"]
    }

    private static func hasInitAccessor(_ node: AttributeSyntax) -> Bool {
        node.attributeName.lastToken(viewMode: .sourceAccurate)?.text == "_InitializedProperty"
    }
}
