import Foundation
import ModelSync
import OrderingCore
import SyncMerge

/// One device's way to the cloud. Records come in a seeded order, in pages of any size, late and twice, and the
/// connection can break.
@MainActor
final class SimulatedLink: LargeValueServer {
    /// What is on its way. A copy of the device starts with the same.
    struct Flight {
        /// The server's token, which is ahead of what has been delivered.
        var token: String?
        /// An old revision can still be here after a newer one has been delivered.
        var waiting: [SyncRecord] = []
        var delivered: [SyncRecord] = []
        /// The revisions that the device got in reply to its uploads. Delivering those again is not counted.
        var known: Set<String?> = []
        var pageCount: Int = 0
    }

    static let cut = SyncError(.unreachable, "The simulated connection broke.")

    var flight = Flight()
    /// How many more records are delivered, and how many more requests are answered.
    var recordLimit: Int = .max
    var requestLimit: Int = .max
    private let server: LocalSyncServer
    /// CloudKit has no end of a download to wait for, and always delivers a record as it is now.
    private let cloudKit: CloudKitRules?
    private var random: SplitMix64

    init(to server: LocalSyncServer, cloudKit: CloudKitRules?, seed: UInt64) {
        self.server = server
        self.cloudKit = cloudKit
        random = SplitMix64(seed: seed)
    }

    func identity() async throws -> String {
        try await server.identity()
    }

    func existingIdentity() async throws -> String? {
        try await server.identity()
    }

    /// When the connection breaks, the cloud stores some of the records, and the reply is lost.
    func upload(_ records: [SyncRecord]) async throws -> [UploadResult] {
        let isCut: Bool = !takeRequest()
        let sent: [SyncRecord] = isCut ? records.filter { _ in random.next() % 4 > 0 } : records
        let results: [UploadResult] = try await server.upload(sent)
        for (record, result) in zip(sent, results) {
            if case .conflict(let current?) = result, !isCut { flight.known.insert(current.revision) }
            guard case .accepted(let revision) = result else { continue }
            if !isCut { flight.known.insert(revision) }
            try cloudKit?.didAccept(Record(body: record.body), named: record.name)
        }
        guard !isCut else { throw Self.cut }
        return results
    }

    func changes(since token: String?, limit: Int) async throws -> ChangePage {
        try await changes(ChangeRequest(token: token, limit: limit))
    }

    func changes(_ request: ChangeRequest) async throws -> ChangePage {
        if request.token == nil { flight = Flight(pageCount: flight.pageCount) }
        guard takeRequest(), recordLimit >= 0 else { throw Self.cut }
        try await collect(skippingDeletions: request.skipsDeletions)
        var echoes: [SyncRecord] = []
        var unseen: [SyncRecord] = []
        for record in flight.waiting {
            if flight.known.remove(record.revision) == nil {
                unseen.append(record)
            } else {
                echoes.append(record)
            }
        }
        unseen.shuffle(using: &random)
        let size: Int = requestLimit > 1_000 ? request.limit : Int.random(in: 1...12, using: &random)
        let chosen: [SyncRecord] = unseen.suffix(min(size, recordLimit))
        flight.waiting = unseen.dropLast(chosen.count)
        recordLimit -= chosen.count
        var records: [SyncRecord] = echoes + chosen
        if cloudKit == nil, random.next() % 3 == 0, let again = flight.delivered.randomElement(using: &random)
        {
            records.append(again)
        }
        flight.delivered = (flight.delivered + chosen).suffix(SyncRecord.batchLimit)
        if !records.isEmpty { flight.pageCount += 1 }
        let isAtLimit: Bool = recordLimit == 0 && !flight.waiting.isEmpty
        if isAtLimit { recordLimit = -1 }
        return ChangePage(
            records: records, token: "\(flight.pageCount)",
            hasMore: !flight.waiting.isEmpty && !(isAtLimit && cloudKit != nil))
    }

    /// Fetches what the cloud has, which throws if that has lost something.
    func collect(skippingDeletions: Bool = false) async throws {
        var hasMore: Bool = true
        while hasMore {
            let page: ChangePage = try await server.page(
                for: ChangeRequest(
                    token: flight.token, limit: SyncRecord.batchLimit, skipsDeletions: skippingDeletions))
            if cloudKit != nil {
                let names = Set<String>(page.records.map(\.name))
                flight.waiting.removeAll { names.contains($0.name) }
            }
            flight.waiting += page.records
            flight.token = page.token
            hasMore = page.hasMore
        }
    }

    func missingPieces(of value: LargeValue) async throws -> [Int] {
        try await server.missingPieces(of: value)
    }

    func store(_ piece: Data, at index: Int, of value: LargeValue) async throws {
        guard takeRequest() else { throw Self.cut }
        try await server.store(piece, at: index, of: value)
    }

    func piece(at index: Int, of value: LargeValue) async throws -> Data? {
        guard takeRequest() else { throw Self.cut }
        return try await server.piece(at: index, of: value)
    }

    func largeValues() async throws -> Set<LargeValue> {
        try await server.largeValues()
    }

    func remove(_ value: LargeValue) async throws {
        try await server.remove(value)
    }

    private func takeRequest() -> Bool {
        requestLimit -= 1
        return requestLimit >= 0
    }
}
