import SwiftSyntax
import SwiftSyntaxMacros

/// `#Predicate` and `#Expression`, with `other.evaluate($0)` allowed, which Foundation's macros refuse on Linux.
///
/// They do allow subscripts. So this writes `other[$0]`, and hands the result on to them.
struct CompositionMacro: ExpressionMacro {
    private final class Rewriter: SyntaxRewriter {
        override func visit(_ node: FunctionCallExprSyntax) -> ExprSyntax {
            let visited: ExprSyntax = super.visit(node)
            guard let call = visited.as(FunctionCallExprSyntax.self),
                let member = call.calledExpression.as(MemberAccessExprSyntax.self), let base = member.base,
                member.declName.baseName.text == "evaluate", call.arguments.count == 1
            else { return visited }
            return ExprSyntax(
                SubscriptCallExprSyntax(
                    calledExpression: base, arguments: call.arguments, trailingTrivia: call.trailingTrivia))
        }
    }

    static func expansion(
        of node: some FreestandingMacroExpansionSyntax, in context: some MacroExpansionContext
    )
        -> ExprSyntax
    {
        let forwarded = MacroExpansionExprSyntax(
            macroName: .identifier("_Foundation" + node.macroName.text),
            genericArgumentClause: node.genericArgumentClause,
            leftParen: node.leftParen, arguments: node.arguments, rightParen: node.rightParen,
            trailingClosure: node.trailingClosure)
        return Rewriter().visit(forwarded)
    }

    static var formatMode: FormatMode { .disabled }
}
