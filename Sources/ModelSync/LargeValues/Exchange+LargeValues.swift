import Foundation
import RowStore
import SwiftData
import SyncMerge

extension Exchange {
    /// Sends the pieces of a value that the server lacks.
    nonisolated(nonsending) mutating func upload(_ value: LargeValue, from source: ValueSource) async throws {
        guard let server = server as? any LargeValueServer else { return }
        for index in try await server.missingPieces(of: value) where (0..<value.pieceCount).contains(index) {
            try Task.checkCancellation()
            // If the file is gone, a save has replaced the value, and the record's next version says so.
            guard let piece = source.bytes(in: value.range(ofPiece: index)) else { return }
            try await server.store(piece, at: index, of: value)
            tally.report.largeValueBytes += piece.count
            progress?(tally.report)
        }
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
        let incoming: IncomingValue = IncomingValue(value, for: replica.store)
        var obstacle: String?
        if try !replica.read({ try ValueFiles(reader: $0, inlineLimit: replica.inlineLimit).has(value) }) {
            if let server = server as? any LargeValueServer, value.size <= LargeValue.sizeLimit {
                obstacle = try await incoming.download(from: server) {
                    tally.report.largeValueBytes += $0
                    progress?(tally.report)
                }
            } else {
                obstacle = "this device cannot download"
            }
        }
        try replica.transaction(&tally) { session in
            let names: [String] = try session.backlog.names(wanting: value)
            guard let obstacle else {
                for name in names { session.touch(name) }
                return try Projection(session).run(.local)
            }
            for name in names {
                guard let record = try session.records[name], let type = session.types.models[record.type]
                else { continue }
                let attribute: AttributeProperty? = type.modelClass.attributes.first {
                    record.content[type.field($0)]?.value.large == value
                }
                let problem = RecordProblem(
                    "\(obstacle) its \(attribute?.path ?? "value")", property: attribute?.name)
                try session.report(problem, in: name, type: type.name, .projection)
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
        where !stored.contains(value) && value.size <= LargeValue.sizeLimit {
            try await upload(value, from: source)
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
