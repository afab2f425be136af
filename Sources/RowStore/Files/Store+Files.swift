import Foundation
import SwiftDataSQLite

// External values as files, for those that are too large to hold in memory.
extension Store {
    /// Where values that are on their way into the store are kept until they are whole.
    package var incomingFolder: URL {
        url.map { URL(fileURLWithPath: $0.absoluteURL.resolvingSymlinksInPath().path + "-incoming") }
            ?? FileManager.default.temporaryDirectory.appending(path: "model-sync-\(identity.text)")
    }

    /// Where a store that syncs keeps the files of deleted rows, under their old names. A store in memory has none.
    package var deletedFolder: URL? { files.deletedFolder }

    /// The file that a column of an external attribute names, or `nil` if the column holds the value itself.
    package func file(named column: SQLValue) -> URL? {
        files.url(for: column)
    }
}

extension RowReader {
    /// All the columns of a row as they are stored, the identifier first, or `nil` if there is no such row.
    package func storedValues(in row: Int64, _ table: Table) throws -> [SQLValue]? {
        let table: Table = view.stored(table)
        return try connection.firstRow(table.select, [.integer(row)]) { row in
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

extension Connection {
    /// The names of the external files that the rows hold.
    func externalFileNames(of layout: StoreLayout) throws -> Set<String> {
        var names: Set<String> = []
        for entity in layout.entities {
            for column in entity.attributes.filter(\.isExternal).map(\.name.quoted) {
                try query("SELECT \(column) FROM \(entity.name.quoted) WHERE typeof(\(column)) = 'text'") {
                    names.insert($0[0].text ?? "")
                }
            }
        }
        return names
    }
}
