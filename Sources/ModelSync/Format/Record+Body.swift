import Foundation
import SyncMerge

/// Why a record cannot be used.
struct RecordProblem: Error, Equatable {
    static let notARecord = RecordProblem("it is malformed: its body is not a sync record")
    static let damaged = RecordProblem("it is damaged: its checksum is wrong")
    static let laterFormat = RecordProblem("a later release changed it; update this app")

    /// The end of a sentence.
    let reason: String
    var property: String?

    init(_ reason: String, property: String? = nil) {
        self.reason = reason
        self.property = property
    }
}

/// A body, as it was read.
struct Reading {
    var record: Record
    /// Whether the body is in format 1.
    var isFirstFormat: Bool = false

    private static let depthLimit: Int = 16
    private static let decoder = JSONDecoder()

    init(_ body: Data) throws(RecordProblem) {
        guard body.count <= 2 * SyncRecord.sizeLimit else {
            throw RecordProblem("it is malformed: it is far over the size limit")
        }
        guard Self.isShallow(body) else { throw .notARecord }
        do {
            do {
                let decoded: RecordBody = try Self.decoder.decode(RecordBody.self, from: body)
                guard decoded.isIntact else { throw RecordProblem.damaged }
                record = decoded.record
            } catch let other as RecordBody.OtherFormat {
                guard other.number <= RecordBody.format else { throw RecordProblem.laterFormat }
                record = try FirstFormatBody(body).record()
                isFirstFormat = true
            }
        } catch {
            throw error as? RecordProblem ?? .notARecord
        }
    }

    private static func isShallow(_ body: Data) -> Bool {
        body.withUnsafeBytes { bytes in
            var depth: Int = 0
            var isInText: Bool = false
            var offset: Int = 0
            while offset < bytes.count && depth <= depthLimit {
                switch bytes[offset] {
                case UInt8(ascii: "\\"): offset += 1
                case UInt8(ascii: "\""): isInText.toggle()
                case UInt8(ascii: "["), UInt8(ascii: "{"): depth += isInText ? 0 : 1
                case UInt8(ascii: "]"), UInt8(ascii: "}"): depth -= isInText ? 0 : 1
                default: break
                }
                offset += 1
            }
            return depth <= depthLimit
        }
    }
}

extension Record {
    private static let encoder: JSONEncoder = {
        let encoder = JSONEncoder()
        encoder.outputFormatting = .withoutEscapingSlashes
        return encoder
    }()

    /// Reads a body of any released format.
    package init(body: Data) throws {
        self = try Reading(body).record
    }

    package func body() throws -> Data {
        try Self.encoder.encode(RecordBody(self))
    }

    var largeValues: [LargeValue] { cells.values.compactMap(\.value.large) }
}

extension SyncRecord {
    /// The body that joins some revisions of one record, or `nil` if they are not that.
    package static func joining(_ bodies: [Data]) -> Data? {
        guard let records = try? bodies.map(Record.init(body:)), let first = records.first,
            records.allSatisfy({ $0.type == first.type })
        else { return nil }
        let joined: Record = records.reduce(first) { $0.joined(with: $1) }
        return try? joined.body()
    }
}

extension Array {
    /// Maps on every core, if there is enough to do. Most of the time of a large sync goes into JSON.
    func concurrentMap<Result>(_ transform: (Element) -> Result) -> [Result] {
        let share: Int = 50
        guard count > share else { return map(transform) }
        return withoutActuallyEscaping(transform) { transform in
            [Result](unsafeUninitializedCapacity: count) { buffer, filled in
                nonisolated(unsafe) let elements = self
                nonisolated(unsafe) let results = buffer
                nonisolated(unsafe) let transform = transform
                DispatchQueue.concurrentPerform(iterations: (count + share - 1) / share) { part in
                    for index in part * share..<Swift.min(elements.count, (part + 1) * share) {
                        results.initializeElement(at: index, to: transform(elements[index]))
                    }
                }
                filled = count
            }
        }
    }
}
