import SwiftDiagnostics
import SwiftParser
import SwiftSyntax
import SwiftSyntaxMacroExpansion
import SwiftSyntaxMacros

/// Source code with one macro expanded.
struct Expansion {
    let source: String
    let text: String
    let diagnostics: [Diagnostic]

    init(_ source: String, macro: (name: String, type: any Macro.Type)) {
        let file = Parser.parse(source: source)
        let root = BasicMacroExpansionContext(sourceFiles: [
            file: .init(moduleName: "App", fullFilePath: "Any.swift")
        ])
        self.source = source
        text =
            file.expand(macros: [macro.name: macro.type]) {
                BasicMacroExpansionContext(sharingWith: root, lexicalContext: $0.allMacroLexicalContexts())
            }.description
        diagnostics = root.diagnostics
    }

    /// The text that the first diagnostic points at.
    var guilty: String? { diagnostics.first?.node.trimmedDescription }

    /// The source after the first diagnostic's fix-it.
    var fixed: String? { fixed(by: 0) }

    func fixed(by fixIt: Int) -> String? {
        guard
            case .replace(let old, let new) = diagnostics.first?.fixIts.dropFirst(fixIt).first?.changes.first,
            let range = source.firstRange(of: old.root.description)
        else { return nil }
        let start =
            source.utf8.distance(from: source.startIndex, to: range.lowerBound) + old.position.utf8Offset
        var bytes = Array(source.utf8)
        bytes.replaceSubrange(start..<start + old.totalLength.utf8Length, with: new.description.utf8)
        return String(decoding: bytes, as: UTF8.self)
    }
}
