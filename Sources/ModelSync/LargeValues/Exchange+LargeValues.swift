import Foundation
import RowStore
import SwiftData
import SyncMerge

extension Exchange {
    /// Sends the large values of some records, and returns the records that can be settled or follow them.
    ///
    /// A file that is gone has most often been replaced by a save, so its record is first left for the next pass.
    nonisolated(nonsending) mutating func uploadLargeValues(of batch: [Upload]) async throws -> [Upload] {
        var later: Set<String> = []
        for next in batch where !next.values.isEmpty {
            for (value, source, attribute) in next.values where next.problem == nil {
                do {
                    let isDamaged: Bool = next.local.flags.contains(.serverHasDamage)
                    guard try await !upload(value, from: source, comparingAll: isDamaged) else { continue }
                } catch let error as SyncError where error.kind == .badRecords {
                    next.problem = RecordProblem(
                        "the server refused its large value: \(error)", property: attribute?.name)
                    continue
                }
                if tally.unread.insert(next.record.name + value.text).inserted {
                    later.insert(next.record.name)
                    tally.hasConflicts = true
                } else {
                    next.problem = RecordProblem(
                        "the file of its \(attribute?.path ?? "value") is missing or damaged",
                        property: attribute?.name)
                }
            }
        }
        return later.isEmpty ? batch : batch.filter { !later.contains($0.record.name) }
    }

    /// Sends the pieces that the server lacks, and if `comparingAll` those that differ. Returns whether it could read them.
    private nonisolated(nonsending) mutating func upload(
        _ value: LargeValue, from source: ValueSource?, comparingAll: Bool = false
    ) async throws -> Bool {
        guard let server = server as? any LargeValueServer else { return true }
        let outgoing: OutgoingValue? = OutgoingValue(value, from: source)
        let missing = Set(try await server.missingPieces(of: value))
        guard !comparingAll || outgoing?.isIntact == true else { return false }
        for index in 0..<value.pieceCount where comparingAll || missing.contains(index) {
            try Task.checkCancellation()
            guard let piece = outgoing?.piece(at: index) else { return false }
            if !missing.contains(index), try await server.piece(at: index, of: value) == piece { continue }
            try await server.store(piece, at: index, of: value)
            tally.report.largeValueBytes += piece.count
            progress?(tally.report)
        }
        return true
    }

    /// Fetches the values that records are waiting for, and takes those records in.
    package nonisolated(nonsending) mutating func downloadLargeValues() async throws {
        var tried: Set<LargeValue> = []
        func wanted() throws -> [LargeValue] {
            try replica.read { try Backlog($0.connection).wantedValues() }
        }
        // Small ones go first, so that one video does not hold up many photos.
        while case let values = try wanted().filter({ tried.insert($0).inserted }), !values.isEmpty {
            for value in values.sorted(by: { $0.size < $1.size }) { try await download(value) }
        }
        guard !tried.isEmpty else { return }
        IncomingValue.removeAll(of: replica.store, except: try wanted())
    }

    private nonisolated(nonsending) mutating func download(_ value: LargeValue) async throws {
        var fault: ValueFault?
        var needsDownload: Bool = false
        try replica.transaction(&tally) { session in
            let records: [LocalRecord] = try session.records(wanting: value)
            needsDownload = try !records.isEmpty && !session.files.has(value)
            if try needsDownload && records.allSatisfy({ try ValueRepair(session).isAwaited(value, by: $0) })
            {
                fault = .damaged
            }
        }
        if needsDownload, fault == nil, let server = server as? any LargeValueServer,
            value.size <= LargeValue.sizeLimit
        {
            fault = try await IncomingValue(value, for: replica.store).download(from: server) {
                tally.report.largeValueBytes += $0
                progress?(tally.report)
            }
        }
        try replica.transaction(&tally) { session in
            for record in try session.records(wanting: value) { session.touch(record.name) }
            try Projection(session).run(.local)
            guard try !session.files.has(value) else { return }
            for record in try session.records(wanting: value) {
                try session.report(fault, of: value, in: record)
                if let fault { try ValueRepair(session).ask(for: value, of: record, fault) }
            }
        }
    }

    /// Removes from the server the values that no record has named since `grace` ago, and sends those that it lacks.
    ///
    /// Call it right after a download. Returns the bytes of the values that it removed.
    mutating func reclaimSpace(after grace: Duration) async throws -> Int {
        guard let server = server as? any LargeValueServer else { return 0 }
        let stored: Set<LargeValue> = try await server.largeValues()
        // A record may have come to name one of those since the last download.
        try await download()
        let used: [LargeValue: ValueSource?] = try replica.usedLargeValues()
        for case (let value, let source?) in used
        where (!stored.contains(value) || value.pieceCount > 1) && value.size <= LargeValue.sizeLimit {
            _ = try await upload(value, from: source)
        }
        let now = Int(Date().timeIntervalSince1970)
        // A record of a later format may name any of them.
        let (since, isUnsure): ([String: Int]?, Bool) = try replica.read {
            (try SyncState($0.connection).decoded(.unusedValues), try Backlog($0.connection).hasParked())
        }
        var kept: [String: Int] = [:]
        var freed: Int = 0
        for value in stored where used[value] == nil && !isUnsure {
            let start: Int = min(now, max(0, since?[value.text] ?? now))
            if .seconds(now - start) >= grace {
                try await server.remove(value)
                freed += value.size
            } else {
                kept[value.text] = start
            }
        }
        try replica.transaction(&tally) {
            IncomingValue.removeAll(of: $0.transaction.store, except: try $0.backlog.wantedValues())
            try $0.state.set(.unusedValues, encoding: kept)
            try $0.state.set(.reclaimed, to: "\(now)")
        }
        return freed
    }
}

extension Session {
    fileprivate func records(wanting value: LargeValue) throws -> [LocalRecord] {
        try backlog.names(wanting: value).compactMap { try records[$0] }
    }

    fileprivate func report(_ fault: ValueFault?, of value: LargeValue, in record: LocalRecord) throws {
        guard let type = types.models[record.type] else { return }
        let attribute: AttributeProperty? = type.modelClass.attributes.first {
            record.content[type.field($0)]?.value.large == value
        }
        let obstacle: String =
            switch fault {
            case .lost: "the server lacks part of"
            case .damaged: "the server has a damaged copy of"
            case nil: "this device cannot download"
            }
        let problem = RecordProblem(
            "\(obstacle) its \(attribute?.path ?? "value")", property: attribute?.name)
        try report(problem, in: record.name, type: type.name, .projection)
    }
}

extension Replica {
    /// The values that live records name, each with its bytes if this device has them.
    fileprivate func usedLargeValues() throws -> [LargeValue: ValueSource?] {
        try read { reader in
            var used: [LargeValue: ValueSource?] = [:]
            try RecordTable(reader.connection).forEachWithLargeValues { record in
                for value in record.content.largeValues where !record.isDead && (used[value] ?? nil) == nil {
                    used[value] = .some(try source(of: value, in: record, reader))
                }
            }
            return used
        }
    }
}
