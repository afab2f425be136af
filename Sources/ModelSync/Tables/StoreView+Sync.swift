import RowStore

// What sync's tables need to know of the parts of a store that an engine's schema does not name.
extension StoreView {
    /// Text that differs between two engines if one can sync something that the other cannot.
    var signature: String {
        ([layoutText] + unnamedTypes + unnamedProperties + translatedProperties).joined(separator: "\n")
    }

    /// A condition on the column `type`.
    var isNamedType: String { Self.test("type", isNotAmong: unnamedTypes) }

    /// A condition on the columns `type` and `property`.
    var isNamedProperty: String { Self.test("type || '.' || property", isNotAmong: unnamedProperties) }

    private static func test(_ expression: String, isNotAmong names: [String]) -> String {
        names.isEmpty ? "1" : "\(expression) NOT IN \(names.sqlList)"
    }
}

extension String {
    var sqlLiteral: String { "'" + replacing("'", with: "''") + "'" }
}

extension [String] {
    /// The right side of an `IN`.
    var sqlList: String { "(\(map(\.sqlLiteral).joined(separator: ", ")))" }
}
