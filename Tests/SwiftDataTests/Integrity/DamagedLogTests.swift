import Foundation
import OrderingCore
import SwiftData
import TestSupport
import Testing

/// Damages the log that a killed process would leave, which holds ten saves of one toy each.
@Suite struct DamagedLogTests {
    let file: Data
    let log: Data
    /// Where the last save starts in the log.
    let lastSave: Int

    init() throws {
        let store = try TemporaryStore()
        try store.open(Toy.self).saved(Toy("first"))
        file = try Data(contentsOf: store.url)
        let context = try store.open(Toy.self)
        let url = URL(fileURLWithPath: store.url.path + "-wal")
        for _ in 0..<9 { try context.saved(Toy("more")) }
        lastSave = try Data(contentsOf: url).count
        try context.saved(Toy("last"))
        log = try Data(contentsOf: url)
        withExtendedLifetime(context) {}
    }

    func makeStore(with log: Data) throws -> TemporaryStore {
        let store = try TemporaryStore()
        try file.write(to: store.url)
        try log.write(to: store.url.sideFile("-wal"))
        return store
    }

    /// Checks a store that has a log, and then opens it, after cutting the log if the refusal says so.
    func outcome(with log: Data) throws -> (isSeen: Bool, toys: Int) {
        let store = try makeStore(with: log)
        let problems = try ModelContainer.checkIntegrity(ofStoreAt: store.url, for: Schema([Toy.self]))
        if !problems.isEmpty {
            let refusal = message { try store.open(Toy.self) }
            let size = try #require(
                refusal.firstMatch(of: /cut that file to (\d+) bytes/).flatMap { Int($0.1) })
            try log.prefix(size).write(to: store.url.sideFile("-wal"))
        }
        return (!problems.isEmpty, try store.open(Toy.self).all(Toy.self).count)
    }

    @Test func aFlipIsSeenUnlessItCostsOnlyTheLastSaves() throws {
        var random = SplitMix64(seed: 1)
        var tally: [String: Int] = [:]
        for _ in 0..<DamagedFileTests.copies {
            var bytes = log
            let offset = Int.random(in: bytes.indices, using: &random)
            bytes[offset] ^= 1 << Int.random(in: 0..<8, using: &random)
            let (isSeen, toys) = try outcome(with: bytes)
            #expect(toys < 11, "offset \(offset)")
            // The header of the frame before the last save is what shows that this save follows a commit.
            let mark = lastSave - 4_120..<lastSave - 4_096
            #expect(isSeen || offset >= lastSave || mark.contains(offset), "offset \(offset)")
            tally[isSeen ? "seen" : "unseen, with \(11 - toys) lost", default: 0] += 1
        }
        print(
            "Damaged logs: \(tally.sorted { $0.key < $1.key }.map { "\($0.value) \($0.key)" }.joined(separator: "; "))"
        )
    }

    @Test(arguments: [0, 9, 17, 30]) func aDamagedHeaderIsSeen(offset: Int) throws {
        var bytes = log
        bytes[offset] ^= 1
        #expect(try outcome(with: bytes) == (true, 1))
    }

    @Test(arguments: [true, false]) func aLogThatHidesSavesIsRefusedAndKept(allowsSave: Bool) throws {
        var bytes = log
        let offset = log.count / 2
        bytes[offset] ^= 1
        let store = try makeStore(with: bytes)
        let configuration = ModelConfiguration(url: store.url, allowsSave: allowsSave)
        let refusal = message { try ModelContainer(for: Toy.self, configurations: configuration) }
        #expect(refusal.contains("its -wal file is damaged"))
        #expect(refusal.contains("to \(32 + (offset - 32) / 4_120 * 4_120) bytes"))
        #expect(try Data(contentsOf: store.url) == file)
        #expect(try Data(contentsOf: store.url.sideFile("-wal")) == bytes)
    }

    @Test func whatACrashCanLeaveIsNoProblem() throws {
        var torn = log
        torn.resetBytes(in: lastSave + 512..<lastSave + 1_024)
        torn[lastSave + 100] ^= 1
        #expect(try outcome(with: log) == (false, 11))
        #expect(try outcome(with: torn) == (false, 10))
        #expect(try outcome(with: log.dropLast(100)) == (false, 10))
    }

    @Test func theLogOfAnEmptyFileIsKept() throws {
        let store = try TemporaryStore()
        let url = URL(fileURLWithPath: store.url.path + "-wal")
        try Data().write(to: store.url)
        try log.write(to: url)
        #expect(try ModelContainer.checkIntegrity(ofStoreAt: store.url, for: Schema([Toy.self])).count == 1)
        #expect(try Data(contentsOf: url) == log)
    }
}
