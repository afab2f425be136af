import Foundation
import SwiftDataSQLite

// External values as files, for those that are too large to hold in memory.
extension Store {
    /// The file that a column of an external attribute names, or `nil` if the column holds the value itself.
    package func file(named column: SQLValue) -> URL? {
        files.url(for: column)
    }
}

extension RowReader {
    /// All the columns of a row as they are stored, the identifier first, or `nil` if there is no such row.
    package func storedValues(in row: Int64, _ table: Table) throws -> [SQLValue]? {
        try connection.firstRow(table.select, [.integer(row)]) { row in
            (0..<table.columns.upperBound).map { row[$0] }
        }
    }
}

extension Transaction {
    /// What to write to an external attribute's column so that it has a file's contents. The file stays where it is.
    package func externalValue(copying file: URL) throws -> SQLValue {
        try store.files.adopt(file)
    }
}
