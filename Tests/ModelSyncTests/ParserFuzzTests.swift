import Foundation
import ModelSync
import ModelSyncCouchDB
import SwiftData
import TestSupport
import Testing
import WorkerSupport

/// Mangled records and replies, in a process that has a cap on its time and its memory.
@Suite struct ParserFuzzTests {
    @Test(arguments: ["records", "replies"]) func noInputTrapsHangsOrBlocksTheRest(job: String) throws {
        let rounds = ProcessInfo.processInfo.environment["FUZZ_ROUNDS"] ?? "600"
        let lines = try Worker("fuzz", TemporaryStore().url.path, job, rounds).finish()
        let counts = try #require(lines.last?.wholeMatch(of: /(\d+) taken, (\d+) refused/), "\(lines)")
        #expect(counts.1 != "0")
        #expect(counts.2 != "0")
    }

    /// The expected values are from Python's `hashlib`.
    @Test(arguments: [
        (0, "e3b0c44298fc1c14"), (55, "9f4390f8d30c2dd9"), (56, "b35439a4ac6f0948"), (64, "ffe054fe7ae0cb6d"),
        (1000, "41edece42d63e8d9"),
    ]) func digestsAreSHA256(count: Int, start: String) {
        #expect(Digest.of(Data(repeating: 97, count: count)).hasPrefix(start))
    }
}
