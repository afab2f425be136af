import SwiftDiagnostics
import Testing

@Suite struct ModelMacroTests {
    @Test(
        arguments: [
            ("struct A {}", "struct", "needs a class", "class A {}"),
            (
                "class A { var x: Int\n}", "A", "needs an initializer",
                "class A { var x: Int\n\n    init(x: Int) {\n        self.x = x\n    }\n}"
            ),
            ("enum A {}", "@Model", "needs a class", nil),
            ("class A<T> { init() {} }", "<T>", "generic", nil),
            ("class A { var x: Int; init() {} }", "init", "does not set 'x'", nil),
            ("class A { weak var x: A?; init() {} }", "weak", "cannot be 'weak'", nil),
            ("class A { var x = 1, y = 2; init() {} }", "x = 1, y = 2", "on its own", nil),
            ("class A { @Transient var x: Int; init() {} }", "x: Int", "needs a default", nil),
            ("class A {\n#if DEBUG\nvar x = 1\n#endif\ninit() {} }", "x = 1", "inside #if", nil),
        ] as [(String, String, String, String?)])
    func eachMisuseHasItsOwnError(declaration: String, guilty: String, message: String, fixed: String?) {
        let expansion = Expansion("@Model " + declaration, macro: ("Model", ModelMacro.self))
        #expect(expansion.diagnostics.map { $0.message.contains(message) } == [true])
        #expect(expansion.guilty == guilty)
        #expect(expansion.fixed == fixed.map { "@Model " + $0 })
    }

    @Test(arguments: ["willSet", "didSet"])
    func anObserverOfAPersistedPropertyGetsAWarning(observer: String) {
        let expansion = Expansion(
            "@Model class A { var x = 1 { \(observer) {} }; @Transient var y = 1 { \(observer) {} }; init() {} }",
            macro: ("Model", ModelMacro.self))
        #expect(expansion.diagnostics.map(\.diagMessage.severity) == [.warning])
        #expect(expansion.guilty == observer)
    }

    @Test(arguments: ["Relationship(deleteRule: .cascade)", "Attribute(.unique)", "Transient"])
    func anAttributeWrittenWithItsModuleGetsAWarning(attribute: String) {
        let expansion = Expansion(
            "@Model class A { @SwiftData.\(attribute) var x: B?; init() {} }",
            macro: ("Model", ModelMacro.self))
        #expect(expansion.diagnostics.map(\.diagMessage.severity) == [.warning])
        #expect(expansion.fixed == "@Model class A { @\(attribute) var x: B?; init() {} }")
    }
}
