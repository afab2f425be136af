import Foundation

extension PredicateExpressions.Composition: Translatable, Evaluable, Narrowing {
    func term(_ compiler: PredicateCompiler) throws -> Term {
        guard let used else { throw compiler.unsupported("A predicate that depends on the model") }
        compiler.define(used.variable, as: try compiler.term(argument))
        return try compiler.term(used.body)
    }

    func value(_ evaluator: Evaluator) throws -> Output {
        guard let used else { throw PredicateError.undefinedVariable }
        return try evaluator.setting(used.variable, to: evaluator.value(of: argument)).value(of: used.body)
    }

    func narrow(_ compiler: PredicateCompiler) throws {
        guard argument is PredicateExpressions.Variable<Argument.Output>, let used,
            let test = used.body as? any PredicateExpression<Bool>
        else { return }
        // The same predicate may have been used on another model since, so its equalities are not kept for later.
        let equalities: [any RequiredEquality] = compiler.equalities
        for case let requirement as any Narrowing in operands(of: test, joinedBy: .and) {
            try requirement.narrow(compiler)
        }
        compiler.equalities = equalities
    }
}
