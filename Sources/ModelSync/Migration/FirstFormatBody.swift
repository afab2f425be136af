import Foundation
import SyncMerge

/// A record in format 1, which the first two releases wrote.
///
/// Every device turns it into the same cells. What has no time gets the time 1, so it beats weak writes and loses to
/// any later edit, and the record's count of uploads goes into the step.
struct FirstFormatBody: Decodable {
    private struct Cause: Decodable {
        let deletion: String
        let parent: String
        let link: String?
        let target: String?
        let moved: String?
        let parentLink: String?
        let formerHolders: String?
    }

    private static let numbers: Range<Int64> = 0..<1 << 50
    /// The step of a deletion that nothing overrules is above those of all the cascades, and a later birth above that.
    private static let finalStep: Int64 = 1 << 43

    let type: String
    let isDeleted: Bool
    let fields: [String: String?]
    let version: Int64
    private let format: Int
    private let edited: [String: Int64]?
    private let stamps: [String: Int64]?
    private let times: [String: Int64]?
    private let changes: [String]?
    private let causes: [Cause]?
    private let sum: String?

    var isPair: Bool { type.contains(".") }

    /// How often a model that has an identity was made again.
    private var birth: Int64 {
        min(max(0, Value(spelled: fields["$birth"] ?? nil).column?.integer ?? 0), 255)
    }

    init(_ body: Data) throws {
        self = try JSONDecoder().decode(Self.self, from: body)
        let all: [Int64] = [version] + [edited, stamps].flatMap { ($0 ?? [:]).values }
        guard format == 1, all.allSatisfy(Self.numbers.contains) else { throw RecordProblem.notARecord }
        guard sum == nil || sum == Checksum(checkedText).text else { throw RecordProblem.damaged }
    }

    /// Fits a record of this format to what a device already has of it.
    ///
    /// The first release drops the times when it writes a record back, so there only the count of uploads is in order.
    static func fit(_ record: inout Record, to known: inout Record) {
        let births: [Int64] = [record, known].map {
            $0.existence.floor.time > 1 ? .max : $0.existence.floor.step >> 44
        }
        if births[0] > births[1] { known.cells = [:] }
        for (name, cell) in record.cells where cell.stamp.time == 1 {
            guard let own = known.cells[name]?.stamp, own.version == 0,
                (1..<max(1, cell.stamp.step)).contains(own.step)
            else { continue }
            record.cells[name]?.stamp.time = own.time
        }
    }

    func record() throws -> Record {
        let isFinal: Bool = isDeleted && (causes ?? []).isEmpty
        var record = Record(type: type, hasValues: !isFinal)
        for (key, text) in fields where !key.hasPrefix("$") {
            record.cells[key] = Cell(Value(spelled: text), stamp(of: key))
        }
        for (key, text) in fields where key.hasPrefix(RecordBody.largePrefix) {
            let (name, value): (String, Value) = try RecordBody.field(key, spelled: text)
            // The first release fills in the field that was left out. That counts only if it was edited later.
            guard edited?[name] ?? 1 <= text?.split(separator: ":").last.flatMap({ Int64($0) }) ?? 0 else {
                continue
            }
            record.cells[name] = Cell(value, stamp(of: name))
        }
        if isPair {
            let stamp = Stamp(time: stamps?["$existence"] ?? 1, step: 2 * version)
            record.existence = Record.Existence(stamp: stamp, isDeleted: isFinal)
        } else {
            let spared: [Substring] =
                Value(spelled: fields["$spared"] ?? nil).column?.text?.split(separator: " ") ?? []
            let step: Int64 =
                isFinal ? Self.finalStep : spared.map { Self.time(ofDeletion: $0) + 1 }.max() ?? 0
            record.existence = Record.Existence(
                stamp: Stamp(time: 1, step: birth << 44 + step), isDeleted: isFinal)
        }
        for cause in causes ?? [] where isDeleted { mark(&record, with: cause) }
        return isFinal ? record.tombstone : record
    }

    private func stamp(of field: String) -> Stamp {
        Stamp(time: max(1, stamps?[field] ?? 1), step: edited?[field] ?? 1)
    }

    private func mark(_ record: inout Record, with cause: Cause) {
        var stamp = Stamp(time: 1, step: birth << 44 + Self.time(ofDeletion: cause.deletion[...]))
        if stamp <= record.existence.stamp { stamp = Edit.weak().stamp(after: record.existence.stamp) }
        var mark = CascadeMark(stamp: stamp, following: cause.parent)
        mark.through = cause.parentLink.map { CascadeMark.ParentLink(field: $0, stamp: .zero) }
        record.mark(cause.link.map { Field($0) } ?? Record.ownerField, with: mark)
    }

    /// A deletion's identifier starts with its time, in nine digits of base 36.
    private static func time(ofDeletion identifier: Substring) -> Int64 {
        let number = Int64(identifier.prefix(9), radix: 36) ?? 0
        return min(max(1, number - 2_821_109_907_456), finalStep - 2)
    }

    /// What the checksum is of. A server may have spelled the body in another way.
    private var checkedText: String {
        typealias Spelling = PermanentSpelling
        func numbers(_ members: [String: Int64]?) -> String { Spelling.object(members ?? [:]) { String($0) } }
        let spelledCauses: [String] = (causes ?? []).map { cause in
            let members: [String: String?] = [
                "deletion": cause.deletion, "parent": cause.parent, "link": cause.link,
                "target": cause.target,
                "moved": cause.moved, "parentLink": cause.parentLink, "formerHolders": cause.formerHolders,
            ]
            return Spelling.object(members.compactMapValues(\.self), Spelling.string)
        }
        let parts: [String?] = [
            #"{"format":1,"type":\#(Spelling.string(type)),"version":\#(version),"isDeleted":\#(isDeleted)"#,
            #""fields":"# + Spelling.object(fields) { $0.map(Spelling.string) ?? "null" },
            #""edited":"# + numbers(edited),
            #""changes":"# + Spelling.array((changes ?? []).map(Spelling.string)),
            stamps.map { #""stamps":"# + numbers($0) }, times.map { #""times":"# + numbers($0) },
            causes.map { _ in #""causes":"# + Spelling.array(spelledCauses) },
        ]
        return parts.compactMap(\.self).joined(separator: ",")
    }
}
