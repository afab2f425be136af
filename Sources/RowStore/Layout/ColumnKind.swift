/// How an attribute is stored. The raw values are part of the store's format.
package enum ColumnKind: String, Codable, Sendable {
    case integer, bool, real, date, text, data, uuid, url, decimal, json, transformed

    /// Reals get no affinity: a REAL column would turn -0.0 into 0.
    var declaredType: String {
        switch self {
        case .integer, .bool: "INTEGER"
        case .text, .url, .decimal, .json: "TEXT"
        case .real, .date, .data, .uuid, .transformed: "BLOB"
        }
    }
}
