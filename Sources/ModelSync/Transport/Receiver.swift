import Foundation
import SyncMerge

/// A record from the server. It can be read before the store's lock is taken.
final class Download {
    let source: SyncRecord
    lazy var reading: Result<Reading, RecordProblem> = Result { () throws(RecordProblem) in try Reading(source.body) }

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

    /// Returns how many of the records were news.
    @discardableResult
    func take(_ downloads: [Download], as route: Route) throws -> Int {
        let known: [LocalRecord?] = try downloads.map { try session.records[$0.source.name] }
        let news: [(download: Download, local: LocalRecord?)] = zip(downloads, known).filter {
            $0.source.revision == nil || $0.source.revision != $1?.revision
        }
        _ = news.concurrentMap { $0.download.reading }
        var seen: Set<String> = []
        session.records.decode(news.compactMap(\.local).filter { seen.insert($0.name).inserted })
        var count: Int = 0
        seen = []
        for (download, local) in news {
            let name: String = download.source.name
            let local: LocalRecord? = try seen.insert(name).inserted ? local : session.records[name]
            do {
                if try take(download, into: local, route) { count += 1 }
            } catch let problem as RecordProblem {
                try setAside(download.source, local: local, route, problem)
            }
        }
        guard case .download = route else { return count }
        for case let local? in known where local.awaited != nil || local.flags.contains(.isUnseen) {
            // The record stays unseen until the download ends, which may still find it under something deleted.
            local.awaited = nil
            session.records.save(local)
            try session.backlog.postpone(local.name)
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
        guard local == nil || local?.type == server.type else { throw RecordProblem("it is malformed: its type has changed") }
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
        record.revision = download.source.revision
        record.flags.set(.serverHasValues, server.hasValues && record.repairs < Self.repairLimit)
        session.records.save(record)
        try Rescue(session, acts: true).reviewArrival(of: record, replacing: old)
        return true
    }

    private func join(_ own: Record, with server: Record, into record: LocalRecord) throws {
        var own: Record = own
        if record.revision == nil, record.flags.contains(.isUnseen), !server.hasValues, !own.existence.isDeleted,
            let type = session.types.models[record.type], own.cells.values.contains(where: { $0.stamp.time == 0 })
        {
            // It was made here with the name of a deleted one. A default one that the user has filled comes back too.
            let isLater: Bool = own.existence.stamp > server.latestExistenceStamp
            if isLater { own = own.succeeding(server, ties: type.tiedFields) }
            if try isLater || Rescue(session, acts: true).hasUnseenLooseRows(record, type) {
                try LinkWithdrawal(session).clearLinks(to: record, sparingOwn: true)
            }
        }
        if record.isUnsent { own = own.yielding(to: server) }
        let joined: Record = session.rules.merge(own, with: server, named: record.name)
        if joined != record.content {
            try session.replace(record, with: joined)
        } else if record.isDead && server.hasValues {
            record.repairs += 1
        }
        record.flags.set(.hasNews, joined.tombstone.adds(to: server))
        record.flags.set(.serverLacksValues, joined.adds(to: server))
    }

    /// Reports a record that cannot be used. If this device has a good copy, that replaces it. Whoever wrote the bad
    /// revision then sees that the server lacks its edits, and sends them again.
    private func setAside(_ source: SyncRecord, local: LocalRecord?, _ route: Route, _ problem: RecordProblem) throws {
        let isReply: Bool = if case .reply = route { true } else { false }
        if problem == .laterFormat {
            try session.backlog.park(source)
        } else if let local, isReply || local.repairs < Self.repairLimit {
            local.repairs = Self.repairLimit
            local.revision = source.revision
            local.flags.insert(.hasNews)
            session.records.save(local)
        }
        try session.report(
            problem, in: source.name, type: local?.type, .transfer, failsSync: problem != .laterFormat || isReply)
    }
}

extension Session {
    /// Most of the download that follows an upload is that upload. Until something else comes, each record of it costs
    /// one statement. Returns the rest.
    func skippingEchoes(_ page: [SyncRecord]) throws -> [Download] {
        try records.empty()
        guard try records.table.lastAwaited() != nil, try !backlog.hasPostponed() else { return page.map(Download.init) }
        return try page.drop { try records.table.markListed($0.name, revision: $0.revision) }.map(Download.init)
    }
}
