import Foundation
import SwiftDataSQLite
import SyncMerge

/// The JSON that record names, and the checksums of format 1, are hashes of. It must stay the same to the byte, which
/// Foundation's does not promise.
enum PermanentSpelling {
    static func string(_ text: String) -> String {
        guard needsEscapes(text) else { return "\"\(text)\"" }
        let scalars: [String] = text.unicodeScalars.map { scalar in
            switch scalar.value {
            case ..<0x20: String(format: "\\u%04x", scalar.value)
            case 0x22, 0x5C: "\\\(scalar)"
            default: String(scalar)
            }
        }
        return "\"\(scalars.joined())\""
    }

    static func value(_ value: Value) -> String {
        value.spelling.map(string) ?? "null"
    }

    /// Gives the same in parts, which spares the common values a copy.
    static func spell(_ column: SQLValue, to part: (String) -> Void) {
        switch column {
        case .integer(let number):
            part(#""i:"#)
            part(String(number))
        case .text(let text) where !needsEscapes(text):
            part(#""t:"#)
            part(text)
        default:
            return part(value(Value(column)))
        }
        part("\"")
    }

    static func array(_ elements: [String]) -> String {
        "[\(elements.joined(separator: ","))]"
    }

    static func object<Member>(_ members: [String: Member], _ spell: (Member) -> String) -> String {
        "{\(members.sorted { $0.key < $1.key }.map { "\(string($0)):\(spell($1))" }.joined(separator: ","))}"
    }

    private static func needsEscapes(_ text: String) -> Bool {
        var text: String = text
        return text.withUTF8 { $0.contains { $0 < 0x20 || $0 == 0x22 || $0 == 0x5C } }
    }
}
