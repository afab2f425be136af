// SwiftDataMacros compiles this file too, through a symbolic link. In a library target, `swift build` would
// compile it and swift-syntax twice: for the host and for the destination.

#if TOOLCHAIN_SYNTAX
@_spi(PluginMessage) import SwiftCompilerPluginMessageHandling
import SwiftSyntaxMacros

// The toolchain's swift-syntax has no `CompilerPlugin`, only the parts that it is made of.
extension Plugin: PluginProvider {
    static func main() throws {
        try CompilerPluginMessageListener(connection: StandardIOMessageConnection(), provider: Plugin())
            .main()
    }

    func resolveMacro(moduleName: String, typeName: String) throws -> any Macro.Type {
        guard let macro = providingMacros.first(where: { "\($0)" == typeName }) else {
            throw MacroExpansionErrorMessage("\(moduleName) has no macro named \(typeName)")
        }
        return macro
    }
}
#else
import SwiftCompilerPlugin

extension Plugin: CompilerPlugin {}
#endif
