import Foundation
import SyncMerge

/// A record from the server. It can be read before the store's lock is taken, by one thread at a time.
final class Download: @unchecked Sendable {
    let source: SyncRecord
    private var result: Result<Reading, RecordProblem>?

    var isRead: Bool { result != nil }

    var reading: Result<Reading, RecordProblem> {
        let reading: Result<Reading, RecordProblem> =
            result ?? Result { () throws(RecordProblem) in try Reading(source.body) }
        result = reading
        return reading
    }

    init(_ source: SyncRecord) {
        self.source = source
    }
}

/// Joins the server's records with the device's own.
struct Receiver {
    /// How a record reached the device.
    enum Route {
        /// In the list of changes, perhaps late or for the second time. An old revision adds nothing, and the upload that
        /// follows it is refused with the present one.
        case download
        /// In the reply to an upload, so it is what the server has now, and its changes are still to list it.
        case reply(upload: Int64)
    }

    /// Two devices can each keep putting right what the other sends: if the server damages a value every time, or has
    /// refused a record that decides whether this one is dead. Each gives up after this many tries.
    private static let repairLimit: Int64 = 3

    private let session: Session

    init(_ session: Session) {
        self.session = session
    }

    /// Returns how many of the records changed something.
    @discardableResult
    func take(_ downloads: [Download], as route: Route) throws -> Int {
        let known: [LocalRecord?] = try downloads.map { try session.records[$0.source.name] }
        let unseen: [(download: Download, local: LocalRecord?)] = zip(downloads, known).filter {
            $0.source.revision == nil || $0.source.revision != $1?.revision
        }
        _ = unseen.map(\.download).filter { !$0.isRead }.concurrentMap(\.reading)
        var seen: Set<String> = []
        session.records.decode(unseen.compactMap(\.local).filter { seen.insert($0.name).inserted })
        var count: Int = 0
        seen = []
        for (download, local) in unseen {
            let name: String = download.source.name
            let local: LocalRecord? = try seen.insert(name).inserted ? local : session.records[name]
            do {
                if try take(download, into: local, route) { count += 1 }
            } catch let problem as RecordProblem {
                try setAside(download.source, local: local, route, problem)
            }
        }
        return count
    }

    private func take(_ download: Download, into local: LocalRecord?, _ route: Route) throws -> Bool {
        let name: String = download.source.name
        var server: Record
        var isFirstFormat: Bool = false
        if download.source.body.isEmpty {
            // Something other than an engine has deleted it.
            guard let local else { return false }
            server = local.content.tombstone
            server.setDeleted(true, .weak())
        } else {
            let reading: Reading = try download.reading.get()
            server = reading.record
            isFirstFormat = reading.isFirstFormat
        }
        guard local == nil || local?.type == server.type else {
            throw RecordProblem("it is malformed: its type has changed")
        }
        try session.backlog.clear(name, .transfer)
        let old: Record? = local?.content
        let record: LocalRecord = local ?? LocalRecord(name: name, server)
        if local == nil {
            if !isFirstFormat { record.body = download.source.body }
            session.touch(name, affectingChildren: true)
        } else {
            var own: Record = record.content
            if isFirstFormat { FirstFormatBody.fit(&server, to: &own) }
            try join(own, with: server, into: record)
        }
        if case .reply(let upload) = route, record.revision != nil || server.hasValues {
            // A deletion that a first download left out is never listed.
            record.awaited = upload
        }
        // In format 1, a record that a cascade took is marked as deleted and has its values. A new device skips that.
        if isFirstFormat && server.cells.values.contains(where: { $0.mark != nil }) {
            record.flags.insert(.serverLacksValues)
        }
        record.revision = download.source.revision
        record.flags.set(.serverHasValues, server.hasValues && record.repairs < Self.repairLimit)
        record.serverBody = record.isUnsent ? download.source.body : nil
        session.records.save(record)
        try DeletionReview(session, acts: true).reviewArrival(of: record, replacing: old)
        return true
    }

    private func join(_ own: Record, with server: Record, into record: LocalRecord) throws {
        var own: Record = own
        // A user has made it here, with the name of a deleted one that this device had never heard of.
        let isOnlyHere: Bool = record.flags.remove(.isOnlyHere) != nil
        if isOnlyHere, !server.hasValues, !own.existence.isDeleted,
            own.existence.stamp > server.latestExistenceStamp, let type = session.types.models[record.type]
        {
            own = own.succeeding(server, ties: type.tiedFields)
        }
        // What was made and deleted here is not the model that the server has, unless a reply was lost.
        if isOnlyHere, record.isDead, server.hasValues,
            server.existence != record.formerBody.flatMap({ try? Record(body: $0) })?.existence
        {
            own = server
        }
        if record.isUnsent { own = own.yielding(to: server) }
        let joined: Record = session.rules.merge(own, with: server, named: record.name)
        // Another device may have sent the same record without having its large values, which only an upload checks.
        let owesValues: Bool = record.isUnsent && record.isLive && record.flags.contains(.hasLargeValues)
        if joined != record.content {
            try session.replace(record, with: joined)
        } else if record.isDead && server.hasValues {
            record.repairs += 1
        }
        record.flags.set(.hasLocalChanges, joined.tombstone.adds(to: server))
        record.flags.set(.serverLacksValues, joined.adds(to: server) || owesValues)
    }

    /// Reports a record that cannot be used. If this device has a good copy, that replaces it. Whoever wrote the bad
    /// revision then sees that the server lacks its edits, and sends them again.
    private func setAside(_ source: SyncRecord, local: LocalRecord?, _ route: Route, _ problem: RecordProblem)
        throws
    {
        let isReply: Bool = if case .reply = route { true } else { false }
        if problem == .laterFormat {
            try session.backlog.park(source)
        } else if let local, isReply || local.repairs < Self.repairLimit {
            local.repairs = Self.repairLimit
            local.revision = source.revision
            local.flags.insert(.hasLocalChanges)
            session.records.save(local)
        }
        try session.report(
            problem, in: source.name, type: local?.type, .transfer,
            failsSync: problem != .laterFormat || isReply)
    }
}

extension Session {
    /// Notes that the server has listed some records, and returns those that are not the revisions which the device has.
    func hear(_ page: [Download]) throws -> [Download] {
        guard try records.uploads.last != nil else { return page }
        try records.flush()
        var heard: [Int64: [Int64]] = [:]
        let unseen: [Download] = try page.filter { download in
            guard let (id, awaited) = try records.table.place(of: download.source) else { return true }
            if let awaited { heard[awaited, default: []].append(id) }
            return false
        }
        // Another revision says as much. If that is an old one, the device has more to send anyway.
        for case let local? in try unseen.map({ try records[$0.source.name] }) {
            if let awaited = local.awaited, let id = local.id { heard[awaited, default: []].append(id) }
        }
        for (upload, ids) in heard { try records.uploads.hear(ids, of: upload) }
        return unseen
    }
}
