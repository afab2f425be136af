import Foundation

/// The left side of `list?.contains { … } == true`, the one use of an optional to-many that iOS 18 accepts.
private protocol OptionalSearch {
    var searchedList: AnyKeyPath? { get }
}

private protocol Search {}

private protocol KeyPathStep {
    var erasedKeyPath: AnyKeyPath { get }
}

extension PredicateExpressions.SequenceContainsWhere: Search {}

extension PredicateExpressions.KeyPath: KeyPathStep {
    fileprivate var erasedKeyPath: AnyKeyPath { keyPath }
}

extension PredicateExpressions.OptionalFlatMap: OptionalSearch {
    fileprivate var searchedList: AnyKeyPath? {
        transform is any Search ? (wrapped as? any KeyPathStep)?.erasedKeyPath : nil
    }
}

extension Imitation {
    /// The optional to-many that a comparison may use although predicates are narrow, if there is one.
    func acceptedList(in lhs: some PredicateExpression, equalTo rhs: some PredicateExpression) -> AnyKeyPath?
    {
        guard contains(.narrowPredicates), !contains(.noOptionalSearch),
            Evaluator().value(ifAnyOf: rhs) as? Bool == true
        else { return nil }
        return (lhs as? any OptionalSearch)?.searchedList
    }

    /// Throws if predicates are as narrow as Apple's, which refuse this part.
    func checkPredicate(uses part: String, fix: String) throws {
        guard contains(.narrowPredicates) else { return }
        throw SwiftDataError.unsupportedPredicate.because(
            "\(part) is reported to fail in Apple's predicates, and SWIFTDATA_IMITATE is set. \(fix)")
    }
}
