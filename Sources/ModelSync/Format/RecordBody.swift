import Foundation
import SyncMerge

/// The JSON of a record, which is a permanent format.
///
/// Most cells still have the stamp of the record's creation, so that is written once, and `cells` has the exceptions.
struct RecordBody: Codable {
    /// Decoding met a body of another format.
    struct OtherFormat: Error {
        let number: Int
    }

    private enum CodingKeys: String, CodingKey {
        case format, type, isDeleted, stamp, fields, cells, deleted, kept, sum
    }

    private struct Name: CodingKey {
        let stringValue: String
        var intValue: Int? { nil }

        init(stringValue: String) {
            self.stringValue = stringValue
        }

        init?(intValue: Int) { nil }
    }

    private struct Details: Codable {
        var stamp: Stamp?
        var tie: Stamp?
        var mark: CascadeMark?
    }

    static let format: Int = 2
    /// A large value is in a field of this prefix, as `t:digest:size:0`. The released engines look for that spelling in
    /// records that they cannot read, before they remove a value from the server.
    static let largePrefix: String = "$large."

    var record: Record
    /// Whether the checksum is right, or absent.
    private(set) var isIntact: Bool = true

    init(_ record: Record) {
        self.record = record
    }

    init(from decoder: any Decoder) throws {
        let members: KeyedDecodingContainer<CodingKeys> = try decoder.container(keyedBy: CodingKeys.self)
        let format: Int = try members.decode(Int.self, forKey: .format)
        guard format == Self.format else { throw OtherFormat(number: format) }
        record = Record(
            type: try members.decode(String.self, forKey: .type),
            hasValues: try !members.decode(Bool.self, forKey: .isDeleted))
        var numbers: any UnkeyedDecodingContainer = try members.nestedUnkeyedContainer(forKey: .stamp)
        let stamp = try Stamp(from: &numbers)
        let fields: KeyedDecodingContainer<Name> = try members.nestedContainer(keyedBy: Name.self, forKey: .fields)
        for key in fields.allKeys {
            let text: String? = try fields.decodeIfPresent(String.self, forKey: key)
            let (name, value): (String, Value) = try Self.field(key.stringValue, spelled: text)
            record.cells[name] = Cell(value, stamp)
        }
        if members.contains(.cells) {
            for (name, details) in try members.decode([String: Details].self, forKey: .cells) {
                record.cells[name] = record.cells[name].map {
                    Cell($0.value, details.stamp ?? stamp, tie: details.tie ?? .zero, mark: details.mark)
                }
            }
        }
        for key in [CodingKeys.kept, .deleted] where members.contains(key) {
            record.existence = Record.Existence(
                stamp: try members.decode(Stamp.self, forKey: key), isDeleted: key == .deleted)
        }
        if let sum = try members.decodeIfPresent(String.self, forKey: .sum) {
            isIntact = UInt64(sum, radix: 16) == Checksum(of: record).value
        }
    }

    /// A field as a record has it, from its spelling in a body.
    static func field(_ key: String, spelled text: String?) throws -> (name: String, value: Value) {
        guard key.utf8.first == UInt8(ascii: "$"), key.hasPrefix(largePrefix) else {
            return (key, Value(spelled: text))
        }
        let parts: [Substring] = text?.split(separator: ":") ?? []
        guard parts.count == 4, let value = LargeValue(text: "\(parts[1]):\(parts[2])") else {
            throw RecordProblem.notARecord
        }
        return (String(key.dropFirst(largePrefix.count)), Value(value))
    }

    func encode(to encoder: any Encoder) throws {
        var members: KeyedEncodingContainer<CodingKeys> = encoder.container(keyedBy: CodingKeys.self)
        try members.encode(Self.format, forKey: .format)
        try members.encode(record.type, forKey: .type)
        try members.encode(!record.hasValues, forKey: .isDeleted)
        let stamp: Stamp = record.cells.values.lazy.map(\.stamp).min() ?? .zero
        var numbers: any UnkeyedEncodingContainer = members.nestedUnkeyedContainer(forKey: .stamp)
        try stamp.encode(to: &numbers)
        var fields: KeyedEncodingContainer<Name> = members.nestedContainer(keyedBy: Name.self, forKey: .fields)
        var exceptions: [String: Details] = [:]
        for (name, cell) in record.cells {
            if let large = cell.value.large {
                try fields.encode("t:\(large.text):0", forKey: Name(stringValue: Self.largePrefix + name))
            } else if let text = cell.value.spelling {
                try fields.encode(text, forKey: Name(stringValue: name))
            } else {
                try fields.encodeNil(forKey: Name(stringValue: name))
            }
            guard cell.stamp != stamp || cell.tie != .zero || cell.mark != nil else { continue }
            exceptions[name] = Details(
                stamp: cell.stamp == stamp ? nil : cell.stamp, tie: cell.tie == .zero ? nil : cell.tie, mark: cell.mark)
        }
        if !exceptions.isEmpty { try members.encode(exceptions, forKey: .cells) }
        if record.existence != Record.Existence() {
            try members.encode(record.existence.stamp, forKey: record.existence.isDeleted ? .deleted : .kept)
        }
        try members.encode(Checksum(of: record).text, forKey: .sum)
    }
}
