// The other process, for tests that kill one, run several at once, or need a user who is not root.

import Foundation
import ModelSync
import ModelSyncCouchDB
import SwiftData
import TestSupport
import WorkerSupport

let job = CommandLine.arguments[1]
let configuration = ModelConfiguration(
    url: URL(fileURLWithPath: CommandLine.arguments[2]), allowsSave: !["read", "follow"].contains(job))
let arguments = Array(CommandLine.arguments.dropFirst(3))

func say(_ line: String) {
    FileHandle.standardOutput.write(Data((line + "\n").utf8))
}

if ["read", "follow", "open"].contains(job) && getuid() == 0 && setuid(65534) != 0 { exit(1) }
_ = Schema([Ledger.self, TripsV3.Trip.self])
say("")
do {
    switch job {
    case "post":
        let context = ModelContext(try ModelContainer(for: Ledger.self, configurations: configuration))
        let ledger = try context.all(Ledger.self).first { $0.name == arguments[0] } ?? Ledger(arguments[0])
        context.insert(ledger)
        for _ in 0..<(Int(arguments[1]) ?? 0) {
            ledger.post()
            try context.save()
            say("\(ledger.saves)")
        }
    case "follow":
        // Lists the ledgers for each line of input.
        let context = ModelContext(try ModelContainer(for: Ledger.self, configurations: configuration))
        var held: [Ledger] = []
        while readLine() != nil {
            held = try context.all(Ledger.self)
            say(held.map { "\($0.name) \($0.saves)" }.joined(separator: ", "))
        }
    case "default":
        try DefaultStoreJob(dataFolder: configuration.url, program: arguments[0]).run(
            Array(arguments.dropFirst()))
    case "migrate":
        _ = try ModelContainer(
            for: TripsV3.Trip.self, migrationPlan: TripPlan.self, configurations: configuration)
        say("migrated")
    case "sync":
        let container = try ModelContainer(for: Ledger.self, configurations: configuration)
        try await SyncEngine(
            container: container, server: LocalSyncServer(url: URL(fileURLWithPath: arguments[0]))
        ).sync()
        say("synced")
    case "clip":
        let context = ModelContext(try ModelContainer(for: Clip.self, configurations: configuration))
        try context.saved(Clip(arguments[0]))
    case "clips":
        let server: any SyncServer =
            try URL(string: arguments[0]).flatMap { $0.scheme == nil ? nil : CouchDBSyncServer(url: $0) }
            ?? LocalSyncServer(url: URL(fileURLWithPath: arguments[0]))
        let container = try ModelContainer(for: Clip.self, configurations: configuration)
        func peakKilobytes() throws -> Int {
            try String(contentsOfFile: "/proc/self/status", encoding: .utf8).firstMatch(of: /VmHWM:\s*(\d+)/)
                .flatMap { Int($0.1) } ?? .max
        }
        let before = try peakKilobytes()
        try await SyncEngine(container: container, server: server).sync {
            if $0.largeValueBytes > 0 { say("moving") }
        }
        say("\(try peakKilobytes() - before)")
    case "proxied":
        let direct = try ScriptedHTTPServer([.json(200, #"{"identity":"direct"}"#)])
        let proxy = try ScriptedHTTPServer([.json(200, #"{"identity":"proxy"}"#)])
        setenv(arguments[0], proxy.url.deletingLastPathComponent().absoluteString, 1)
        unsetenv("no_proxy")
        setenv("NO_PROXY", "kept.example", 1)
        say(try await CouchDBSyncServer(url: direct.url, user: "ada", password: "hunter2").identity())
        say(getenv("no_proxy").map { String(cString: $0) } ?? "")
    case "endure":
        let job = EnduranceJob(configuration: configuration)
        switch arguments[0] {
        case "save": try job.save()
        case "checkpoint": try job.checkpoint()
        case "migrate": try job.migrate()
        default: try await job.sync(with: URL(fileURLWithPath: arguments[1]))
        }
        say("done")
    case "fuzz":
        Fuzzer.capResources()
        var fuzzer = Fuzzer()
        let rounds = Int(arguments[1]) ?? 0
        try await arguments[0] == "records" ? fuzzer.records(rounds: rounds) : fuzzer.replies(rounds: rounds)
        say("\(fuzzer.taken) taken, \(fuzzer.refused) refused")
    default:
        say(
            "\(try ModelContext(ModelContainer(for: Ledger.self, configurations: configuration)).all(Ledger.self).count)"
        )
    }
} catch {
    say("\(error)")
}
