import Foundation
import ModelSync
import ModelSyncCouchDB
import OrderingCore
import SwiftData
import TestSupport
import WorkerSupport

/// Feeds mangled input to sync, and counts what was taken and what was refused.
struct Fuzzer {
    static let splices = [
        "null", "true", "-1", "9223372036854775807", "1e999", "{}", "[]", "\"\"", "\\u", "\\ud800", "\"l:\"",
        "\"i:x\"",
        "[9007199254740990]", #""$owner":"l:x","#, #""$large.name":"t:0:0:0","#,
        String(repeating: "[", count: 5_000),
    ]

    var random = SplitMix64(seed: 1)
    var taken = 0
    var refused = 0

    /// Ends the process if it takes over 300 seconds of processor time, or 1 GiB of memory.
    static func capResources() {
        var time = rlimit(rlim_cur: 300, rlim_max: 300)
        var memory = rlimit(rlim_cur: 1 << 30, rlim_max: 1 << 30)
        guard
            setrlimit(Int32(RLIMIT_CPU.rawValue), &time) | setrlimit(Int32(RLIMIT_DATA.rawValue), &memory)
                == 0
        else { exit(1) }
    }

    mutating func mangle(_ text: String) -> String {
        var bytes = Array(text.utf8)
        for _ in 0..<random.next() % 3 {
            let start = Int(random.next() % UInt64(bytes.count + 1))
            let range = start..<min(bytes.count, start + Int(random.next() % 12))
            switch random.next() % 5 {
            case 0: bytes.removeSubrange(range)
            case 1: bytes.insert(contentsOf: bytes[range], at: start)
            case 2: bytes.replaceSubrange(range.prefix(1), with: [UInt8(truncatingIfNeeded: random.next())])
            default:
                // At the start of a value, a splice often leaves the JSON well formed.
                let colon = (bytes[start...].firstIndex(of: 58) ?? start - 1) + 1
                let end = bytes[colon...].firstIndex { $0 == 44 || $0 == 125 } ?? colon
                bytes.replaceSubrange(
                    colon..<end, with: Self.splices[Int(random.next() % UInt64(Self.splices.count))].utf8)
            }
        }
        return String(decoding: bytes, as: UTF8.self)
    }

    /// Each batch of mangled records must leave a store that can be read, and that still uploads.
    mutating func records(rounds: Int) async throws {
        let server = try LocalSyncServer()
        let context = try ModelContext.inMemory(Board.self)
        let engine = try SyncEngine(container: context.container, server: server)
        for name in ["P", "Q"] { try context.saved(Board(name)).cards = [Card](named: "A B") }
        try context.save()
        try await engine.sync()
        context.delete(try context.only(Board.self) { $0.name == "Q" })
        try context.save()
        try await engine.sync()
        let samples = try await server.changes(since: nil, limit: 99).records
        for round in 0..<rounds / samples.count {
            let present = try await server.changes(since: nil, limit: .max).records
            let mangled = samples.map { sample in
                let text = String(decoding: sample.body, as: UTF8.self).replacing("\"sum\"", with: "\"note\"")
                    .replacing(/"stamp":\[\d+/, with: "\"stamp\":[\((round + 2) << 41)")
                let name = random.next() % 4 == 0 ? "new\(random.next())" : sample.name
                return SyncRecord(
                    name: name, revision: present.first { $0.name == name }?.revision,
                    body: Data(mangle(text).utf8))
            }
            _ = try await server.upload(mangled)
            try context.saved(Board("own"))
            var problems = 0
            do { try await engine.sync() } catch let error as SyncError where error.kind == .badRecords {
                problems = error.problems.count
            }
            taken = taken + mangled.count - problems
            refused = refused + problems
            for board in try context.all(Board.self) { _ = board.cards.map(\.name) }
            guard engine.status.waiting == 0 else {
                throw SyncError(.badRecords, "An upload is blocked in round \(round).")
            }
        }
    }

    /// Each mangled reply must give a result or a `SyncError`.
    mutating func replies(rounds: Int) async throws {
        let document = #"{"_id":"a","_rev":"2-x","record":{"format":1}}"#
        let feed =
            #"{"results":[{"seq":"1-a","id":"a","changes":[{"rev":"2-x"}],"doc":\#(document)}],"last_seq":"1-a","pending":0}"#
        let scripts = [
            [feed],
            [
                #"[{"id":"a","error":"conflict"}]"#,
                #"{"rows":[{"id":"a","value":{"rev":"2-x"},"doc":\#(document)}]}"#,
            ],
        ]
        for round in 0..<rounds / 4 {
            let http = try ScriptedHTTPServer(
                scripts[round % 2].map { .json(200, mangle($0)) }, thenHangsUp: true)
            defer { http.stop() }
            let server = CouchDBSyncServer(
                url: http.url, user: nil, password: nil, timeout: .seconds(60), patience: .seconds(60)
            ) {
                _ in
            }
            do {
                if round % 2 == 0 {
                    _ = try await server.changes(since: nil, limit: 9)
                } else {
                    _ = try await server.upload([SyncRecord(name: "a", revision: nil, body: Data("{}".utf8))])
                }
                taken += 1
            } catch is SyncError {
                refused += 1
            }
        }
    }
}
