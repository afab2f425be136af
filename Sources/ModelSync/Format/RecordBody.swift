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
        case format, type, isDeleted, stamp, fields, cells, deleted, kept, spared, sum
    }

    private struct Name: CodingKey {
        let stringValue: String
        var intValue: Int? { nil }

        init(stringValue: String) {
            self.stringValue = stringValue
        }

        init?(intValue: Int) { nil }
    }

    /// The members of a cell's entry in `cells`, and of its mark.
    private enum Detail: String, CodingKey {
        case stamp, tie, mark, parent, parentMark, markedField, markedStamp, throughField, throughStamp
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
        let stamp: Stamp = try members.stamp(.stamp) ?? .zero
        let fields: KeyedDecodingContainer<Name> = try members.nestedContainer(
            keyedBy: Name.self, forKey: .fields)
        for key in fields.allKeys {
            let text: String? = try fields.decodeIfPresent(String.self, forKey: key)
            let (name, value): (String, Value) = try Self.field(key.stringValue, spelled: text)
            record.cells[name] = Cell(value, stamp)
        }
        if members.contains(.cells) {
            let cells: KeyedDecodingContainer<Name> = try members.nestedContainer(
                keyedBy: Name.self, forKey: .cells)
            for key in cells.allKeys {
                record.cells[key.stringValue] = try record.cells[key.stringValue].map {
                    try Self.cell($0, adding: cells.nestedContainer(keyedBy: Detail.self, forKey: key))
                }
            }
        }
        for key in [CodingKeys.kept, .deleted] {
            if let stamp = try members.stamp(key) {
                record.existence = Record.Existence(stamp: stamp, isDeleted: key == .deleted)
            }
        }
        record.existence.spared = try members.stamp(.spared) ?? .zero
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
        try members.encode(stamp: stamp, .stamp)
        var fields: KeyedEncodingContainer<Name> = members.nestedContainer(
            keyedBy: Name.self, forKey: .fields)
        var cells: KeyedEncodingContainer<Name>?
        for (name, cell) in record.cells {
            if let large = cell.value.large {
                try fields.encode("t:\(large.text):0", forKey: Name(stringValue: Self.largePrefix + name))
            } else if let text = cell.value.spelling {
                try fields.encode(text, forKey: Name(stringValue: name))
            } else {
                try fields.encodeNil(forKey: Name(stringValue: name))
            }
            guard cell.stamp != stamp || cell.tie != .zero || cell.mark != nil else { continue }
            var all: KeyedEncodingContainer<Name> =
                cells ?? members.nestedContainer(keyedBy: Name.self, forKey: .cells)
            var details: KeyedEncodingContainer<Detail> = all.nestedContainer(
                keyedBy: Detail.self, forKey: Name(stringValue: name))
            cells = all
            if cell.stamp != stamp { try details.encode(stamp: cell.stamp, .stamp) }
            if cell.tie != .zero { try details.encode(stamp: cell.tie, .tie) }
            try details.encode(stamp: cell.mark?.stamp, .mark)
            try details.encodeIfPresent(cell.mark?.parent, forKey: .parent)
            try details.encode(stamp: cell.mark?.parentMark, .parentMark)
            try details.encodeIfPresent(cell.mark?.markedLink?.field, forKey: .markedField)
            try details.encode(stamp: cell.mark?.markedLink?.stamp, .markedStamp)
            try details.encodeIfPresent(cell.mark?.through?.field, forKey: .throughField)
            try details.encode(stamp: cell.mark?.through?.stamp, .throughStamp)
        }
        if record.existence.stamp != .zero || record.existence.isDeleted {
            try members.encode(stamp: record.existence.stamp, record.existence.isDeleted ? .deleted : .kept)
        }
        if record.existence.spared != .zero { try members.encode(stamp: record.existence.spared, .spared) }
        try members.encode(Checksum(of: record).text, forKey: .sum)
    }

    private static func cell(_ plain: Cell, adding details: KeyedDecodingContainer<Detail>) throws -> Cell {
        func link(_ field: Detail, _ stamp: Detail) throws -> CascadeMark.ParentLink? {
            try details.stamp(stamp).map {
                CascadeMark.ParentLink(field: try details.decode(String.self, forKey: field), stamp: $0)
            }
        }
        var cell = try Cell(
            plain.value, details.stamp(.stamp) ?? plain.stamp, tie: details.stamp(.tie) ?? .zero)
        guard let stamp = try details.stamp(.mark) else { return cell }
        cell.mark = CascadeMark(
            stamp: stamp, parent: try details.decodeIfPresent(String.self, forKey: .parent))
        cell.mark?.parentMark = try details.stamp(.parentMark)
        cell.mark?.markedLink = try link(.markedField, .markedStamp)
        cell.mark?.through = try link(.throughField, .throughStamp)
        return cell
    }
}
