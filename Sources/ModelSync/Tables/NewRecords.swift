import Foundation

/// Inserts many records. Another core encodes each batch while the caller makes the next.
final class NewRecords {
    private static let batchCount: Int = 500

    private let table: RecordTable
    private var waiting: [LocalRecord] = []
    private var encoding: (records: [LocalRecord], work: DispatchWorkItem)?

    init(_ table: RecordTable) {
        self.table = table
    }

    func append(_ record: LocalRecord) throws {
        waiting.append(record)
        guard waiting.count == Self.batchCount else { return }
        let batch: [LocalRecord] = exchange(&waiting, with: [])
        // A record that cannot be encoded is tried again, where that can throw.
        let work = DispatchWorkItem { for record in batch { try? record.encode(keepingContent: false) } }
        DispatchQueue.global().async(execute: work)
        try save(exchange(&encoding, with: (batch, work)))
    }

    func flush() throws {
        guard encoding != nil || !waiting.isEmpty else { return }
        try save(encoding.take())
        try save(exchange(&waiting, with: []))
    }

    private func save(_ batch: (records: [LocalRecord], work: DispatchWorkItem)?) throws {
        batch?.work.wait()
        try save(batch?.records ?? [])
    }

    private func save(_ records: [LocalRecord]) throws {
        for record in records where record.body == nil { try record.encode() }
        try table.save(records)
    }
}
