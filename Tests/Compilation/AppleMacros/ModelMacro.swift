import SwiftSyntax
import SwiftSyntaxBuilder
import SwiftSyntaxMacros

/// Generates the declarations that Apple's `@Model` is recorded to, so that the compiler meets the same demands.
///
/// The record is of Xcode 27, in `docs/formats/macros.md` of github.com/khzouroussama/nomac. What this generates
/// is compiled and never run. Transformable attributes and `#Unique` are left out.
struct ModelMacro: MemberMacro, MemberAttributeMacro, ExtensionMacro {
    static func expansion(
        of node: AttributeSyntax, providingMembersOf declaration: some DeclGroupSyntax,
        conformingTo protocols: [TypeSyntax], in context: some MacroExpansionContext
    ) throws -> [DeclSyntax] {
        guard let model = declaration.as(ClassDeclSyntax.self) else {
            throw MacroExpansionErrorMessage("A model must be a class")
        }
        let members: [DeclSyntax] = model.memberBlock.members.map(\.decl)
        guard members.contains(where: { $0.is(InitializerDeclSyntax.self) }) else {
            throw MacroExpansionErrorMessage("A model needs an initializer")
        }
        let properties: [StoredProperty] = members.compactMap(StoredProperty.init)
        let name: String = model.name.text
        let modifiers: [String] = model.modifiers.map(\.name.text)
        // Neither `package` nor `open` is carried over, so such a class does not compile.
        let access: String = modifiers.contains("public") ? "public" : ""
        let required: String = modifiers.contains("final") ? "" : "required"
        let backing: String = "any SwiftData.BackingData<\(name)>"
        let metadata: [String] =
            properties.map { $0.metadata(in: name) } + members.compactMap { indexMetadata($0, in: name) }
        let placeholders: [String] = properties.map { "\($0.storage) = _SwiftDataNoType()" }
        let ownMembers: String = """
            public var persistentBackingData: \(backing) {
                get { _$backingData }
                set { _$backingData = newValue }
            }
            \(required) \(access) init(backingData: \(backing)) {
                \(placeholders.joined(separator: "\n"))
                self.persistentBackingData = backingData
            }
            """
        let subclassMembers: String = """
            required \(access) init(backingData: any SwiftData.BackingData<Root>) {
                \(placeholders.joined(separator: "\n"))
                _$backingData = backingData._generateCurrentClassBackingData()
                super.init(backingData: backingData._superClassBackingData(of: \(name).self))
            }
            """
        let isSubclass: Bool = isSubclass(declaration)
        let source: String = """
            struct _SwiftDataNoType {}
            @Transient private var _$backingData: \(backing) = \(name).createBackingData()
            @Transient private let _$observationRegistrar = Observation.ObservationRegistrar()
            \(access) \(isSubclass ? "override" : "") class var schemaMetadata: [SwiftData.Schema.PropertyMetadata] {
                [\(metadata.joined(separator: ",\n"))]
            }
            \(isSubclass ? subclassMembers : ownMembers)
            internal nonisolated func access<_Value>(keyPath: KeyPath<\(name), _Value>) {
                _$observationRegistrar.access(self, keyPath: keyPath)
            }
            internal nonisolated func withMutation<_Value, _Result>(
                keyPath: KeyPath<\(name), _Value>, _ change: () throws -> _Result
            ) rethrows -> _Result {
                try _$observationRegistrar.withMutation(of: self, keyPath: keyPath, change)
            }
            """
        return MemberBlockItemListSyntax("\(raw: source)").map(\.decl)
    }

    static func expansion(
        of node: AttributeSyntax, attachedTo declaration: some DeclGroupSyntax,
        providingAttributesFor member: some DeclSyntaxProtocol, in context: some MacroExpansionContext
    ) -> [AttributeSyntax] {
        StoredProperty(member) == nil ? [] : ["@_PersistedProperty"]
    }

    static func expansion(
        of node: AttributeSyntax, attachedTo declaration: some DeclGroupSyntax,
        providingExtensionsOf type: some TypeSyntaxProtocol, conformingTo protocols: [TypeSyntax],
        in context: some MacroExpansionContext
    ) throws -> [ExtensionDeclSyntax] {
        guard !isSubclass(declaration) else { return [] }
        // These do not depend on which conformances the class lacks.
        return [
            try ExtensionDeclSyntax("extension \(type): nonisolated SwiftData.PersistentModel {}"),
            try ExtensionDeclSyntax("extension \(type): nonisolated Observation.Observable {}"),
            try ExtensionDeclSyntax("@available(*, unavailable) extension \(type): Sendable {}"),
        ]
    }

    /// Apple's macro requires a subclass to state its availability.
    private static func isSubclass(_ declaration: some DeclGroupSyntax) -> Bool {
        declaration.inheritanceClause != nil
            && declaration.attributes.contains { $0.trimmedDescription.hasPrefix("@available") }
    }

    private static func indexMetadata(_ member: DeclSyntax, in model: String) -> String? {
        guard let macro = member.as(MacroExpansionDeclSyntax.self), macro.macroName.text == "Index"
        else { return nil }
        return """
            SwiftData.Schema.PropertyMetadata(
                name: "SwiftData.Schema.Index", keypath: \\SwiftData.Schema.encodingVersion,
                metadata: SwiftData.Schema.Index<\(model)>(\(macro.arguments)))
            """
    }
}
