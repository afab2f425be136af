// Usage: Benchmarks [--traces FOLDER] [--chart FILE] [--only GROUP]

import Foundation

let arguments: [String] = CommandLine.arguments

@MainActor func option(_ name: String, _ offset: Int = 1) -> String? {
    arguments.firstIndex(of: name).flatMap { arguments.dropFirst($0 + offset).first }
}

@MainActor func run() async throws {
    if let job = option("--probe"), let argument = option("--probe", 2) {
        return try Probe.answer(job, argument)
    }
    SQLiteSpy.install()
    let traces: [KeyWorkload] =
        try option("--traces").map { try KeyWorkload.traces(in: URL(fileURLWithPath: $0)) } ?? []
    var curves: [Curve] = []
    var keyLines: [String] = []
    let groups: KeyValuePairs<String, @MainActor () async throws -> [Comparison]> = [
        "phone": { try PhoneWorkloads<Playlist>.all() + PhoneWorkloads<Recipe>.all() },
        "create": { try StoreWorkloads.creation() },
        "fetch": { try FetchWorkloads.all() },
        "delete": { try DeletionWorkloads.all() },
        "fill": { try ListWorkloads<Playlist>.filling() + ListWorkloads<Recipe>.filling() },
        "read": { try ListWorkloads<Playlist>.reading() + ListWorkloads<Recipe>.reading() },
        "move": { try ListWorkloads<Playlist>.moving() + ListWorkloads<Recipe>.moving() },
        "shuffle": { try ListWorkloads<Playlist>.shuffling() + ListWorkloads<Recipe>.shuffling() },
        "difference": { try ListWorkloads<Playlist>.differences() + ListWorkloads<Recipe>.differences() },
        "outline": { try OutlineWorkloads.all() },
        "loops": { try LoopWorkloads<Playlist>.all() + LoopWorkloads<Recipe>.all() },
        "reread": { try [LoopWorkloads<Playlist>.rereading(), LoopWorkloads<Recipe>.rereading()] },
        "graphs": { try GraphWorkloads.all() },
        "loaded": {
            curves += try ScalingWorkloads<Playlist>.loaded() + ScalingWorkloads<Recipe>.loaded()
            return []
        },
        "cold": {
            curves += try ScalingWorkloads<Feed>.cold() + ScalingWorkloads<Chat>.cold()
            return []
        },
        "sync": { try await SyncWorkloads.run() },
        "live": {
            let root: URL? = ProcessInfo.processInfo.environment["COUCHDB_URL"].flatMap { URL(string: $0) }
            guard let root else {
                throw WrongResult(what: "COUCHDB_URL names a server, as under scripts/couchdb")
            }
            return try await LiveWorkloads(root: root).run()
        },
        "memory": { try MemoryWorkloads.all() },
        "keys": {
            keyLines =
                try ["", KeyWorkload.header] + (KeyWorkload.synthetic + traces).map { try $0.run().row } + [
                    ""
                ]
            guard !traces.isEmpty else {
                keyLines.append("The editing traces were left out: pass their folder with TRACES=.")
                return []
            }
            keyLines.append(try traces[1].replay(2_000))
            let samples: [Double] = try (0..<3).map { _ in
                let runs: [(row: String, keys: Int, seconds: Double)] = try traces.map { try $0.run() }
                return runs.reduce(0) { $0 + $1.seconds } / Double(runs.reduce(0) { $0 + $1.keys })
            }
            return [
                Comparison(
                    workload: "Generate a key, over the traces", values: (median(samples), 1e-6),
                    baseline: "the budget", limit: 1)
            ]
        },
    ]
    print(Comparison.header)
    for (name, group) in groups where option("--only")?.split(separator: ",").contains(name[...]) ?? true {
        for comparison in try await group() { print(comparison.row) }
    }
    for line in (curves.isEmpty ? [] : ["", Curve.header] + curves.map(\.row)) + keyLines { print(line) }
    if let path = option("--chart") {
        try Curve.chart(curves).write(toFile: path, atomically: true, encoding: .utf8)
    }
}

do {
    try await run()
} catch {
    FileHandle.standardError.write(Data("Benchmarks: \(error)\n".utf8))
    exit(1)
}
