import SwiftDataSQLite

/// The extra indexes of a text column that has a declared index.
///
/// SQLite's indexes compare bytes, but strings sort as Finder or as Swift sorts them. An index that used one of
/// those collations would be unusable in other tools, and would be damaged by a change of locale. So these
/// use only SQLite's own functions, and split the values in two:
///
/// - A *regular* value sorts under the collation as its key does by byte. For Swift's order that is any ASCII
///   text, and the key is the text. For Finder's it is ASCII letters, spaces and `-./`, and then a number: the
///   key of "Track 12" is "track 0000000000000012".
/// - The *irregular* values, such as "Émile", are listed by a partial index. A query reads those as well, and
///   sorts them in with the real collation.
struct TextIndex {
    let table: String
    let column: String
    /// The columns that come before the text in the declared index.
    private let prefix: [String]
    private let number: Int

    static func all(in entity: StoreLayout.Entity) -> [TextIndex] {
        entity.indexes.enumerated().compactMap { number, names in
            names.firstIndex { name in entity.attributes.contains { $0.name == name && $0.kind == .text } }
                .map {
                    TextIndex(
                        table: entity.name, column: names[$0], prefix: Array(names[..<$0]), number: number)
                }
        }
    }

    var indexes: [(name: String, definition: String)] {
        let text: String = column.quoted
        let definitions: KeyValuePairs<String, String> = [
            "key":
                "(\((prefix.map(\.quoted) + [Self.key(of: text, for: .standard)]).joined(separator: ", ")))",
            "standard": "(\(Table.id)) WHERE \(Self.isIrregular(text, for: .standard))",
            "lexical": "(\(Table.id)) WHERE \(Self.isIrregular(text, for: .lexical))",
        ]
        return definitions.map { ("$text.\(table).\(number).\($0)", $1) }
    }

    static func key(of text: String, for collation: Collation) -> String {
        guard collation == .standard else { return text }
        let stem: String = stem(of: text)
        return "(lower(\(stem)) || CASE WHEN \(stem) = \(text) THEN '' "
            + "ELSE printf('%016d', substr(\(text), length(\(stem)) + 1)) END)"
    }

    static func isIrregular(_ text: String, for collation: Collation) -> String {
        let isNotASCII: String = "length(\(text)) != length(CAST(\(text) AS BLOB))"
        guard collation == .standard else { return isNotASCII }
        let stem: String = stem(of: text)
        return
            "(\(isNotASCII)) + (\(stem) GLOB '*[^A-Za-z ./-]*') + (length(\(text)) > length(\(stem)) + 16) > 0"
    }

    private static func stem(of text: String) -> String {
        "rtrim(\(text), '0123456789')"
    }
}
