import Foundation
import RowStore
import SwiftData

extension Exchange {
    /// Sends the pieces of a value that the server lacks.
    mutating func upload(_ value: LargeValue, from source: ValueSource) async throws {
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

    private mutating func download(_ value: LargeValue) async throws {
        let incoming: IncomingValue = IncomingValue(value, for: replica.store)
        var obstacle: String?
        if try replica.read({
            try ValueFiles(reader: $0, inlineLimit: replica.inlineLimit).file(holding: value)
        }) == nil {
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
            guard let obstacle else { return try Importer(session: session).retry(names) }
            for name in names {
                let local: LocalRecord? = try session.records.record(named: name)
                let content: RecordContent? =
                    try local?.content ?? session.backlog.parked(name).flatMap { try? RecordContent($0.body) }
                let type: ModelType? = content.flatMap { session.types.models[$0.type] }
                let attribute: AttributeProperty? = type?.modelClass.attributes.first {
                    content?.fields[type?.field($0) ?? ""] == .large(value)
                }
                let problem: MalformedRecord = MalformedRecord(
                    "\(obstacle) its \(attribute?.path ?? "value")", property: attribute?.name)
                try session.report(problem, in: name, type: content?.type, row: local?.row)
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
        let now: Int = Int(Date().timeIntervalSince1970)
        var since: [String: Int] = [:]
        for line in try replica.state("unused")?.split(separator: "\n") ?? [] {
            since[String(line.prefix { $0 != " " })] = line.split(separator: " ").last.flatMap { Int($0) }
        }
        var (kept, freed): ([String], Int) = ([], 0)
        for value in stored where used[value] == nil {
            let start: Int = min(now, since[value.text] ?? now)
            if .seconds(now - start) >= grace {
                try await server.remove(value)
                freed += value.size
            } else {
                kept.append("\(value.text) \(start)")
            }
        }
        try replica.transaction(&tally) {
            try $0.files.tidy()
            IncomingValue.removeAll(of: $0.store, except: try $0.backlog.wantedValues())
            try $0.records.setState("unused", to: kept.joined(separator: "\n"))
            try $0.records.setState("reclaimed", to: "\(now)")
        }
        return freed
    }
}

extension Replica {
    /// The values that live records name, parked ones too, each with its bytes if this device has them.
    fileprivate func usedLargeValues() throws -> [LargeValue: ValueSource?] {
        try read { reader in
            var used: [LargeValue: ValueSource?] = [:]
            let backlog: Backlog = Backlog(reader.connection)
            for name in try backlog.parkedNames() {
                // Even a record that cannot be read may name one.
                let text: String = String(decoding: try backlog.parked(name)?.body ?? Data(), as: UTF8.self)
                for part in text.components(separatedBy: "\"t:").dropFirst() {
                    let start: String = part.prefix(90).split(separator: ":").prefix(2).joined(separator: ":")
                    if let value = LargeValue(text: start) { used[value] = .some(nil) }
                }
            }
            try RecordTable(reader).forEachWithLargeValues { record in
                guard !record.content.isDeleted else { return }
                let type: ModelType? = types.models[record.content.type]
                for case (let field, .large(let value)) in record.content.fields
                where (used[value] ?? nil) == nil {
                    if let type,
                        let attribute = type.modelClass.attributes.first(where: { type.field($0) == field })
                    {
                        used[value] = .some(try source(of: value, attribute, row: record.row, type, reader))
                    } else {
                        used[value] = .some(try source(of: value, reader))
                    }
                }
            }
            return used
        }
    }
}
