import Foundation
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Damages copies of a store at random, and compares what an app then sees with what the check says.
///
/// `DAMAGED_FILES` sets how many copies get each kind of damage.
@Suite(.serialized) struct DamagedFileTests {
    enum Harm: CaseIterable {
        case oneBit, eightBytes, pageHeader, zeroedPage, zeroedSector, truncation

        func apply(to bytes: inout Data, using random: inout SplitMix64) {
            func below(_ limit: Int) -> Int { .random(in: 0..<limit, using: &random) }
            let page = below(bytes.count / 4_096) * 4_096
            switch self {
            case .oneBit: bytes[below(bytes.count)] ^= 1 << below(8)
            case .eightBytes: for _ in 0..<8 { bytes[below(bytes.count)] ^= UInt8(1 + below(255)) }
            case .pageHeader: bytes[page + below(page == 0 ? 116 : 16)] ^= 1 << below(8)
            case .zeroedPage: bytes.resetBytes(in: page..<page + 4_096)
            case .zeroedSector:
                let start = page + below(8) * 512
                bytes.resetBytes(in: start..<start + 512)
            case .truncation: bytes = bytes.prefix(page + below(2) * below(4_096))
            }
        }
    }

    enum Outcome: String, CaseIterable {
        case refused = "do not open"
        case throwing = "throw"
        case otherRows = "show other rows or links"
        case otherValues = "show other values"
        case same = "look the same"
    }

    static let copies = ProcessInfo.processInfo.environment["DAMAGED_FILES"].flatMap { Int($0) } ?? 8

    let original: TemporaryStore
    let copy: TemporaryStore
    let saved: CabinetContents

    init() throws {
        original = try TemporaryStore()
        copy = try TemporaryStore()
        try Cabinet.fill(original.open(Cabinet.self))
        saved = try CabinetContents(original.open(Cabinet.self))
    }

    @Test(arguments: Harm.allCases) func noRowGoesMissingUnseenAndNothingTraps(harm: Harm) throws {
        var tally: [Outcome: (all: Int, seen: Int)] = [:]
        for seed in 0..<Self.copies {
            var random = SplitMix64(seed: UInt64(seed))
            try FileManager.default.removeItem(at: copy.folder)
            try FileManager.default.copyItem(at: original.folder, to: copy.folder)
            var bytes = try Data(contentsOf: copy.url)
            harm.apply(to: &bytes, using: &random)
            try bytes.write(to: copy.url)
            let isSeen =
                (try? ModelContainer.checkIntegrity(ofStoreAt: copy.url, for: Schema([Cabinet.self]))) != []
            try #require(try Data(contentsOf: copy.url) == bytes, "seed \(seed)")
            let outcome = use(copy)
            #expect(isSeen || outcome == .same || outcome == .otherValues, "seed \(seed): \(outcome)")
            tally[outcome, default: (0, 0)].all += 1
            if isSeen { tally[outcome, default: (0, 0)].seen += 1 }
        }
        let parts = Outcome.allCases.compactMap { outcome in
            tally[outcome].map { "\($0.all) \(outcome.rawValue) (\($0.seen) seen)" }
        }
        print("Damaged files, \(harm): \(parts.joined(separator: "; "))")
    }

    /// Reads all of a store, and then edits it, which may fail but must not trap.
    private func use(_ store: TemporaryStore) -> Outcome {
        guard let context = try? store.open(Cabinet.self) else { return .refused }
        let contents = try? CabinetContents(context)
        _ = try? context.fetchHistory(HistoryDescriptor<DefaultHistoryTransaction>())
        for (offset, cabinet) in ((try? context.all(Cabinet.self)) ?? []).enumerated() {
            if offset == 0 {
                context.delete(cabinet)
            } else {
                cabinet.specimens = [Specimen(1)] + cabinet.specimens.reversed()
            }
        }
        _ = try? context.saved(Toy("Top"))
        guard let contents else { return .throwing }
        return contents == saved ? .same : contents.counts == saved.counts ? .otherValues : .otherRows
    }
}
