import Foundation

// Each of the first two is preferred to Foundation's macro of its name, which takes any number of inputs.

/// Makes a predicate, which can use another as `other.evaluate($0)`. Stands in for Apple's on Linux.
@freestanding(expression)
public macro Predicate<Input>(_ body: (Input) -> Bool) -> Predicate<Input> =
    #externalMacro(module: "SwiftDataMacros", type: "CompositionMacro")

/// Makes an expression, which can use another as `other.evaluate($0)`. Stands in for Apple's on Linux.
@freestanding(expression)
public macro Expression<Input, Output>(_ body: (Input) -> Output) -> Expression<Input, Output> =
    #externalMacro(module: "SwiftDataMacros", type: "CompositionMacro")

@freestanding(expression)
public macro _FoundationPredicate<Input>(_ body: (Input) -> Bool) -> Predicate<Input> =
    #externalMacro(module: "FoundationMacros", type: "PredicateMacro")

@freestanding(expression)
public macro _FoundationExpression<Input, Output>(_ body: (Input) -> Output) -> Expression<Input, Output> =
    #externalMacro(module: "FoundationMacros", type: "ExpressionMacro")

extension Predicate {
    /// What `evaluate` becomes in the body of `#Predicate`, where it is never run.
    @_documentation(visibility: internal)
    public subscript(input: repeat each Input) -> Bool {
        preconditionFailure("Call evaluate(_:).")
    }
}

extension Expression {
    /// What `evaluate` becomes in the body of `#Predicate`, where it is never run.
    @_documentation(visibility: internal)
    public subscript(input: repeat each Input) -> Output {
        preconditionFailure("Call evaluate(_:).")
    }
}

extension PredicateExpressions {
    /// The use of one predicate or expression in another. Stands in for Apple's on Linux.
    public struct Composition<Argument: StandardPredicateExpression, Output>: StandardPredicateExpression {
        /// The input and the body of the one that is used. It is `nil` if that is no constant.
        let used: (variable: Variable<Argument.Output>, body: any StandardPredicateExpression<Output>)?
        let argument: Argument

        /// Returns the value that the used one has for the argument.
        public func evaluate(_ bindings: PredicateBindings) throws -> Output {
            guard let used else { throw PredicateError.undefinedVariable }
            var inner: PredicateBindings = bindings
            inner[used.variable] = .some(try argument.evaluate(bindings))
            return try used.body.evaluate(inner)
        }

        /// Always throws.
        public func encode(to encoder: any Encoder) throws {
            throw EncodingError.invalidValue(
                self,
                .init(
                    codingPath: encoder.codingPath, debugDescription: "Composed predicates cannot be encoded."
                ))
        }
    }

    // swift-format-ignore: AlwaysUseLowerCamelCase
    /// Builds the use of a predicate. `#Predicate` calls it.
    public static func build_subscript<Argument>(
        _ predicate: some PredicateExpression<Predicate<Argument.Output>>, _ argument: Argument
    ) -> Composition<Argument, Bool> {
        let used: Predicate<Argument.Output>? = try? predicate.evaluate(PredicateBindings())
        return Composition(used: used.map { ($0.variable, $0.expression) }, argument: argument)
    }

    // swift-format-ignore: AlwaysUseLowerCamelCase
    /// Builds the use of an expression. `#Predicate` calls it.
    public static func build_subscript<Argument, Output>(
        _ expression: some PredicateExpression<Expression<Argument.Output, Output>>, _ argument: Argument
    ) -> Composition<Argument, Output> {
        let used: Expression<Argument.Output, Output>? = try? expression.evaluate(PredicateBindings())
        return Composition(used: used.map { ($0.variable, $0.expression) }, argument: argument)
    }
}

extension PredicateExpressions.Composition {
    /// Always throws.
    public init(from decoder: any Decoder) throws {
        throw DecodingError.dataCorrupted(
            .init(codingPath: decoder.codingPath, debugDescription: "Composed predicates cannot be decoded."))
    }
}
