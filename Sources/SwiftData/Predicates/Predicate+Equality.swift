import Foundation

/// Whether two predicates are written alike and have captured equal values. Their variables always differ.
func areAlike<Input>(_ lhs: Predicate<Input>, _ rhs: Predicate<Input>) -> Bool {
    typealias Variable = PredicateExpressions.VariableID
    func isEqual<Value: Equatable>(_ left: Value, _ right: Any) -> Bool { left == right as? Value }
    // Each variable is known by how many others came before its first use.
    var numbers: (left: [Variable: Int], right: [Variable: Int]) = (
        [lhs.variable.key: 0], [rhs.variable.key: 0]
    )
    var waiting: [(Any, Any)] = [(lhs.expression, rhs.expression)]
    while let (left, right) = waiting.popLast() {
        guard type(of: left) == type(of: right) else { return false }
        if let left = left as? Variable, let right = right as? Variable {
            let next: Int = numbers.left.count
            guard numbers.left[left] == numbers.right[right] else { return false }
            if numbers.left[left] == nil {
                numbers.left[left] = next
                numbers.right[right] = next
            }
        } else if let equatable = left as? any Equatable {
            guard isEqual(equatable, right) else { return false }
        } else if type(of: left) is AnyClass {
            guard left as AnyObject === right as AnyObject else { return false }
        } else {
            let parts: (left: Mirror.Children, right: Mirror.Children) = (
                Mirror(reflecting: left).children, Mirror(reflecting: right).children
            )
            guard parts.left.map(\.label) == parts.right.map(\.label) else { return false }
            // Only its description tells apart the cases of an enum that have no values.
            if parts.left.isEmpty && String(reflecting: left) != String(reflecting: right) { return false }
            waiting += zip(parts.left, parts.right).map { ($0.value, $1.value) }
        }
    }
    return true
}
