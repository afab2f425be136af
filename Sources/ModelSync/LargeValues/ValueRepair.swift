import SyncMerge

/// Why a large value cannot be downloaded. The raw values are part of the format of records.
enum ValueFault: String {
    case lost, damaged
}

/// Has a device that has a large value mend the server's copy.
///
/// A device that cannot download the value says so in a cell of the record. One that has the value answers in that cell.
/// That makes it upload the record, and a record goes only after its values are whole on the server.
struct ValueRepair {
    /// The cell's text: `t:<fault, or "sent"> <count> <time> <value>`.
    private struct Request {
        /// `nil` once it is answered.
        var fault: ValueFault?
        /// How many requests there have been, each within a day of the last.
        let count: Int
        let time: Int64
        let value: LargeValue

        var text: String { "t:\(fault?.rawValue ?? "sent") \(count) \(time) \(value.text)" }
    }

    private static let prefix: String = "$repair."
    /// More requests than this go unanswered, so a server that damages a value every time causes no endless traffic.
    private static let countLimit: Int = 8
    private static let day: Int64 = 24 * 3_600_000

    private let session: Session

    init(_ session: Session) {
        self.session = session
    }

    /// Whether a download would only fetch the damaged copy again. It is tried once a day all the same.
    func isAwaited(_ value: LargeValue, by record: LocalRecord) throws -> Bool {
        try fields(of: record, holding: value).contains {
            try recentRequest(for: $0, of: record)?.fault == .damaged
        }
    }

    func ask(for value: LargeValue, of record: LocalRecord, _ fault: ValueFault) throws {
        for field in fields(of: record, holding: value) {
            let last: Request? = try recentRequest(for: field, of: record)
            guard last?.fault != fault else { continue }
            let next = Request(
                fault: fault, count: (last?.count ?? 0) + 1, time: try session.now, value: value)
            try write(next, for: field, of: record, Edit(time: next.time))
        }
    }

    /// Comes after the record's row is written, when it is known which values the row has.
    func answer(for record: LocalRecord) throws {
        guard record.flags.contains(.hasLargeValues), record.isShown, !record.isDead,
            let type = session.types.models[record.type]
        else { return }
        for field in type.modelClass.attributes.flatMap({ type.field($0).names }) {
            guard var request = request(for: field, of: record), let fault = request.fault.take(),
                request.count <= Self.countLimit,
                try !session.backlog.names(wanting: request.value).contains(record.name)
            else { continue }
            if fault == .damaged || request.count > 1 { record.flags.insert(.serverHasDamage) }
            try write(request, for: field, of: record, .weak())
        }
    }

    private func fields(of record: LocalRecord, holding value: LargeValue) -> [String] {
        record.content.cells.filter { $0.value.value.large == value }.keys.sorted()
    }

    /// The last request for the value that a field has now.
    private func request(for field: String, of record: LocalRecord) -> Request? {
        let cells: [String: Cell] = record.content.cells
        guard let words = cells[Self.prefix + field]?.value.spelling?.dropFirst(2).split(separator: " "),
            words.count == 4, let count = UInt16(words[1]), let time = Int64(words[2]), time >= 0,
            let value = cells[field]?.value.large, value.text == words[3]
        else { return nil }
        return Request(
            fault: ValueFault(rawValue: String(words[0])), count: Int(count), time: time, value: value)
    }

    private func recentRequest(for field: String, of record: LocalRecord) throws -> Request? {
        try request(for: field, of: record).flatMap { try abs(session.now - $0.time) < Self.day ? $0 : nil }
    }

    private func write(_ request: Request, for field: String, of record: LocalRecord, _ edit: Edit) throws {
        try session.edit(record) { $0.write([(Field(Self.prefix + field), .data(request.text))], edit) }
    }
}
